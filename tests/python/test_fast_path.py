"""An environment is compiled only when that is surely right."""

import functools

import gymnasium
import numpy as np
import pytest
import qtab
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, frozen_lake


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake-v1", {"desc": ["SFS", "HFG"], "is_slippery": False}),
        ("FrozenLake-v1", {"success_rate": 0.7, "reward_schedule": (5, -1, -0.1)}),
        ("FrozenLake8x8-v1", {}),
        ("CliffWalking-v1", {}),
        ("CliffWalkingSlippery-v1", {}),
        ("Taxi-v4", {}),
        ("Taxi-v4", {"is_rainy": True, "rainy_probability": 0.6}),
    ],
)
def test_known_environments_equal_the_builtins(name, options):
    run = qtab.train(gymnasium.make(name, **options), steps=20_000)
    builtin = qtab.train(qtab.Model(name, **options), steps=20_000)
    assert run.path == "compiled"
    assert np.array_equal(run.q, builtin.q)
    assert (run.greedy, run.training, run.settings) == (
        builtin.greedy,
        builtin.training,
        builtin.settings,
    )


def test_taxis_mask_is_compiled_on_request():
    run = qtab.train(gymnasium.make("Taxi-v4"), action_mask=True, steps=20_000)
    assert run.path == "compiled"
    assert np.array_equal(run.q, qtab.train(qtab.Model("Taxi", mask=True), steps=20_000).q)


@pytest.mark.parametrize("make", [FrozenLakeEnv, CliffWalkingEnv, TaxiEnv])
def test_bare_environments_keep_their_goals(make):
    run = qtab.train(make(), steps=100)
    assert run.path == "compiled" and run.greedy.success is not None


def test_the_least_time_limit_applies():
    for inner, outer in (7, 50), (50, 7):
        env = wrappers.TimeLimit(lake(max_episode_steps=inner), outer)
        run = qtab.train(env, steps=100)
        assert (run.path, run.settings["max_steps"]) == ("compiled", 7)
    with pytest.warns(qtab.QtabWarning, match="after 7 steps"):
        assert qtab.solve(env, max_steps=99).optimal == qtab.solve(env).optimal
    assert qtab.train(env, steps=100, max_steps=3).settings["max_steps"] == 3


def test_an_edited_table_is_believed_over_the_name():
    env = lake(is_slippery=False)
    env.unwrapped.P[0][0] = [(1.0, 0, 5, True)]
    run = qtab.train(env, steps=1000)
    assert (run.path, run.optimal.value, run.greedy.success) == ("compiled", 5, None)


class Subclass(FrozenLakeEnv):
    pass


class LimitSubclass(wrappers.TimeLimit):
    pass


def changed(env, layer, **attributes):
    vars(layer(env)).update(attributes)
    return env


def base(env):
    return env.unwrapped


def with_respaced_wrapper():
    env = lake()
    env.action_space = gymnasium.spaces.Discrete(3)
    return env


def with_half_a_probability():
    env = lake()
    env.unwrapped.P[0][0] = [(0.5, 1, 0, False)]
    return env


def passing_through(method):
    return functools.wraps(method)(lambda *args, **keywords: method(*args, **keywords))


def patched(env, layer, name):
    return changed(env, layer, **{name: passing_through(getattr(layer(env), name))})


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (Subclass, "Subclass is not known"),
        (lambda: LimitSubclass(lake(), 10), "wrapper LimitSubclass"),
        (lambda: wrappers.TimeLimit(gymnasium.Wrapper(lake()), 10), "wrapper Wrapper"),
        (lambda: wrappers.RecordEpisodeStatistics(lake()), "wrapper RecordEpisodeStatistics"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (lambda: changed(TaxiEnv(), base, fickle_passenger=True), "fickle"),
        (lambda: patched(lake(), base, "step"), "step is replaced"),
        (lambda: patched(lake(), base, "reset"), "reset is replaced"),
        (lambda: patched(lake(), lambda env: env.env, "step"), "step is replaced"),
        (lambda: patched(TaxiEnv(), base, "action_mask"), "action_mask is replaced"),
        (lambda: changed(lake(), base, action_space=gymnasium.spaces.Discrete(2)), "plain"),
        (with_respaced_wrapper, "changes the spaces"),
        (with_half_a_probability, "sum to 0.5"),
    ],
)
def test_any_doubt_means_stepping(make, reason):
    run = qtab.train(make(), steps=50, eval_episodes=0)
    assert run.path == "stepped" and reason in run.path_reason


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (FrozenLakeEnv, "step"),
        (wrappers.TimeLimit, "reset"),
        (gymnasium.Wrapper, "step"),
        (frozen_lake, "categorical_sample"),
    ],
)
def test_a_patched_class_means_stepping(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, passing_through(getattr(owner, name)))
    assert "is patched" in qtab.train(lake(), steps=50, eval_episodes=0).path_reason


def test_a_newer_gymnasium_means_stepping(monkeypatch):
    monkeypatch.setattr("qtab.inspection.KNOWN_NAMES", frozenset({"P", "s"}))
    assert "newer" in qtab.train(lake(), steps=50, eval_episodes=0).path_reason


def test_doubled_rewards_double_the_values():
    keywords = {"steps": 10_000, "epsilon": 0.5}
    plain = qtab.train(lake(is_slippery=False), step=True, **keywords)
    env = wrappers.TransformReward(lake(is_slippery=False), lambda reward: 2 * reward)
    doubled = qtab.train(env, **keywords)
    assert np.array_equal(doubled.q, 2 * plain.q)
    assert doubled.q[0].max() == pytest.approx(2 * 0.99**5, rel=1e-3)
    with pytest.raises(qtab.InputError, match="must be stepped"):
        qtab.solve(env)
    with pytest.warns(qtab.QtabWarning, match="TransformReward"):
        qtab.Model.from_gymnasium(env)


class OwnTable(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(3, start=10)
    action_space = gymnasium.spaces.Discrete(2, start=-1)

    def __init__(self, starts):
        self.starts = starts
        self.P = {
            11: {0: [(1.0, np.int64(12), 3, True)], -1: [(1.0, 10, 0, False), (0.0, 12, 9, True)]},
            10: {-1: [(1.0, 12, 1, True)]},
        }

    def reset(self, *, seed=None, options=None):
        return self.starts[seed % len(self.starts)], {}


def test_a_users_own_table_comes_in_explicitly():
    model = qtab.Model.from_gymnasium(wrappers.TimeLimit(OwnTable([11]), 5))
    assert (model.max_steps, model.start.tolist()) == (5, [0, 1, 0])
    run = qtab.train(model)
    assert (run.greedy.value, run.act(11), run.act(10)) == (3, 0, -1)
    with pytest.raises(qtab.InputError, match="several states"):
        qtab.Model.from_gymnasium(OwnTable([10, 11]))
    assert qtab.Model.from_gymnasium(OwnTable([10, 11]), start=[0.5, 0.5, 0]).start[0] == 0.5
    with pytest.raises(qtab.InputError, match="no transition table"):
        qtab.Model.from_gymnasium(gymnasium.make("Blackjack-v1"))
