"""Policies and intervals from logs."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import qtab
from logged_worlds import WORLDS, logging_policy, trial, write_log


@pytest.mark.parametrize("rows", [400, 4000, 40_000])
def test_the_policy_is_safe_and_the_intervals_cover_the_truth(rows):
    safe, covered, logged_covered, gaps = [], [], [], []
    cases = itertools.product(WORLDS, (1, 0.5, 0.1), (0.95, 0.99), range(3))
    for seed, (name, epsilon, gamma, _) in enumerate(cases):
        own, logged, optimum, best = trial(name, rows, epsilon, gamma, rows + seed)
        safe.append(own >= logged - 0.05 * abs(logged))
        gaps.append((optimum - own) / abs(optimum))
        for hits, interval, truth in (
            (covered, best.estimate, own),
            (logged_covered, best.logged, logged),
        ):
            hits += [] if interval is None else [interval.low <= truth <= interval.high]
    assert min(np.mean(safe), np.mean(covered), np.mean(logged_covered)) >= 0.9
    assert len(covered) > len(safe) * (0.4 if rows < 1000 else 0.85)
    assert rows < 10_000 or np.median(gaps) < 0.01


@pytest.mark.parametrize("name", ["small and noisy", "queue", "lake"])
def test_a_plentiful_log_gives_nearly_the_optimum_and_a_narrow_interval(name):
    own, _, optimum, best = trial(name, 400_000, 0.8, 0.95, 0)
    assert own >= optimum - 0.01 * abs(optimum)
    assert best.estimate.high - best.estimate.low < 0.3 * abs(optimum)


def test_a_few_prizes_in_random_play_are_not_taken_for_luck():
    trials = [trial("lake", 3000, 1, 0.99, seed) for seed in range(40)]
    assert sum(own >= logged for own, logged, *_ in trials) >= 36


@pytest.mark.parametrize("rows", [3000, 20_000, 50_000])
def test_a_pair_that_has_yet_to_show_a_rare_loss_is_not_taken_for_safe(rows):
    pays, risks = np.array([1, 1.2, 1.5]), np.array([0, 0.002, 0.01])
    means, shares = pays - 200 * risks, [0.8, 0.1, 0.1]
    safe = covered = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        states, actions = random.integers(5, size=rows + 1), random.choice(3, rows, p=shares)
        rewards = pays[actions] - 200 * (random.random(rows) < risks[actions])
        log = {"state": states[:-1], "action": actions, "reward": rewards, "next_state": states[1:]}
        best = qtab.solve(qtab.Model.from_transitions(log, start=[0.2] * 5), 0.95)
        truth = 20 * means[best.policy].mean()
        safe += truth >= 0.95 * 20 * means @ shares
        covered += best.estimate.low <= truth <= best.estimate.high
    assert min(safe, covered) >= 36


def test_a_log_without_flags_ends_where_it_never_acts():
    log = noisy_log()
    log["next_state"] = log.next_state.mask(log.terminated, 99)
    flagged, bare = (
        qtab.solve(qtab.Model.from_transitions(rows))
        for rows in (log, log.drop(columns="terminated"))
    )
    assert np.array_equal(bare.q, flagged.q) and bare.estimate == flagged.estimate


def lucky_loop():
    rows = [("shop", "sell", 1, "done", True)] * 1000 + [("shop", "wait", 0.1, "shop", False)]
    return pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "terminated"])


def test_one_lucky_row_does_not_choose_the_policy(command):
    model = qtab.Model.from_transitions(lucky_loop())
    assert model.counts.tolist() == [[1000, 1], [0, 0]] and model.allowed[0].all()
    best, rash = qtab.solve(model), qtab.solve(model, caution=0)
    assert (best.act("shop"), best.value_of("shop")) == ("sell", 1)
    assert best.estimate.low < 1 < best.estimate.high < 1.01
    assert rash.act("shop") == "wait" and rash.value_of("shop") == pytest.approx(10)
    assert rash.estimate is None and rash.logged == best.logged
    for keywords in ({"horizon": 30}, {"average": True}):
        assert qtab.solve(model, **keywords).act("shop") == "sell"
    assert (
        qtab.train(model).act("shop") == "sell"
        and qtab.train(model, caution=0).act("shop") == "wait"
    )
    assert qtab.sweep(model, runs=2).best.greedy.value.mean == 1
    assert qtab.evaluate(model, policy=best).gap == qtab.evaluate(model, best.q).gap == 0

    lucky_loop().to_csv("log.csv")
    shown = command("solve log.csv")
    assert shown["estimate"] == vars(best.estimate) and shown["logged"] == vars(best.logged)
    assert shown["action_names"][shown["policy"][0]] == "sell"
    assert command("train log.csv")["policy"][0] == 0
    assert command("train log.csv --caution 0")["world"]["options"] == {"caution": "0"}
    assert command("solve log.csv -o caution=0")["policy"][0] == 1
    with pytest.raises(qtab.InputError, match="caution is for a world that is estimated"):
        qtab.solve("FrozenLake-v1", caution=2)


def test_an_estimate_is_never_called_exact():
    model = qtab.Model.from_transitions(lucky_loop())
    run = qtab.train(model)
    run.save("agent.safetensors")
    results = [qtab.solve(model), qtab.solve(model, horizon=3), run, qtab.load("agent.safetensors")]
    results.append(qtab.solve(qtab.Model.from_arrays(**model.to_arrays())))
    assert "Verdict in the estimated model" in repr(run)
    for result in [*results, qtab.evaluate(model, policy={"shop": "wait"})]:
        result.report("page.html")
        with open("page.html") as page:
            body = page.read().split("<section")[1].split("<script")[0]
        assert "estimated from 1,001" in repr(result)
        assert "exact" not in repr(result).lower() and "exact" not in body.lower()
    assert repr(results[0]).splitlines()[2].startswith("Value in the real world")


def noisy_log(rows=3000):
    random = np.random.default_rng(0)
    truth = WORLDS["ending"](random)
    return pd.DataFrame(write_log(truth, logging_policy(truth, 0.99, 0.5), rows, random))


def test_values_are_the_chosen_policys_in_the_plain_estimate():
    model = qtab.Model.from_transitions(noisy_log())
    best, plain = qtab.solve(model), qtab.Model.from_arrays(**model.to_arrays())
    np.testing.assert_allclose(
        best.values, qtab.evaluate(plain, policy=best.policy).values, rtol=1e-10
    )
    assert np.array_equal(qtab.solve(model, caution=0).q, qtab.solve(plain).q)
    assert best.optimal.value < qtab.solve(plain).optimal.value


def test_held_out_rows_do_not_choose():
    """If they did, changing rewards could not move the estimate without ever moving the policy."""
    log = noisy_log()
    best = qtab.solve(qtab.Model.from_transitions(log))
    judged_only = 0
    for row in np.flatnonzero((log.state == 0) & (log.action == best.policy[0]))[:16]:
        changed = log.assign(reward=log.reward.mask(log.index == row, -1e4))
        other = qtab.solve(qtab.Model.from_transitions(changed))
        same = np.array_equal(other.policy, best.policy)
        judged_only += same and other.estimate.mean < best.estimate.mean - 10
    assert judged_only == 4


def test_the_log_survives_saving():
    model = qtab.Model.from_transitions(noisy_log())
    model.save("world.json")
    best = qtab.solve(model)
    for copy in (pickle.loads(pickle.dumps(model)), qtab.Model("world.json")):
        again = qtab.solve(copy)
        assert np.array_equal(copy.counts, model.counts) and np.array_equal(again.q, best.q)
        assert (again.estimate, again.logged) == (best.estimate, best.logged)


def test_the_episode_column_sorts_out_interleaved_rows():
    rows = [(e, s, 0, -1, s + 1, s == 3) for s in range(4) for e in "xyz"]
    log = pd.DataFrame(rows, columns=["episode", "s", "a", "r", "sp", "done"])
    assert qtab.solve(qtab.Model.from_transitions(log), 1).optimal.value == -4
    with pytest.raises(qtab.InputError, match="Give start"):
        qtab.Model.from_transitions(log.drop(columns="episode"))


def test_a_log_may_have_any_labels_and_no_endings():
    rows = [((0, 0), "up", 1, (0, 1)), ((0, 1), "up", 2, "out"), ((0, 0), "down", 0, "out")] * 3
    names = ("state", "action", "reward", "next_state")
    for log in (
        pd.DataFrame(rows, columns=names),
        [dict(zip(names, row, strict=True)) for row in rows],
    ):
        model = qtab.Model.from_transitions(log)
        assert model.states == [(0, 0), (0, 1), "out"] and model.start.tolist() == [1, 0, 0]
        assert qtab.solve(model, 1).value_of((0, 0)) == 3
    pd.DataFrame(rows, columns=names).to_csv("log.csv", index=False)
    assert qtab.solve(qtab.Model("log.csv", start=(0, 1)), 1).optimal.value == 2
    ended = qtab.Model.from_transitions(
        state=["a"], action=[0], reward=[1], next_state=[None], terminated=[True]
    )
    assert ended.outcomes("a", 0) == [(1, "a", 1, True)]
