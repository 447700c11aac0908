"""Users' own rules."""

import concurrent.futures
import itertools
import json
import math
import multiprocessing
import pickle
import random
import subprocess
import types

import gymnasium
import numpy as np
import pytest
import qtab


@qtab.rule
def watkins(t):
    t.q[t.state, t.action] += t.alpha * (
        t.reward + t.gamma * np.max(t.q[t.next_state, :]) - t.q[t.state, t.action]
    )


@qtab.rule
def sarsa(t):
    s, a = t.state, t.action
    t.q[s][a] += t.alpha * (t.reward + t.gamma * t.q[t.next_state][t.next_action] - t.q[s][a])


@qtab.rule(tables=["slow"])
def anchored(t, tau=0.05):
    here = t.state, t.action
    target = t.reward + t.gamma * np.minimum(t.q[t.next_state], t.slow[t.next_state]).max()
    t.q[here] += t.alpha * (target - t.q[here])
    t.slow[here] += tau * (t.q[here] - t.slow[here])


WORLDS = [
    qtab.Model("FrozenLake-v1"),
    qtab.Model("Grid3x3"),
    qtab.Model("MaximizationBias"),
    qtab.Model("Taxi-v4", mask=True, is_rainy=True),
]


def figures(sweep):
    return sweep.to_pandas().loc[:, "seed":].to_numpy()


@pytest.mark.parametrize(("own", "built_in"), [(watkins, "q-learning"), (sarsa, "sarsa")])
@pytest.mark.parametrize(
    "way", [{}, {"alpha": 0.3, "q_init": 0}, {"exploration": "softmax"}, {"exploration": "ucb"}]
)
def test_the_built_ins_bits(own, built_in, way):
    for world in WORLDS:
        given = {"steps": 3000, "max_steps": 17, "seed": 4, **way}
        ours, theirs = (qtab.train(world, algorithm=a, **given) for a in (own, built_in))
        assert ours.q.tobytes() == theirs.q.tobytes()
        both = figures(qtab.sweep(world, algorithm=[own, built_in], runs=20, **given))
        np.testing.assert_array_equal(both[:20], both[20:])


def random_update(seed):
    """The same function runs on symbols and on NumPy's arrays."""

    def update(t, weight=0.25):
        dice = random.Random(seed)
        tables, states = [t.q, t.a, t.b], [t.state, t.next_state]

        def row(state, depth):
            if depth == 0:
                return dice.choice([*tables, t.visits])[state]
            other = row(state, depth - 1) if dice.random() < 0.5 else number(depth - 1)
            return combined(row(state, depth - 1), other)

        def combined(a, b):
            ways = [
                lambda: a + b,
                lambda: b - a,
                lambda: a * b,
                lambda: a / (1 + abs(b)),
                lambda: np.minimum(a, b),
                lambda: np.maximum(b, -a),
                lambda: np.where(a > b, a, 0.5 * b),
                lambda: np.where((a <= b) & (a != 0), b, np.floor(a)),
                lambda: np.sqrt(np.abs(a)) + b**2,
            ]
            return dice.choice(ways)()

        def number(depth):
            kind = dice.randrange(4) if depth else 0
            if kind == 1:
                name = dice.choice(["max", "min", "sum", "mean", "argmax"])
                return getattr(row(dice.choice(states), depth - 1), name)()
            if kind:
                return combined(number(depth - 1), number(depth - 1))
            best = dice.choice(tables)[t.next_state].argmax()
            given = [t.reward, t.alpha, t.gamma, weight, t.terminated * 1, t.truncated * 1]
            given += [t.state / 8, t.next_state / 8, t.action / 2, t.visits[t.state, t.action]]
            return dice.choice(
                [*given, dice.choice(tables)[t.state, t.action], t.a[t.next_state, best]]
            )

        for _ in range(3):
            table, state = dice.choice(tables), dice.choice(states)
            index = dice.choice([(t.state, t.action), (state, t.q[state].argmax()), state])
            table[index] = np.clip(number(3), -5, 5)
        t.q[t.state, t.action] += 0.5 * np.clip(number(2) - t.q[t.state, t.action], -1, 1)

    return update


