import json
import subprocess

import pytest

LOOP = json.dumps({"P": [[[[1, 0, 1, False]]]]})


@pytest.fixture(autouse=True)
def _world_that_never_ends(tmp_path):
    (tmp_path / "loop.json").write_text(LOOP)


@pytest.mark.parametrize("command", ["train", "trace", "sweep"])
def test_monte_carlo_refuses_episodes_that_it_could_not_keep(qtab, command):
    line = qtab.refusal(command, "loop.json --algorithm monte-carlo --max-steps 1e12")
    assert "--max-steps can be at most 10000000" in line


@pytest.mark.parametrize(
    "learner",
    [
        "monte-carlo --max-steps 1e7",
        "n-step-sarsa --n-step 1e5 --max-steps 1e12",
        "sarsa-lambda --lambda 1 --gamma 1 --max-steps 1e12",
    ],
)
def test_sigterm_is_heard_inside_an_endless_episode(qtab, tmp_path, learner):
    words = qtab.words("train loop.json --steps 1e15 --out agent --algorithm", learner)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as process:
        assert b"Training" in process.stderr.readline()
        process.terminate()
        assert b"Saved after" in process.stderr.read()
    assert process.returncode == 130
    (tmp_path / "agent").unlink()
