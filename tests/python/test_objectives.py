"""Each objective against solvers that share nothing with the engine."""

import itertools
import json
import pickle

import numpy as np
import pytest
import qtab
import scipy.optimize
import scipy.sparse


def random_arrays(seed, states=5, actions=2):
    """Sparse enough to be periodic or multichain often. The last column ends the episode."""
    random = np.random.default_rng(seed)
    chances = np.zeros((actions, states, states + 1))
    for action, state in itertools.product(range(actions), range(states)):
        if action > 0 and random.random() < 0.2:
            continue
        successors = random.integers(states + (seed % 3 == 0), size=random.integers(1, 3))
        np.add.at(chances[action, state], successors, random.dirichlet(np.ones(len(successors))))
    rewards = random.normal(size=(states, actions)).round(0 if seed % 2 else 6)
    return chances, rewards


def model_of(chances, rewards):
    states = len(rewards)
    table = {
        s: {
            a: [(p, min(to, states - 1), rewards[s, a], to == states) for to, p in enumerate(row)]
            for a, row in enumerate(chances[:, s])
            if row.any()
        }
        for s in range(states)
    }
    return qtab.Model(table)


def chain_of(chances, rewards, policy):
    return np.einsum("sa,ast->st", policy, chances)[:, :-1], (policy * rewards).sum(axis=1)


def gain_and_bias(moves, paid):
    """Squaring a lazy chain gives the mean of its powers in the limit, whatever its period."""
    one = np.eye(len(paid) + 1)
    ending = np.maximum(1 - moves.sum(axis=1, keepdims=True), 0).round(14)
    whole, paid = np.vstack([np.hstack([moves, ending]), one[-1]]), np.append(paid, 0)
    limit = (one + whole) / 2
    for _ in range(36):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    return (limit @ paid)[:-1], np.linalg.solve(one - whole + limit, paid - limit @ paid)[:-1]


def every_policy(chances):
    allowed = [np.flatnonzero(row) for row in chances.any(axis=2).T]
    return (np.eye(len(chances))[list(choice)] for choice in itertools.product(*allowed))


def mixed_policy(chances, seed):
    weights = np.random.default_rng(seed).random(chances.shape[1::-1]) * chances.any(axis=2).T
    return weights / weights.sum(axis=1, keepdims=True)


def close(found, truth):
    np.testing.assert_allclose(found, truth, rtol=0, atol=1e-9 * max(np.abs(truth).max(), 1))


def test_the_best_gain_and_bias_are_those_of_the_best_of_all_policies():
    multichain = 0
    for seed in range(120):
        chances, rewards = random_arrays(seed)
        best = qtab.solve(model_of(chances, rewards), average=True)
        everyone = [gain_and_bias(*chain_of(chances, rewards, p)) for p in every_policy(chances)]
        gains = np.max([gain for gain, _ in everyone], axis=0)
        close(best.gains, gains)
        close(best.gain, gains[0])
        close(best.values, np.max([b for g, b in everyone if np.allclose(g, gains)], axis=0))
        own = gain_and_bias(*chain_of(chances, rewards, np.eye(2)[best.policy]))
        close([best.gains, best.values], own)
        close(best.q.max(axis=1), best.values)
        multichain += np.ptp(gains) > 1e-6
    assert multichain > 5


def test_a_periodic_world_has_a_gain_and_a_bias():
    ring = qtab.Model.from_function(0, ["on"], lambda s, _: [(1, (s + 1) % 3, 3 * (s == 0), False)])
    best = qtab.solve(ring, average=True)
    close([best.gain, *best.values], [1, 1, -1, 0])


@pytest.mark.parametrize("seed", range(12))
def test_a_horizon_agrees_with_backward_induction(seed):
    chances, rewards = random_arrays(seed, 9, 3)
    gamma = [None, 0.9][seed % 2]
    model = model_of(chances, rewards)
    best = qtab.solve(model, gamma, horizon=7)
    assert best.q.shape == (7, 9, 3) and best.policy.shape == (7, 9)
    values = np.zeros(9)
    for t in reversed(range(7)):
        q = rewards + (gamma or 1) * (chances[..., :-1] @ values).T
        q[~chances.any(axis=2).T] = -np.inf
        values = q.max(axis=1)
        np.testing.assert_allclose(best.q[t], q, atol=1e-12)
        close(q[range(9), best.policy[t]], values)
        close(best.value_of(4, t), values[4])
        assert best.act(4, t) == best.policy[t, 4]
    close(best.values, values)
    for policy in (best, best.policy, best.act, best.to_pandas()):
        again = qtab.evaluate(model, gamma=gamma, policy=policy, horizon=7)
        close(again.values, values)
        assert again.gap == 0 and again.verdict == "optimal"