class Row(np.ndarray):
    """Its reductions leave out the actions that are not allowed."""

    def __array_finalize__(self, source):
        self.allowed = getattr(source, "allowed", None)

    def __array_function__(self, function, kinds, arguments, keywords):
        result = np.asarray(super().__array_function__(function, kinds, arguments, keywords))
        result = result.view(Row)
        result.allowed = self.allowed
        return result

    def kept(self):
        return np.asarray(self)[self.allowed]

    def max(self):
        return self.kept().max()

    def min(self):
        return self.kept().min()

    def sum(self):
        return self.kept().cumsum()[-1]

    def mean(self):
        return self.sum() / self.allowed.sum()

    def argmax(self):
        return np.flatnonzero(self.allowed)[self.kept().argmax()]


class Ended(int):
    """The next state of a terminated step."""


class PlainTable:
    def __init__(self, allowed, value):
        self.allowed, self.values = allowed, np.where(allowed, value, 0.0)

    def __getitem__(self, index):
        state = index[0] if isinstance(index, tuple) else index
        ended = isinstance(state, Ended)
        if isinstance(index, tuple):
            return np.float64(0) if ended else self.values[index]
        row = (self.values[state] * (not ended)).view(Row)
        row.allowed = self.allowed[state] | ended
        return row

    def __setitem__(self, index, value):
        if not isinstance(index[0] if isinstance(index, tuple) else index, Ended):
            self.values[index] = value


@pytest.mark.parametrize("seed", range(40))
def test_a_random_rule_has_the_same_bits_alone_in_lanes_and_in_numpy(seed):
    update, world = random_update(seed), WORLDS[seed % 4]
    given = {"algorithm": qtab.rule(update, tables=["a", "b"]), "alpha": 0.5, "gamma": 0.9}
    given |= {"q_init": 0.5, "steps": 150, "max_steps": 11, "epsilon": 0.3, "weight": 0.75}
    run = qtab.train(world, seed=3, **given)
    allowed = np.isfinite(run.q)
    tables = {name: PlainTable(allowed, 0.5) for name in "qab"}
    visits = PlainTable(allowed, 0)
    for step in qtab.trace(world, seed=3, **given):
        t = types.SimpleNamespace(**(step | tables | {"alpha": 0.5, "gamma": 0.9}), visits=visits)
        t.next_state = Ended(t.next_state) if t.terminated else t.next_state
        update(t, 0.75)
        visits.values[t.state, t.action] += 1
    np.testing.assert_array_equal(tables["q"].values[allowed], run.q[allowed])
    in_lanes = qtab.sweep(world, runs=13, threads=1, checkpoints=3, **given).curves()
    alone = qtab.sweep(world, runs=1, seed=3, checkpoints=3, **given).curves()
    assert in_lanes[in_lanes.seed == 3].reset_index(drop=True).equals(alone)


def test_draws_policies_and_elementary_functions():
    @qtab.rule(tables=["draw"])
    def soft(t):
        t.draw[t.state, t.action] = t.uniform()
        expected = t.next_policy @ t.q[t.next_state]
        t.q[t.state, t.action] = np.log(np.exp(t.reward / 50 + 0.5 * expected)) + 2.0**t.alpha - 2

    given = {"algorithm": soft, "alpha": 1, "q_init": 0, "epsilon": 0.2, "steps": 2000}
    q, draws = np.zeros((48, 4)), []
    for step in qtab.trace("CliffWalking-v1", **given):
        row = q[step["next_state"]] * (not step["terminated"])
        expected = step["reward"] / 50 + 0.5 * (0.8 * row.max() + 0.2 * row.mean())
        assert step["q_after"] == pytest.approx(expected, abs=1e-12)
        q[step["state"], step["action"]] = step["q_after"]
        draws += [update["q_after"] for update in step["updates"] if update["table"] == "draw"]
    assert len(set(draws)) == 2000
    assert 0 <= min(draws) < max(draws) < 1
    assert np.mean(draws) == pytest.approx(0.5, abs=0.03)
    for way in ("epsilon-greedy", "softmax", "ucb"):
        lanes, alone = (
            figures(qtab.sweep("CliffWalking-v1", runs=runs, exploration=way, **given))[0]
            for runs in (16, 1)
        )
        np.testing.assert_array_equal(lanes, alone)


