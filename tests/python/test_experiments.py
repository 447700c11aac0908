"""Curves, several worlds, resuming, and the algorithms that plan."""

import concurrent.futures
import json
import pickle
import signal
import subprocess
import time
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
import qtab


@pytest.mark.parametrize("algorithm", ["q-learning", "monte-carlo", "psrl"])
@pytest.mark.parametrize("world", ["Grid3x3", "Gridworld5x5", "FrozenLake-v1", "Garnet"])
def test_curves_are_what_a_trace_and_the_exact_answer_give(world, algorithm):
    given = {"algorithm": algorithm, "alpha": 0.3, "gamma": 0.9, "q_init": 1, "max_steps": 23}
    curves = qtab.sweep(world, steps=300, runs=16, threads=1, checkpoints=3, **given).curves()
    assert len(curves) == 48
    for point in curves[curves.seed == 5].itertuples():
        run = qtab.train(world, steps=point.steps, seed=5, **given)
        steps = pd.DataFrame(qtab.trace(world, steps=point.steps, seed=5, **given))
        best, reachable = qtab.solve(run.model, 0.9), run.model.reachable
        exact, learned = best.q[reachable], run.q[reachable]
        allowed, start = np.isfinite(exact), run.model.start[reachable]
        expected = {
            "episodes": run.episodes,
            "total_reward": steps.reward.sum(),
            "regret": (best.values[steps.state] - best.q[steps.state, steps.action]).sum(),
            "q_error": np.sqrt(np.mean((learned[allowed] - exact[allowed]) ** 2)),
            "value_error": np.sqrt(np.mean((learned.max(1) - exact.max(1)) ** 2)),
            "start_bias": start @ (learned.max(1) - exact.max(1)),
            "gap": run.gap,
        }
        assert {key: getattr(point, key) for key in expected} == pytest.approx(expected, abs=1e-7)


def test_regret_is_null_where_values_are_infinite():
    curves = qtab.sweep("Gridworld5x5", gamma=1, steps=50, runs=2, checkpoints=2).curves()
    assert curves.regret.isna().all()
    assert curves.total_reward.notna().all()


def test_worlds_options_and_chosen_cells_are_axes(command):
    words = "sweep FrozenLake-v1 CliffWalking-v1 --vary is_slippery=true,false --episodes 30"
    printed = command(f"{words} --runs 9 --cell alpha=0.5 --cell algorithm=sarsa --csv runs.csv")
    given = {"vary": {"is_slippery": [True, False]}, "episodes": 30, "runs": 9}
    given["cells"] = [{"alpha": 0.5}, {"algorithm": "sarsa"}]
    with concurrent.futures.ThreadPoolExecutor(2) as executor:
        sweep = qtab.sweep(["FrozenLake-v1", "CliffWalking-v1"], executor=executor, **given)
    assert sweep.to_dict()["cells"] == printed["cells"]
    runs = sweep.to_pandas()
    assert runs.groupby(["world", "is_slippery", "algorithm"]).size().tolist() == [9] * 8
    for number, cell in enumerate(sweep.cells):
        model = qtab.Model(cell.world["name"], **cell.world["options"])
        run = qtab.train(model, **cell.settings | {"seed": 4})
        assert run.training.mean_return == runs.training_mean_return[9 * number + 4]
    assert sorted(printed["ranking"][2:4]) == [2, 3]


def test_solve_varies_too(command):
    values = [
        cell["optimal"]["value"]
        for cell in command("solve DeepSea --gamma 1 --vary size=3,7")["cells"]
    ]
    assert values == pytest.approx([0.99, 0.99])
    maps = command("solve FrozenLake-v1 --vary desc=SF,FG --vary desc=SFF,FFG")["cells"]
    solutions = qtab.solve("FrozenLake-v1", vary={"desc": [["SF", "FG"], ["SFF", "FFG"]]})
    assert [best.q.tolist() for best in solutions] == [cell["q"] for cell in maps]


def test_each_run_draws_its_own_random_world():
    model = pickle.loads(pickle.dumps(qtab.Model("Garnet", states=12)))
    sweep = qtab.sweep(model, alpha=[0.1, 0.12], steps=2000, runs=30)
    runs = sweep.to_pandas()
    fixed = qtab.train(qtab.Model("Garnet", states=12, seed=7), alpha=0.1, steps=2000, seed=7)
    assert qtab.train(model, alpha=0.1, steps=2000, seed=7).q.tolist() == fixed.q.tolist()
    assert runs.gap[7] == pytest.approx(fixed.gap)
    optima = [qtab.solve(qtab.Model("Garnet", states=12, seed=i)).optimal.value for i in range(30)]
    assert sweep.cells[0].optimal.value == pytest.approx(np.mean(optima))
    assert qtab.solve(model).optimal.value == optima[0] != optima[1]
    paired = sweep.compare(0, 1, "greedy_value")
    differences = runs.greedy_value[:30].to_numpy() - runs.greedy_value[30:].to_numpy()
    assert paired.mean == pytest.approx(differences.mean())
    assert paired.high - paired.low == pytest.approx(4.09 * differences.std(ddof=1) / 30**0.5, 0.3)