@pytest.mark.parametrize("seed", range(12))
def test_discounted_values_agree_with_a_linear_program(seed):
    chances, rewards = random_arrays(seed, 9, 3)
    allowed = chances.any(axis=2)
    rows = (0.95 * chances[..., :-1] - np.eye(9))[allowed]
    truth = scipy.optimize.linprog(np.ones(9), rows, -rewards.T[allowed], bounds=(None, None)).x
    close(qtab.solve(model_of(chances, rewards), 0.95).values, truth)


@pytest.mark.parametrize("seed", range(12))
def test_a_stochastic_policy_is_valued_under_each_objective(seed):
    chances, rewards = random_arrays(seed, 6, 3)
    model, policy = model_of(chances, rewards), mixed_policy(chances, seed)
    moves, paid = chain_of(chances, rewards, policy)
    discounted = qtab.evaluate(model, gamma=0.9, policy=policy)
    close(discounted.values, np.linalg.solve(np.eye(6) - 0.9 * moves, paid))
    close(discounted.greedy.value, discounted.values[0])
    total = sum(np.linalg.matrix_power(moves, t) @ paid for t in range(5))
    close(qtab.evaluate(model, policy=policy, horizon=5).values, total)
    close(qtab.evaluate(model, policy=policy, max_steps=5).greedy.return_, total[0])
    average = qtab.evaluate(model, policy=policy, average=True)
    close([average.gains, average.values], gain_and_bias(moves, paid))


