"""Over generated worlds and poor settings: is the verdict true, and does the advice work?"""

import json
import warnings

import numpy as np
import pytest
import qtab
from independent import generated_world

WORLDS = 400
POOR = [
    {},
    {"steps": 300},
    {"steps": 5000},
    {"episodes": 20},
    {"alpha": 0.001},
    {"alpha": 0.9},
    {"alpha_visits": 1},
    {"alpha": 0.5, "alpha_decay": 0.5},
    {"epsilon": 0},
    {"epsilon": 1},
    {"epsilon": 1, "epsilon_decay": 0.5},
    {"q_init": -100},
    {"q_init": 0, "ties": "first"},
    {"q_init": 1e6},
    {"algorithm": "sarsa", "epsilon": 0.4},
    {"algorithm": "monte-carlo"},
    {"algorithm": "double-q"},
    {"algorithm": "dyna-q"},
    {"exploration": "softmax"},
    {"exploration": "ucb", "q_init": 0},
]


@pytest.fixture(scope="module")
def trials():
    found = []
    for seed in range(WORLDS):
        random = np.random.default_rng(seed)
        world = generated_world(random)
        gammas = [0.5, 0.9, 0.99, 0.99, 0.999] + [1] * bool(world.ends.any() and world.limit > 200)
        settings = {"gamma": random.choice(gammas), "seed": seed, "steps": 100_000}
        for choice in random.choice(len(POOR), 2):
            settings |= POOR[choice]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", qtab.QtabWarning)
            run = qtab.train(world.model(), **settings)
        found.append((seed, world, settings, run))
    return found


def test_no_bad_policy_passes_and_no_good_one_is_short(trials):
    seen = []
    for seed, world, settings, run in trials:
        shortfall = world.shortfall(run.policy, settings["gamma"])
        if abs(shortfall - 1) > 0.05:
            assert (run.verdict == "short") == (shortfall > 1), (seed, settings, shortfall)
        if run.verdict == "optimal":
            assert run.gap < 1e-6, seed
        seen.append(run.verdict)
    assert min(seen.count(verdict) for verdict in ("short", "close", "optimal")) >= 5
    assert "unknown" not in seen


def test_the_advice_ends_nine_shortfalls_in_ten(trials):
    short, unmended = 0, []
    for seed, world, settings, run in trials:
        # Some goals pay nothing, and the warning then asks for other rewards.
        if run.verdict != "short" or "goal-not-rewarded" in [found.code for found in run.warnings]:
            continue
        advice = [warning.advice for warning in run.warnings if warning.advice][-1]
        short += 1
        if qtab.train(world.model(), **settings | advice).verdict == "short":
            unmended.append((seed, settings, advice))
    assert short > 100 and len(unmended) <= short / 10, unmended


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_ties_go_the_same_way_whether_or_not_moves_are_written_as_certain(tmp_path, gamma):
    for seed in range(60):
        random = np.random.default_rng(seed)
        following = random.integers(12, size=(12, 3)).tolist()
        costs = (random.random((12, 3)) < 0.2).tolist()
        policies = []
        for copies in (1, 2):
            moves = [
                [[[1 / copies, to, -cost, to > 9]] * copies for to, cost in zip(*row, strict=True)]
                for row in zip(following, costs, strict=True)
            ]
            (tmp_path / "world.json").write_text(json.dumps({"P": moves, "goal_states": [11]}))
            policies.append(qtab.solve("world.json", gamma).policy.tolist())
        assert policies[0] == policies[1], seed
