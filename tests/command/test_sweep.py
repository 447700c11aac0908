import csv
import signal
import subprocess
import time

import numpy as np
import pytest
from scipy import stats

SWEEP = "sweep FrozenLake-v1 --alpha 0.1,0.5 --algorithm q-learning,sarsa --episodes 300 --seed 7"


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_each_row_equals_train_with_its_seed(qtab, tmp_path):
    sweep = qtab.json(SWEEP, "--runs 40 --csv runs.csv")
    runs = rows(tmp_path / "runs.csv")
    assert [int(run["seed"]) for run in runs] == list(range(7, 47)) * 4
    assert sum(int(run["steps"]) for run in runs) == sweep["steps"]
    for row in runs[::13]:
        flags = [f"--{name} {row[name]}" for name in ("alpha", "algorithm", "seed")]
        run = qtab.json("train FrozenLake-v1 --episodes", row["episode_budget"], *flags)
        assert int(row["steps"]) == run["steps"]
        assert float(row["training_mean_return"]) == run["training"]["mean_return"]
        assert float(row["greedy_value"]) == run["greedy"]["value"]
        assert float(row["greedy_return"]) == run["greedy"]["return"]


def test_intervals_are_students_widened_to_halls_on_the_skewed_side(qtab, tmp_path):
    cell = qtab.json(SWEEP, "--runs 25 --csv runs.csv")["cells"][1]
    values = np.array([float(run["greedy_value"]) for run in rows(tmp_path / "runs.csv")[25:50]])
    mean, deviation, n = values.mean(), values.std(ddof=1), len(values)
    skew = np.mean((values - mean) ** 3) / deviation**3

    def statistic(true_mean):  # Hall (1992)
        w = (mean - true_mean) / deviation
        return np.sqrt(n) * (w + skew * w**2 / 3 + skew**2 * w**3 / 27 + skew / (6 * n))

    figure, t = cell["greedy"]["value"], stats.t.ppf(0.975, n - 1)
    assert skew < -1 and statistic(figure["low"]) == pytest.approx(t, rel=1e-9)
    assert figure["high"] == pytest.approx(mean + t * stats.sem(values), rel=1e-9)


def test_the_winner_is_measured_again_on_fresh_seeds(qtab):
    sweep = qtab.json(SWEEP, "--runs 20")
    means = [cell["greedy"]["value"]["mean"] for cell in sweep["cells"]]
    assert sweep["ranking"] == list(np.argsort(means)[::-1])
    best = sweep["cells"][sweep["ranking"][0]]["settings"]
    flags = f"--alpha {best['alpha']} --algorithm {best['algorithm']} --seed 27 --runs 20"
    assert sweep["confirmation"] == qtab.json(SWEEP, flags)["cells"][0]


def test_it_says_whether_the_leaders_can_be_told_apart(qtab):
    assert "All 2 cells are level" in qtab.text("sweep Grid3x3 --epsilon 0.1,0.2 --runs 9")
    assert "first cell is ahead" in qtab.text("sweep Walls5x5 --episodes 1,500 --runs 9")


def test_one_infinite_value_makes_the_figure_null(qtab):
    cell = qtab.json("sweep CliffWalking-v1 --gamma 1 --episodes 1 --runs 6")["cells"][0]
    assert cell["greedy"]["value"] == {"mean": None, "low": None, "high": None, "null_runs": 6}


def test_checkpoints_equal_shorter_runs_and_windows(qtab):
    common = "sweep Walls5x5 --alpha 0.5 --runs 10"
    point = qtab.json(common, "--episodes 40 --checkpoints 4")["cells"][0]["curve"][1]
    shorter = qtab.json(common, "--episodes 20 --window 11:20")["cells"][0]
    assert point["episode"] == 20
    assert point["gap"] == shorter["gap"]
    assert point["mean_return"] == shorter["training"]["mean_return"]


def test_ctrl_c_keeps_the_finished_runs(qtab, tmp_path):
    words = qtab.words("sweep Taxi --episodes 5,1e12 --runs 40 --csv runs.csv")
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert [run["episodes"] for run in rows(tmp_path / "runs.csv")] == ["5"] * 40


def test_it_warns_of_shared_seeds_and_of_any_cells_short_limit(qtab):
    def codes(flags):
        return [w["code"] for w in qtab.json("sweep Walls5x5 --runs 5", flags)["warnings"]]

    assert codes("--seed 1,2") == ["seeds-overlap"]
    assert codes("--seed 1,6") == []
    assert codes("--max-steps 5,100") == ["step-limit-too-short"]
