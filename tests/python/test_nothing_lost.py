"""Work that survives a failure, and data that is read as it was meant."""

import contextlib
import dataclasses
import io
import pickle
import warnings
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

import gymnasium
import numpy as np
import pandas
import pytest
import qtab
from gymnasium.spaces import Dict, Discrete, Tuple


@dataclasses.dataclass(frozen=True)
class FrozenError(Exception):
    pass


class Failing(gymnasium.Wrapper):
    def __init__(self, error, steps):
        super().__init__(qtab.Env("Grid3x3"))
        self.error, self.steps_left = error, steps

    def step(self, action):
        self.steps_left -= 1
        if self.steps_left == -1:
            raise self.error
        return super().step(action)


@pytest.mark.parametrize("error", [ConnectionError("lost"), SystemExit(1), FrozenError()])
@pytest.mark.parametrize(("fails_after", "learned"), [(300, 300), (505, 500)])
def test_an_exception_in_training_or_judging_carries_the_run(error, fails_after, learned):
    env = Failing(error, fails_after)
    with pytest.raises(type(error)) as caught:
        qtab.train(env, steps=500)
    run = caught.value.run
    assert run.steps == run.visits.sum() == learned
    assert qtab.resume(run, env, steps=10).steps == learned + 10


def test_a_warning_that_is_made_an_error_carries_the_run():
    with warnings.catch_warnings(), pytest.raises(qtab.QtabWarning) as caught:
        warnings.simplefilter("error")
        qtab.train("Taxi-v4", steps=50)
    assert caught.value.run.steps == 50


def test_progress_on_a_closed_stream_costs_no_run(monkeypatch):
    monkeypatch.setattr(qtab.progress, "QUIET_SECONDS", 0)
    closed = io.StringIO()
    closed.close()
    with contextlib.redirect_stderr(closed):
        result = qtab.sweep(partial(qtab.Env, "Grid3x3"), step=True, steps=50, runs=2)
    assert result.steps == 100


class Echo(gymnasium.Env):
    """Pays 1 for naming the place that it shows. Its dicts list their keys in the given order."""

    def __init__(self, keys):
        sizes = {"y": 2, "x": 3}
        self.keys = keys
        self.action_space = Dict([(key, Discrete(sizes[key])) for key in keys])
        parts = {"y": Tuple([Discrete(1), self.action_space]), "x": Discrete(2)}
        self.observation_space = Dict([(key, parts[key]) for key in keys])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        y, x, coin = map(int, self.np_random.integers([2, 3, 2]))
        self.seen = {"y": (0, {"y": y, "x": x}), "x": coin}
        mask = np.zeros((2, 3), np.int8)
        mask[:, x] = 1
        return self.seen, {"action_mask": (mask if self.keys == "yx" else mask.T).ravel()}

    def step(self, action):
        return self.seen, float(action == self.seen["y"][1]), True, False, {}


@pytest.mark.parametrize("masked", [False, True])
def test_a_run_fits_an_equal_space_whose_keys_come_in_another_order(masked):
    qtab.train(Echo("yx"), steps=1000, reward_range=(0, 2), action_mask=masked).save("agent")
    run, other = qtab.load("agent"), Echo("xy")
    assert qtab.evaluate(other, run).greedy.return_ == 1
    assert qtab.evaluate(other, qtab.Agent.load("agent"), action_mask=masked).greedy.return_ == 1
    further = qtab.resume(run, other, steps=20)
    assert further.greedy.return_ == qtab.evaluate(Echo("yx"), further).greedy.return_ == 1
    for seed in range(20):
        seen, _ = other.reset(seed=seed)
        assert run.act(seen) == further.act(seen) == seen["y"][1]


def test_a_run_fits_the_model_of_such_a_space():
    env = Echo("xy")
    spaces = qtab.spaces.Spaces.of(env)
    places = map(spaces.observations.value_of, range(12))
    actions = list(map(spaces.actions.value_of, range(6)))
    env.P = [[[(1, seen, float(a == seen["y"][1]), True)] for a in actions] for seen in places]
    model = qtab.Model.from_gymnasium(env, start=np.full(12, 1 / 12))
    run = qtab.train(Echo("yx"), steps=1000, reward_range=(0, 2))
    assert qtab.evaluate(model, run).greedy.return_ == pytest.approx(1)


def test_a_data_frames_columns_are_matched_by_their_labels():
    q = qtab.solve("FrozenLake-v1").q
    frame = pandas.DataFrame(
        q[:, ::-1], columns=["move_up", "move_right", "move_down", "move_left"]
    )
    assert qtab.evaluate("FrozenLake-v1", frame).gap == pytest.approx(0, abs=1e-9)
    assert np.array_equal(qtab.train("FrozenLake-v1", q_init=frame, steps=1).settings["q_init"], q)
    assert qtab.evaluate("FrozenLake-v1", pandas.DataFrame(q)).warnings == []
    unclear = pandas.DataFrame(q, columns=list("abcd"))
    assert [w.code for w in qtab.evaluate("FrozenLake-v1", unclear).warnings] == [
        "header-unmatched"
    ]


def test_an_outcome_has_four_items_and_shows_its_noise():
    (outcome,) = pickle.loads(pickle.dumps(qtab.Model("MaximizationBias").outcomes(1, 2)))
    probability, _, reward, terminated = outcome
    assert (probability, reward, terminated, outcome.reward_noise) == (1, -0.1, True, 1)
    assert "reward_noise=1.0" in repr(outcome)


class ShutDown(Executor):
    """Leaves its futures as `shutdown(cancel_futures=True)` leaves those that were queued."""

    def submit(self, function, /, *arguments):
        future = Future()
        future.cancel()
        return future


def test_a_sweep_whose_blocks_are_cancelled_raises():
    with pytest.raises(RuntimeError, match="shut down"):
        qtab.sweep("Grid3x3", runs=2, episodes=1, executor=ShutDown())


def test_stepped_runs_on_threads_give_the_local_result():
    grid = {"step": True, "steps": 200, "runs": 6}
    make = partial(qtab.Env, "Grid3x3")
    with ThreadPoolExecutor(3) as pool:
        there = qtab.sweep(make, executor=pool, **grid)
    assert there.to_pandas().equals(qtab.sweep(make, **grid).to_pandas())


def test_monte_carlo_refuses_an_environments_huge_step_limit():
    env = gymnasium.make("Blackjack-v1", max_episode_steps=10**12)
    with pytest.raises(qtab.InputError, match="max_steps can be at most 10000000"):
        qtab.train(env, algorithm="monte-carlo")