@pytest.mark.parametrize("world", ["FrozenLake-v1", "DeepSea"])
def test_resuming_gives_the_whole_sweeps_files_and_figures(world):
    given = {"algorithm": ["sarsa", "dyna-q"], "episodes": 40, "runs": 20, "checkpoints": 4}
    given |= {"csv": "runs.csv", "curves": "curves.csv", "resume": True}
    whole = qtab.sweep(world, **given)
    files = {path: path.read_bytes() for path in (Path("runs.csv"), Path("curves.csv"))}
    assert pd.read_csv("curves.csv", float_precision="round_trip").equals(whole.curves())
    for path, content in files.items():
        path.write_bytes(content[: len(content) * 2 // 3])
    again = qtab.sweep(world, **given).to_dict()
    assert 10 < again["earlier_runs"] < 30
    assert again["cells"] == whole.to_dict()["cells"]
    assert {path: path.read_bytes() for path in files} == files


@pytest.mark.parametrize(
    "change",
    [{"alpha": 0.2}, {"runs": 3}, {"seed": 2}, {"window": (5, 9)}, {"world": "FrozenLake8x8-v1"}],
)
def test_a_file_from_another_plan_is_refused_and_kept(change):
    given = {"world": "FrozenLake-v1", "alpha": 0.1, "q_init": 1, "max_steps": 50, "runs": 5}
    given |= {"episodes": 30, "csv": "runs.csv"}
    qtab.sweep(**given)
    pd.read_csv("runs.csv").to_csv("runs.csv", index=False, sep=";", lineterminator="\r\n")
    content = Path("runs.csv").read_bytes()
    with pytest.raises(qtab.InputError, match="from another sweep"):
        qtab.sweep(**given | change, resume=True)
    assert Path("runs.csv").read_bytes() == content
    assert qtab.sweep(**given | {"runs": 8}, resume=True).to_dict()["earlier_runs"] == 5


def test_worlds_and_rules_that_agree_on_the_first_row_are_told_apart():
    def with_sign(sign):
        def bonus(t, size=0.0):
            t.q[t.state, t.action] += t.alpha * (t.reward + sign * size - t.q[t.state, t.action])

        return {"world": "Grid4x3", "algorithm": qtab.rule(bonus), "size": [0, 1]}

    worlds = {"world": qtab.Model("Garnet", seed=0)}, {"world": "Garnet"}
    for before, after in (worlds, (with_sign(1), with_sign(-1))):
        qtab.sweep(**before, steps=500, runs=4, csv="runs.csv")
        with pytest.raises(qtab.InputError, match="from another sweep"):
            qtab.sweep(**after, steps=500, runs=6, csv="runs.csv", resume=True)


def test_an_interrupted_sweep_has_runs_of_every_cell(program):
    words = "sweep Taxi-v4 --algorithm q-learning,sarsa,dyna-q --episodes 200 --runs 1e6"
    call = [program, *words.split(), "--json", "--csv", "runs.csv"]
    for patience in (2, 8, 30):  # A busy machine may need longer.
        with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
            time.sleep(patience)
            process.send_signal(signal.SIGINT)
            counts = [cell["runs"] for cell in json.load(process.stdout)["cells"]]
        if min(counts) > 0:
            break
    assert 0 < min(counts) <= max(counts) < 10_000
    assert pd.read_csv("runs.csv").groupby("algorithm", sort=False).size().tolist() == counts


def test_river_swims_exact_figures():
    assert qtab.solve("RiverSwim", horizon=20).optimal.value == pytest.approx(3.397264, abs=1e-6)
    assert qtab.solve("RiverSwim", average=True).gain == pytest.approx(0.428622, abs=1e-6)


def test_psrl_explores_deeply_where_epsilon_greedy_does_not():
    given = {"q_init": 0, "episodes": 4000, "window": (3501, 4000), "runs": 4}
    sea = qtab.Model("DeepSea", size=14)
    psrl, dithering = qtab.sweep(sea, algorithm=["psrl", "q-learning"], **given).cells
    assert (psrl.failed.mean, dithering.failed.mean) == (0, 1)
    assert psrl.training.success.mean > 0.8 > 0.01 > dithering.training.success.mean


@pytest.mark.parametrize("algorithm", ["psrl", "ucbvi"])
def test_a_planners_regret_flattens_and_it_resumes_to_the_bit(algorithm):
    curves = qtab.sweep("RiverSwim", algorithm=algorithm, episodes=2000, runs=10, checkpoints=2)
    half, whole = curves.curves().groupby("episodes").regret.mean()
    assert whole - half < 0.2 * half
    rivals = qtab.sweep("RiverSwim", algorithm=[algorithm, "sarsa"], episodes=200, checkpoints=2)
    regrets = rivals.curves().query("episodes == 200").groupby("algorithm").regret.mean()
    assert rivals.compare(0, 1, "regret").mean == pytest.approx(
        regrets[algorithm] - regrets["sarsa"]
    )
    part = pickle.loads(pickle.dumps(qtab.train("FourRooms", algorithm=algorithm, steps=1234)))
    longer = qtab.train("FourRooms", algorithm=algorithm, steps=5000)
    assert qtab.resume(part, steps=3766).q.tolist() == longer.q.tolist()
    stepped = qtab.train(
        gymnasium.make("FrozenLake-v1"), algorithm=algorithm, step=True, steps=60_000
    )
    assert qtab.evaluate("FrozenLake-v1", stepped.q).gap < 0.1
