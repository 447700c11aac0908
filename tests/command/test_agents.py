import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

FIXTURE = Path(__file__).parents[1] / "data/agent-format-1.safetensors"


def test_the_safetensors_package_opens_an_agent(qtab, tmp_path):
    run = qtab.json("train Taxi --episodes 30 --out a.safetensors")
    q = load_file(tmp_path / "a.safetensors")["q"]
    assert q.dtype == np.float64
    assert q.tolist() == run["q"]


def test_an_agent_opens_with_no_other_file(qtab, tmp_path):
    (tmp_path / "map.txt").write_text("SFH\nFFG\n")
    run = qtab.json("train map.txt -o is_slippery=true --episodes 99 --out a.safetensors")
    (tmp_path / "map.txt").unlink()
    for command in ("show", "eval"):
        shown = qtab.json(command, "a.safetensors")
        assert all(shown[key] == run[key] for key in ("q", "policy", "greedy", "optimal"))


def test_n_episodes_and_m_more_equal_n_plus_m(qtab, tmp_path):
    train = "train FrozenLake-v1 --algorithm sarsa --epsilon 1 --epsilon-decay 0.999"
    qtab.run(train, "--episodes 1700 --out whole")
    qtab.run(train, "--episodes 700 --out part")
    qtab.run("train --resume part --episodes 1000 --out part")
    assert (tmp_path / "part").read_bytes() == (tmp_path / "whole").read_bytes()
    assert "keeps its settings" in qtab.refusal("train --resume part --gamma 0.5")
    assert "not the agent's world" in qtab.refusal("train Taxi --resume part")


def test_the_first_format_still_opens_and_resumes(qtab):
    flags = "--algorithm dyna-q --alpha 0.5 --q-init 0 --epsilon 0.5 --max-steps 100"
    assert qtab.json("show", FIXTURE)["q"] == load_file(FIXTURE)["q"].tolist()
    resumed = qtab.json("train --resume", FIXTURE, "--steps 500")
    assert resumed["q"] == qtab.json("train FrozenLake-v1 --steps 1500", flags)["q"]


def test_an_agent_is_judged_in_another_world_of_its_shape(qtab):
    qtab.run("train FrozenLake-v1 -o is_slippery=false --out a")
    moved = qtab.json("eval a FrozenLake-v1")
    assert moved["optimal"]["value"] == pytest.approx(0.542026, abs=1e-6)
    assert 0 < moved["greedy"]["success"] < 0.1
    assert "16 states" in qtab.refusal("eval a Taxi")


def test_a_table_from_show_or_numpy_is_judged_the_same(qtab, tmp_path):
    run = qtab.json("train FrozenLake-v1 --episodes 3000 --out a")
    qtab.run("show a --csv shown.csv")
    np.savetxt(tmp_path / "saved.csv", run["q"])
    for table in ("shown.csv", "saved.csv"):
        assert qtab.json("eval FrozenLake-v1 --q", table)["greedy"] == run["greedy"]


def test_one_state_is_explained(qtab):
    qtab.run(
        "train Grid3x3 --gamma 0.9 --alpha 0.5 --q-init 0 --episodes 1 --epsilon 0 "
        "--ties first --out a"
    )
    (down,) = qtab.json("show a --state S12")["state"]["actions"]
    assert down == {
        "action": 1,
        "learned": 5,
        "exact": 10,
        "visits": 1,
        "outcomes": [[1, 8, 10, True]],
    }
    assert "100% S22, reward 10, goal" in qtab.text("show a --state 5")


def test_play_prints_steps_and_outcomes(qtab):
    qtab.run("train Walls5x5 --out a")
    assert "Reached the goal after 8 steps, with return 3." in qtab.text("play a")
    steps = qtab.json("play --random FrozenLake-v1 -o is_slippery=false --episodes 20000")["steps"]
    assert sum(step["goal"] for step in steps) / 20000 == pytest.approx(0.01394, abs=0.003)


def test_damaged_foreign_and_newer_files_are_refused(qtab, tmp_path):
    (tmp_path / "cut").write_bytes(FIXTURE.read_bytes()[:-10])
    (tmp_path / "text").write_text("SFFF\nFHFH\nFFFG\n")
    save_file({"q": np.zeros((2, 2))}, tmp_path / "foreign")
    with safe_open(FIXTURE, "np") as file:
        metadata = file.metadata()
    save_file(load_file(FIXTURE), tmp_path / "newer", {**metadata, "format_version": "99"})
    for name, cause in [
        ("cut", "cut short"),
        ("text", "not a safetensors file"),
        ("foreign", "did not save it"),
        ("newer", "upgrade qtab"),
    ]:
        assert cause in qtab.refusal("show", name)


def test_a_bad_output_path_fails_before_training(qtab, tmp_path):
    (tmp_path / "map.txt").write_text("SG\n")
    endless = "train map.txt --steps 1e15"
    assert "No such file" in qtab.refusal(endless, "--out missing/a")
    assert "Is a directory" in qtab.refusal(endless, "--curve .")
    assert "would overwrite the input" in qtab.refusal(endless, "--out map.txt")
    assert "would overwrite --out" in qtab.refusal(endless, "--out a --curve ./a")


def test_a_full_disk_leaves_the_old_file(qtab, tmp_path):
    (tmp_path / "a").write_text("old")
    done = qtab.run(
        "train Taxi --episodes 1 --out a",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write 'a'" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


def test_ctrl_c_saves_an_agent_that_resumes_exactly(qtab, tmp_path):
    words = qtab.words(
        "train FrozenLake8x8-v1 --algorithm dyna-q --planning-steps 999 --steps 1e15"
    )
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as process:
        assert b"Training" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    assert process.returncode == 130
    (saved,) = tmp_path.iterdir()
    resumed = qtab.json("train --resume", saved, "--steps 100")
    assert resumed["q"] == qtab.json(*words[1:], f"--steps {resumed['steps']}")["q"]


def test_a_resumed_run_goes_on_with_its_curve(qtab, tmp_path):
    qtab.run("train Walls5x5 --episodes 8 --curve whole.csv")
    qtab.run("train Walls5x5 --episodes 5 --curve part.csv --out a")
    for _ in range(2):
        notes = qtab.run("train --resume a --episodes 3 --curve part.csv").stderr
        assert (tmp_path / "part.csv").read_text() == (tmp_path / "whole.csv").read_text()
    assert "not saved" in notes
    assert "start again:\n  qtab train Walls5x5 --steps" in notes


@pytest.mark.parametrize("header", ["U,R,D,L", "↑,→,↓,←", "Q_up,Q(right),q_down,Q_left", "N,E,S,W"])
def test_a_header_may_name_directions_in_other_words(qtab, tmp_path, header):
    q = np.array(qtab.json("solve FrozenLake-v1")["q"])
    np.savetxt(tmp_path / "q.csv", q[:, ::-1], "%.17g", ",", header=header, comments="")
    assert qtab.json("eval FrozenLake-v1 --q q.csv")["q"] == q.tolist()
