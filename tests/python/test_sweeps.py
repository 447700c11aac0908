import concurrent.futures
import functools
import multiprocessing
import os
import pickle
import signal

import gymnasium
import numpy as np
import pandas
import pytest
import qtab
from dask.distributed import Client, LocalCluster, WorkerPlugin
from python_envs import Scripted, WalledGrid
from qtab import blocks

GRID = {"alpha": np.array([0.1, 0.5]), "algorithm": ["q-learning", "sarsa"], "episodes": 200}
GRID |= {"runs": 150, "checkpoints": 4, "window": (51, None), "watch": (0, 1)}
STEPPED = {"alpha": [0.1, 0.5], "episodes": 10, "runs": 3, "eval_episodes": 2, "max_steps": 50}


def assert_same(sweep, other):
    pandas.testing.assert_frame_equal(sweep.to_pandas(), other.to_pandas(), check_exact=True)
    assert sweep.to_dict() | {"seconds": 0} == other.to_dict() | {"seconds": 0}


def test_a_sweep_equals_the_commands(command, tmp_path):
    sweep = qtab.sweep("FrozenLake", **GRID)
    printed = command(
        "sweep FrozenLake --alpha 0.1,0.5 --algorithm q-learning,sarsa --episodes 200 --runs 150 "
        "--checkpoints 4 --window 51: --watch 0:1 --csv runs.csv"
    )
    assert sweep.to_dict() | {"seconds": 0} == printed | {"seconds": 0}
    written = pandas.read_csv("runs.csv", dtype=str)
    assert list(sweep.to_pandas()) == list(written)
    for name, column in sweep.to_pandas().items():
        read = str if column.dtype.kind == "O" else float
        np.testing.assert_array_equal(column, [read(text) for text in written[name]])
    assert sweep.cells[1].greedy.return_.low == printed["cells"][1]["greedy"]["return"]["low"]
    assert sweep.best in sweep.cells and "alpha" in repr(sweep)
    sweep.report("sweep.html")
    assert "</html>" in (tmp_path / "sweep.html").read_text()


def test_a_stepped_sweeps_runs_equal_train():
    make = functools.partial(gymnasium.make, "Blackjack-v1")
    sweep = qtab.sweep(make, **STEPPED, seed=7)
    last = sweep.to_pandas().iloc[-1]
    run = qtab.train(make(), alpha=0.5, episodes=10, eval_episodes=2, seed=9)
    assert sweep.path == "stepped" and "alpha" in repr(sweep)
    assert (last.steps, last.training_mean_return) == (run.steps, run.training.mean_return)
    assert last.greedy_value == run.greedy.value
    assert_same(sweep, qtab.sweep(make(), **STEPPED, seed=7))


def test_processes_give_the_local_result():
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
        assert_same(
            qtab.sweep("FrozenLake", executor=pool, **GRID), qtab.sweep("FrozenLake", **GRID)
        )
        assert_same(
            qtab.sweep(WalledGrid, executor=pool, **STEPPED), qtab.sweep(WalledGrid, **STEPPED)
        )


class Counting(concurrent.futures.ThreadPoolExecutor):
    """Records each task's size. If `remote`, its worker cannot see this machine's files."""

    def __init__(self, remote):
        super().__init__(1)
        self.remote, self.sizes, self.counts = remote, [], []

    def submit(self, function, block, digest, file, pickled):
        arguments = pickle.dumps((block, digest, "" if self.remote else file, pickled))
        self.sizes.append(len(arguments))
        self.counts.append(block.turns)
        return super().submit(function, *pickle.loads(arguments))


@pytest.mark.parametrize("remote", [False, True])
def test_the_model_does_not_go_with_every_block(remote):
    blocks._last_job.clear()
    keywords = {"steps": 20, "runs": 600, "max_steps": 10, "gamma": 0}
    with Counting(remote) as executor:
        there = qtab.sweep("Taxi", executor=executor, **keywords)
    assert_same(there, qtab.sweep("Taxi", **keywords))
    with_model = sum(size > 10_000 for size in executor.sizes)
    assert with_model in ((1, 2) if remote else (0,))
    assert set(executor.counts) == {256, 600 % 256}


def test_errors_and_ctrl_c_end_a_sweep_on_an_executor():
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        with pytest.raises(qtab.InputError, match="function that makes one"):
            qtab.sweep(WalledGrid(), executor=pool)
        with pytest.raises(ZeroDivisionError):
            qtab.sweep(lambda: Scripted(ZeroDivisionError()), executor=pool)

    class Stalled:
        def submit(self, *_):
            return concurrent.futures.Future()

    with pytest.raises(KeyboardInterrupt):
        qtab.sweep(
            "Taxi", executor=Stalled(), progress=lambda _: signal.raise_signal(signal.SIGINT)
        )
    with pytest.raises(TypeError, match="executor must be"):
        qtab.sweep("Taxi", executor=4)


def test_dask_gives_the_local_result_though_a_worker_is_killed(tmp_path):
    class KillsOneWorker(WorkerPlugin):
        """The first worker to begin a second block dies, with one result and the model in hand."""

        begun = 0

        def transition(self, key, start, finish, **_):
            self.begun += finish == "executing" and "run_block" in key
            if self.begun == 2:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    keywords = GRID | {"runs": 400}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(KillsOneWorker())
        there = qtab.sweep("FrozenLake", executor=client, **keywords)
        assert (tmp_path / "killed").exists()
        assert_same(there, qtab.sweep("FrozenLake", **keywords))
        stepped = qtab.sweep(lambda: WalledGrid(), executor=client, **STEPPED)
        assert_same(stepped, qtab.sweep(WalledGrid, **STEPPED))
