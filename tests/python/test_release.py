import json
from pathlib import Path

import pytest
import release

FOLDER = Path(__file__).parents[1] / "data/release-0.1.0"
DIGESTS = json.loads((FOLDER / "digests.json").read_text())


@pytest.mark.parametrize("way", release.WAYS)
@pytest.mark.parametrize("algorithm", release.ALGORITHMS)
def test_explicit_settings_give_the_released_bits(algorithm, way):
    assert release.learned(algorithm, way) == DIGESTS[f"{algorithm} {way}"]


def test_what_the_release_saved_opens_and_resumes_to_the_same_bits():
    found = release.resumed(FOLDER)
    assert found == {name: DIGESTS[name] for name in found}


@pytest.mark.parametrize("algorithm", release.ALGORITHMS)
def test_the_command_resumes_a_released_agent_to_the_file_of_one_whole_run(algorithm, command):
    saved = FOLDER / f"{algorithm}.safetensors"
    command(f"train --resume {saved} --steps 1000 --out resumed")
    given = release.settings(algorithm, "decaying", steps=release.SAVED_AT + 1000)
    flags = (f"--{name.strip('_').replace('_', '-')} {value}" for name, value in given.items())
    command(f"train FrozenLake-v1 {' '.join(flags)} --out whole")
    assert Path("resumed").read_bytes() == Path("whole").read_bytes()