def test_keywords_are_settings_and_axes():
    sweep = qtab.sweep("Grid3x3", algorithm=[anchored, "q-learning"], tau=[0.1, 1], runs=5)
    assert sweep.to_pandas().groupby(["algorithm", "tau"]).size().tolist() == [5] * 4
    run = qtab.train("Grid3x3", **sweep.cells[1].settings)
    assert (run.settings["algorithm"], run.settings["tau"]) == ("anchored", 1)
    assert run.figures["training_mean_return"] == sweep.to_pandas().training_mean_return[5]
    assert qtab.train("Grid3x3", algorithm=anchored).settings["tau"] == 0.05


def test_a_saved_rule_resumes_to_the_bit_in_the_command(command, tmp_path):
    given = {"algorithm": anchored, "tau": 0.3, "seed": 2}
    whole = qtab.train("FrozenLake-v1", steps=2000, **given)
    half = qtab.train("FrozenLake-v1", steps=1000, **given)
    half.save(tmp_path / "agent.safetensors")
    resumed = command("train --resume agent.safetensors --steps 1000")
    assert resumed["q"] == whole.q.tolist()
    assert resumed["settings"]["tau"] == 0.3
    assert qtab.resume(pickle.loads(pickle.dumps(half))).q.tolist() == whole.q.tolist()
    assert qtab.train("FrozenLake-v1", **whole.settings).q.tolist() == whole.q.tolist()
    whole.report(tmp_path / "page.html")
    assert "slow((0,0), " in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [("read_row", "eval_row"), (" 2 ", " 9 "), ("max ", "add "), ("slow", "<b>!")],
)
def test_a_damaged_rule_is_refused(old, new, tmp_path):
    path = tmp_path / "agent.safetensors"
    qtab.train("Grid3x3", algorithm=anchored, steps=5).save(path)
    program = json.dumps(anchored._program).encode()
    path.write_bytes(
        path.read_bytes().replace(program, program.replace(old.encode(), new.encode()))
    )
    with pytest.raises(qtab.InputError, match="cannot open"):
        qtab.load(path)


def test_agents_environments_and_executors():
    agents = [qtab.Agent(5, 3, algorithm=algorithm) for algorithm in (sarsa, "sarsa")]
    for agent, step in itertools.product(agents, range(200)):
        agent.observe(step % 5, agent.act(step % 5), step % 7, (step + 1) % 5, False, False)
    assert agents[0].q.tolist() == agents[1].q.tolist()
    ours, theirs = (
        qtab.train(gymnasium.make("Taxi-v4"), algorithm=a, step=True, action_mask=True, steps=3000)
        for a in (watkins, "q-learning")
    )
    assert ours.q.tolist() == theirs.q.tolist()
    given = {"algorithm": [anchored, sarsa], "tau": 0.2, "runs": 40, "episodes": 50}
    spawning = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, spawning) as executor:
        elsewhere = qtab.sweep("FrozenLake-v1", executor=executor, **given)
    assert elsewhere.to_pandas().equals(qtab.sweep("FrozenLake-v1", **given).to_pandas())


def test_the_worked_trace():
    steps = qtab.trace("Grid3x3", algorithm=anchored, alpha=0.5, q_init=2, gamma=0.9, ties="first")
    assert {step["episode"] for step in steps} == {1, 2, 3}
    assert steps[0]["target"] == pytest.approx(0.8)
    assert "Q(S00, right) = 2 + 0.5 × (-1 + 0.9 × 2 - 2) = 1.4" in str(steps)
    assert "slow(S00, right) = 2 + 0.05 × (1.4 - 2) = 1.97" in str(steps)