def large_arrays(kind, states=420):
    random, here = np.random.default_rng(len(kind)), np.arange(states)
    chances = np.zeros((2, states, states + 1))
    for action in range(2):
        successors = {
            "random": random.integers(states, size=(4, states)),
            "queue": np.clip(here + np.array([[1], [-1], [-action], [-1]]), 0, states - 1),
            "seasons": (here + 1) % 3 + 3 * random.integers(states // 3, size=(4, states)),
            "islands": here // 60 * 60 + random.integers(60, size=(4, states)),
            "ending": random.integers(states + 1, size=(60, states)),
        }[kind]
        shares = random.dirichlet(np.full(len(successors), 9), states).T
        np.add.at(chances[action], (np.broadcast_to(here, shares.shape), successors), shares)
    return chances, random.normal(size=(states, 2)) - (kind == "queue") * here[:, None] / 10


@pytest.mark.parametrize("kind", ["random", "queue", "seasons", "islands", "ending"])
def test_large_worlds_agree_with_direct_solves(kind):
    chances, rewards = large_arrays(kind)
    model, states = model_of(chances, rewards), len(rewards)
    policy = mixed_policy(chances, 0)
    moves, paid = chain_of(chances, rewards, policy)
    close(
        qtab.evaluate(model, policy=policy).values,
        np.linalg.solve(np.eye(states) - 0.99 * moves, paid),
    )
    values = qtab.solve(model, max_steps=1).values
    residuals = (rewards + 0.99 * (chances[..., :-1] @ values).T).max(axis=1) - values
    assert np.abs(residuals).max() < 1e-11 * np.abs(values).max()

    best = qtab.solve(model, average=True)
    for found, chosen in (
        (best, np.eye(2)[best.policy]),
        (qtab.evaluate(model, policy=policy, average=True), policy),
    ):
        gains, bias = gain_and_bias(*chain_of(chances, rewards, chosen))
        close(found.gains, gains)
        close(found.values, bias)
    improved = (rewards + (chances[..., :-1] @ best.values).T).max(axis=1)
    close(improved - best.gains, best.values)


def test_a_large_forest_has_the_gain_and_bias_of_its_short_cycle():
    """A forest: cutting at age 1 earns 1 in each 1 + 1 / 0.9 steps."""
    ages = np.arange(100_000)
    to_bare = scipy.sparse.csr_matrix((np.ones(len(ages)), (ages, 0 * ages)), (len(ages),) * 2)
    older = scipy.sparse.csr_matrix((np.ones(len(ages)), (ages, np.minimum(ages + 1, ages[-1]))))
    rewards = np.column_stack([4.0 * (ages == ages[-1]), ages > 0])
    forest = qtab.Model.from_arrays([0.1 * to_bare + 0.9 * older, to_bare], rewards)
    best = qtab.solve(forest, average=True)
    close([best.gain, *best.values[:2]], np.array([9, -90 / 19, 100 / 19]) / 19)


def test_a_large_world_is_not_solved_until_its_gap_is_read(monkeypatch):
    states = 6000
    ring = scipy.sparse.eye(states, k=1) + scipy.sparse.eye(states, k=1 - states)
    moves = [(ring + scipy.sparse.eye(states)) / 2, scipy.sparse.eye(states)]
    model = qtab.Model.from_arrays(moves, np.column_stack([np.ones(states), np.full(states, 2)]))
    with monkeypatch.context() as patch:
        patch.setattr(qtab._core.Valued, "compare", lambda *_: pytest.fail("it solved"))
        patch.setattr(qtab._core.Valued, "assess", lambda *_: pytest.fail("it solved"))
        cheap = qtab.evaluate(model, policy=np.zeros(states, dtype=int))
        close([cheap.greedy.value, cheap.greedy.return_, cheap.values[7]], [100, 24_000, 100])
    judged = qtab.evaluate(model, policy=np.zeros(states, dtype=int))
    close([judged.gap, judged.optimal.value], [0.5, 200])
    assert pickle.loads(pickle.dumps(judged)).verdict == "short"


def test_a_policy_needs_actions_only_where_it_goes():
    lake = qtab.Model("FrozenLake-v1", is_slippery=False)
    route = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}
    judged = qtab.evaluate(lake, policy=route)
    assert judged.verdict == "optimal" and judged.agreement.best == 6 and "?" in repr(judged)
    assert judged.value_of(14) == 1 and np.isnan(judged.value_of(1))
    with pytest.raises(
        qtab.InputError, match="state 9: the policy comes to this state, but has no"
    ):
        qtab.evaluate(lake, policy={s: a for s, a in route.items() if s != 9})


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"horizon": 0}, "horizon must be"),
        ({"horizon": 10**9}, "try average=True"),
        ({"horizon": 3, "average": True}, "takes no horizon"),
        ({"average": True, "gamma": 0.9}, "takes no gamma"),
        ({"horizon": 3, "max_steps": 5}, "takes no max_steps"),
        ({"policy": [0] * 5}, r"shape is \(5\)"),
        ({"policy": np.full((16, 4), 0.3)}, "state 0: the policy's probabilities sum to 1.2"),
        ({"policy": [7] * 16}, "action 7, which the world lacks"),
        ({"policy": np.zeros((3, 16)), "horizon": 4}, "needs horizon=3"),
        ({"policy": lambda s: 1 / s}, "state 0: the policy raised ZeroDivisionError"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(keywords, words):
    with pytest.raises(qtab.InputError, match=words):
        qtab.evaluate("FrozenLake-v1", **keywords)


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [("--horizon 6", {"horizon": 6}), ("--average", {"average": True}), ("", {})],
)
def test_the_command_gives_the_same_and_reads_its_own_policy(command, flags, keywords):
    model = model_of(*random_arrays(4, 9, 3))
    model.save("world.json")
    best = qtab.solve(model, **keywords)
    shown = command(f"solve world.json {flags} --policy-csv policy.csv --report solved.html")
    assert shown["values"] == best.values.tolist() and shown["policy"] == best.policy.tolist()
    assert shown["optimal"]["value"] == best.optimal.value and shown.get("gain") == best.gain
    assert np.array_equal(
        np.array(shown["q"], dtype=float),
        np.where(np.isinf(best.q), np.nan, best.q),
        equal_nan=True,
    )
    with open("policy.json", "w") as file:
        json.dump(shown, file)
    np.save("policy.npy", best.policy)
    for name in ("policy.csv", "policy.json", "policy.npy"):
        judged = command(f"eval world.json {flags} --policy {name} --report judged.html")
        assert judged["gap"] == 0 and judged["verdict"] == "optimal"
        close(judged["values"], best.values)
    qtab.solve("world.json", **keywords).report("same.html")
    with open("same.html") as same, open("solved.html") as solved:
        assert same.read() == solved.read()
