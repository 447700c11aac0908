"""Saved agents that are damaged or foreign, and ones that cannot be written."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import qtab
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


@pytest.fixture
def saved():
    qtab.train("FrozenLake-v1", episodes=20, algorithm="double-q").save("agent")
    return Path("agent")


@pytest.fixture
def refusals(program):
    """What the command and both of Python's loaders say of a file."""

    def said(path):
        done = subprocess.run([program, "show", path], capture_output=True, text=True)
        assert done.returncode == 2
        messages = [done.stderr]
        for load in (qtab.load, qtab.Agent.load):
            with pytest.raises(qtab.InputError) as caught:
                load(path)
            messages.append(str(caught.value))
        return messages

    return said


def rewritten(path, change):
    with safe_open(path, "np") as file:
        metadata = file.metadata()
    tensors = load_file(path)
    save_file(tensors | change(tensors), "changed", metadata)
    return "changed"


@pytest.mark.parametrize("name", ["q", "visits", "estimate1", "world.effects", "world.outcomes"])
def test_a_transposed_tensor_is_refused(saved, refusals, name):
    path = rewritten(saved, lambda tensors: {name: np.ascontiguousarray(tensors[name].T)})
    assert all(f"tensor '{name}' has shape" in message for message in refusals(path))


def test_an_agent_that_another_library_rewrote_still_opens(saved):
    path = rewritten(saved, lambda tensors: {"q": tensors["q"] + 1})
    assert np.array_equal(qtab.load(path).q, qtab.load(saved).q + 1)


def test_bytes_after_the_end_are_refused(saved, refusals):
    saved.write_bytes(saved.read_bytes() + b"\0")
    assert all("other bytes follow" in message for message in refusals(saved))


def test_a_shape_must_fit_its_bytes(saved, refusals):
    saved.write_bytes(saved.read_bytes().replace(b'"shape":[16,4]', b'"shape":[15,4]'))
    assert all("does not fit its bytes" in message for message in refusals(saved))


def foreign_header():
    size = 1 << 36
    text = json.dumps({"w": {"dtype": "U8", "shape": [size], "data_offsets": [0, size]}}).encode()
    return struct.pack("<Q", len(text)) + text


@pytest.mark.parametrize(
    ("start", "cause"),
    [(b"PK\3\4 some archive", "not a safetensors file"), (foreign_header(), "did not save it")],
)
def test_a_foreign_file_is_refused_from_its_first_bytes(refusals, start, cause):
    Path("huge").write_bytes(start)
    os.truncate("huge", 1 << 36)  # Sparse, and past the limit for reading a file whole.
    assert all(cause in message for message in refusals("huge"))
    os.remove("huge")


def test_an_agent_opens_from_a_pipe(saved, program):
    words = [program, "show", "/dev/stdin", "--json"]
    shown = json.loads(subprocess.check_output(words, input=saved.read_bytes()))
    assert shown["q"] == qtab.load(saved).q.tolist()


@pytest.mark.parametrize("load", [qtab.load, qtab.Agent.load])
def test_a_save_that_fails_names_a_rescue_file(saved, load):
    with pytest.raises(qtab.InputError, match="No such file") as caught:
        load(saved).save("missing/agent")
    (rescue,) = Path().glob("qtab-unfinished-*")
    assert f"saved as {rescue} instead" in str(caught.value)
    assert np.array_equal(qtab.load(rescue).q, qtab.load(saved).q)