def test_a_trace_is_the_commands(program):
    words = [
        "trace",
        "Grid3x3",
        "--episode",
        "2:3",
        "--state",
        "S00",
        "--algorithm",
        "dyna-q",
        "--json",
    ]
    lines = subprocess.check_output([program, *words]).splitlines()
    steps = qtab.trace("Grid3x3", episode=(2, 3), state="S00", algorithm="dyna-q")
    assert steps == [json.loads(line) for line in lines] != []


def test_the_printed_call_repeats_the_worst_run():
    given = {"algorithm": anchored, "tau": 0.5, "episodes": 5, "runs": 1}
    sweep = qtab.sweep("FrozenLake-v1", vary={"is_slippery": [False, True]}, seed=3, **given)
    run = eval(repr(sweep).split("fell short:")[1].strip())
    assert (run.steps, run.settings["tau"]) == (sweep.to_pandas().steps[0], 0.5)


def writing(value):
    def update(t):
        t.q[t.state, t.action] = value(t)

    return update


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (lambda t: 1 if t.terminated else 0, "np.where"),
        (lambda t: max(t.q[t.state]), "methods max"),
        (lambda t: math.sqrt(t.reward), "Python number"),
        (lambda t: np.tanh(t.reward), "np.tanh"),
        (lambda t: t.q[t.state], "whole row"),
        (lambda t: t.state & 3, "take comparisons"),
        (lambda t: t.q.max(), "whole table"),
        (lambda t: sum(t.reward * i for i in range(500)), "at most 1000 operations"),
    ],
)
def test_what_cannot_be_traced_names_its_line(value, words):
    line = writing.__code__.co_firstlineno + 2
    with pytest.raises(qtab.InputError, match=f"rule update, line {line}: .*{words}"):
        qtab.rule(writing(value))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (lambda t: t.reward / (t.reward + 1), r"would write -inf to q\[0, "),
        (lambda t: np.maximum(np.log(t.reward), 0), "would write NaN"),
        (lambda t: t.q[t.state, t.action + 2], "action [23] is out of range"),
        (lambda t: t.q[t.state - 0.5].max(), "state -0.5 is out of range"),
        (lambda t: t.q[2, 0], "action 0 is not allowed in state 2"),
    ],
)
@pytest.mark.parametrize("runs", [1, 30])
def test_a_fault_in_a_run_names_its_step(value, words, runs):
    place = rf"line {writing.__code__.co_firstlineno + 2}: at step 1 of episode 1, with seed \d+"
    with pytest.raises(qtab.InputError, match=f"{place}, .*{words}"):
        qtab.sweep("Grid3x3", algorithm=qtab.rule(writing(value)), runs=runs)


def test_a_lane_that_holds_no_run_makes_no_fault():
    rule = qtab.rule(writing(lambda t: np.sqrt(60 - t.visits[t.state, t.action])))
    assert qtab.sweep("Grid3x3", algorithm=rule, steps=[5, 60], runs=9, threads=1).steps == 585


def test_rules_that_would_mislead_are_refused():
    with pytest.raises(qtab.InputError, match=r"t\.uniform"):
        qtab.rule(writing(lambda t: t.reward if random.random() < 2 else 0))
    with pytest.raises(qtab.InputError, match="never writes"):
        qtab.rule(lambda t: t.q[t.state, t.action] + 1)
    for clashing in (lambda t, epsilon=1: 0, lambda t, runs=1: 0, lambda t, gap=1: 0):
        with pytest.raises(qtab.InputError, match="cannot have a setting named"):
            qtab.rule(clashing)
    twins = [qtab.rule(writing(lambda t, i=i: t.reward + i)) for i in range(2)]
    with pytest.raises(qtab.InputError, match="two different rules are named update"):
        qtab.sweep("Grid3x3", algorithm=twins)
