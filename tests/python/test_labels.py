"""Worlds and results in the user's own terms."""

import collections
import dataclasses
import enum
import pickle
import subprocess

import gymnasium
import numpy as np
import pandas as pd
import pytest
import qtab
from qtab.labels import label_of, name_of


class Move(enum.Enum):
    STAY = 0
    GO = 1


@dataclasses.dataclass(frozen=True)
class Place:
    step: int


def walk(state, action):
    x, y = state
    following = (min(x + 1, 3), y) if action == "east" else (x, min(y + 1, 2))
    return [(0.8, following, -1, following == (3, 2)), (0.2, state, -1, False)]


def walker():
    return qtab.Model.from_function((0, 0), ["east", "north"], walk)


def test_a_function_gives_the_world_that_can_be_reached():
    model = walker()
    assert model.states[0] == (0, 0) and sorted(model.states) == list(np.ndindex(4, 3))
    assert model.actions == ["east", "north"]
    assert model.reachable.tolist() == [state != (3, 2) for state in model.states]
    assert model.outcomes((2, 2), "east") == walk((2, 2), "east")
    best = qtab.solve(model, gamma=1)
    assert best.value_of((0, 0)) == pytest.approx(-5 / 0.8)
    assert (best.act((3, 0)), best.act((0, 2))) == ("north", "east")
    table = best.to_pandas().set_index("state")
    assert table.action[(3, 0)] == "north" and table.value[(3, 1)] == pytest.approx(-1.25)
    run = qtab.train(model, steps=20_000)
    assert run.act((3, 0)) == "north" and run.value_of((3, 1)) == pytest.approx(-1.25, abs=0.1)
    assert run.to_pandas().visits.sum() == 20_000


def test_actions_may_depend_on_the_state_and_endings_may_be_states_too():
    def stakes(money):
        return range(min(money, 20 - money), 0, -1)

    def bet(money, stake):
        yield 0.4, money + stake, money + stake == 20, False
        yield 0.6, money - stake, 0, money - stake == 0
        yield 0, "never", 0, False

    model = qtab.Model.from_function({10: 0.5, 5: 0.5}, stakes, bet)
    assert sorted(model.states) == list(range(21)) and sorted(model.actions) == list(range(1, 11))
    assert model.allowed.sum() == sum(len(stakes(money)) for money in range(21))
    assert qtab.solve(model, gamma=1).optimal.value == pytest.approx((0.4 + 0.16) / 2)

    # State "a" is first met as an ending, and only later as a place to act in.
    table = {
        "s": [(0.5, "a", 1, True), (0.5, "b", 0, False)],
        "b": [(1, "a", 0, False)],
        "a": [(1, None, 4, True)],
    }
    late = qtab.Model.from_function("s", [0], lambda state, _: table[state])
    assert late.states == ["s", "b", "a", None] and qtab.solve(late, gamma=1).value_of("s") == 2.5


@pytest.mark.parametrize(
    "label",
    [
        3,
        -2,
        0.5,
        True,
        None,
        "low",
        "3",
        "(1, 2)",
        "",
        " a",
        "it's\n",
        "None",
        b"\0x",
        (),
        (1,),
        ("a", (2, None)),
        frozenset({1, "b"}),
        frozenset(),
        10**30,
        float("inf"),
        "inf",
        "007",
        "1e3",
        "__import__('os')",
    ],
    ids=repr,
)
def test_plain_labels_come_back_from_their_names(label):
    back = label_of(name_of(label))
    assert back == label and type(back) is type(label)


def test_labels_survive_saving_as_data(command):
    point = collections.namedtuple("Point", "x y")
    chain = [point(0, 1), "3", 3, np.int64(4), Place(5), frozenset("ab"), "=1+1<b>", "end"]

    places = {label: place for place, label in enumerate(chain)}

    def outcomes(state, action):
        place = places[state] + action.value
        return [(1, chain[place], place == 7, place == 7)]

    model = qtab.Model.from_function(chain[0], Move, outcomes)
    assert list(map(repr, model.states)) == list(map(repr, chain))
    assert qtab.solve(model).act(Place(5)) is Move.GO
    model.save("world.json")
    qtab.train(model, steps=5000).save("agent.safetensors")
    copies = [
        qtab.solve(qtab.Model("world.json")),
        qtab.solve(pickle.loads(pickle.dumps(model))),
        pickle.loads(pickle.dumps(qtab.solve(model))),
        qtab.load("agent.safetensors"),
    ]
    for copy in copies:
        assert [copy.act(state) for state in chain[:-1]] == ["Move.GO"] * 7
        assert copy.to_pandas().state.tolist() == [*chain[:4], "Place(step=5)", *chain[5:]]
        assert qtab.evaluate(model, policy=copy).gap == 0
    assert b"Place" in pickle.dumps(model) and b"test_labels" not in pickle.dumps(model)
    assert command("show agent.safetensors --report page.html --csv q.csv")["state_names"][1:3] == [
        "'3'",
        "3",
    ]
    with open("page.html") as page, open("q.csv") as table:
        assert "=1+1&#60;b&#62;" in page.read() and "\n'=1+1<b>," in table.read()
    assert command("eval world.json --q q.csv")["gap"] == 0


def test_many_long_labels_survive_saving():
    model = qtab.Model.from_function(
        "0" * 99, [0], lambda s, _: [(1, f"{(int(s) + 1) % 20_000:099}", 0, False)]
    )
    qtab.train(model, steps=10).save("agent.safetensors")
    assert qtab.load("agent.safetensors").states == model.states


def test_labels_appear_in_text_traces_and_warnings(program):
    model = walker()
    model.save("walk.json")
    assert "(3, 0)  north" in repr(qtab.solve(model))
    with pytest.warns(qtab.QtabWarning, match=r"stays for ever in state \(3, 0\)"):
        qtab.evaluate(model, policy=lambda state: "east")
    with pytest.raises(qtab.InputError, match=r"state \(1, 0\): the policy comes to"):
        qtab.evaluate(model, policy={(0, 0): "east"})
    with pytest.raises(qtab.InputError, match=r"no state \(9, 9\)"):
        qtab.solve(model).act((9, 9))
    swept = qtab.sweep(model, runs=2, episodes=50, checkpoints=5, watch=((0, 0), "north"))
    numbered = qtab.sweep(
        qtab.Model.from_arrays(**model.to_arrays() | {"states": (), "actions": ()}),
        runs=2,
        episodes=50,
        checkpoints=5,
        watch=(0, 1),
    )
    assert swept.to_dict()["cells"] == numbered.to_dict()["cells"]
    trace = subprocess.check_output([program, "trace", "walk.json", "--episodes", "1"], text=True)
    assert "(3, 2)" in trace and "north" in trace


def test_a_policy_comes_in_any_form():
    model = walker()
    best = qtab.solve(model)
    rule = {state: "east" if state[0] < 3 else "north" for state in model.states}
    forms = [
        best,
        rule,
        rule.get,
        collections.defaultdict(lambda: "east", {(3, 0): "north", (3, 1): "north"}),
        pd.Series(list(rule.values()), index=pd.Index(list(rule), tupleize_cols=False)),
        list(rule.values()),
        best.policy,
        np.eye(2)[best.policy],
        best.to_pandas().sample(frac=1, random_state=0),
        lambda state: {rule[state]: 1.0},
    ]
    for policy in forms:
        assert qtab.evaluate(model, policy=policy).verdict == "optimal"
    other = qtab.Model.from_function((1, 1), ["north", "east"], walk)
    assert qtab.evaluate(other, policy=best).gap == 0
    assert qtab.evaluate(other, qtab.train(model, steps=50_000)).gap == 0
    table = pd.DataFrame(
        best.q, index=pd.Index(model.states, tupleize_cols=False), columns=model.actions
    )
    assert qtab.evaluate(model, table.iloc[::-1, ::-1]).gap == 0
    assert qtab.evaluate(model, dict(zip(model.states, best.q, strict=True))).gap == 0


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        (
            lambda s, a: [(1, s + 10, 1 / (s - 20), False)],
            "state 20, action buy: ZeroDivisionError",
        ),
        (
            lambda s, a: [(0.5, 10, 0, False), (0.4 if s else 0.5, 0, 0, False)],
            "state 10, action buy: probabilities sum to 0.9",
        ),
        (lambda s, a: [(0, s, 0, False)], "state 0, action buy: probabilities sum to 0"),
        (lambda s, a: [(1, [s], 0, False)], "state 0, action buy: .* not hashable"),
        (lambda s, a: (1, s, 0, False), "state 0, action buy: each outcome must be"),
        (lambda s, a: [(1, s, True, 5.0)], "state 0, action buy: terminated must be True or False"),
        (lambda s, a: [(1, (*(s or ()), a), 0, False)], "limit of 250000 bytes"),
        (lambda s, a: [(1, (s,), 0, False)], r"the latest states are \(\(\("),
        (lambda s, a: None, "state 0, action buy: the function gave None"),
        (lambda s, a: [(1, s, float("nan"), False)], "state 0, action buy: reward nan"),
        (
            lambda s, a: [(1, s + 10, 0, False)],
            "limit of 1000 states, and the latest states are 9980, 9990, 10000",
        ),
        (lambda s, a: iter(lambda: (0, s, 0, False), None), "limit of 50000 outcomes"),
    ],
)
def test_a_faulty_function_is_reported_with_its_state_and_action(outcomes, words):
    with pytest.raises(qtab.InputError, match=words):
        qtab.Model.from_function(0, ["buy"], outcomes, max_states=1000)


def test_a_list_of_numbers_is_refused_if_it_could_mean_two_policies(command):
    model = qtab.Model.from_function("x", [1, 0, 7], lambda s, a: [(1, s, a, False)])
    values = [
        qtab.evaluate(model, None, 0, policy=p).greedy.value
        for p in ([7], [2], {"x": 1}, np.array([1]))
    ]
    assert values == [7, 7, 1, 0]
    with pytest.raises(qtab.InputError, match="could be labels or action numbers"):
        qtab.evaluate(model, policy=[1])
    model.save("world.json")
    for text in ("[7]", "7", "[2]", "2", "state,action\nx,7"):
        with open("policy", "w") as file:
            file.write(text)
        assert command("eval world.json --policy policy")["gap"] == 0


def test_arrays_lose_nothing():
    for model in (qtab.Model("MaximizationBias"), qtab.Model("FrozenLake-v1"), walker()):
        copy = qtab.Model.from_arrays(**model.to_arrays())
        one, other = (qtab.train(m, steps=3000) for m in (model, copy))
        assert np.array_equal(one.q, other.q) and one.greedy == other.greedy
        assert copy.states == model.states and copy.max_steps == model.max_steps


def test_gymnasiums_dict_is_a_model():
    env = gymnasium.make("FrozenLake-v1").unwrapped
    model = qtab.Model(env.P)
    assert (model.states, model.actions) == (list(range(16)), list(range(4)))
    assert np.array_equal(qtab.solve(model).q, qtab.solve("FrozenLake-v1").q)
    named = qtab.Model(
        {"a": {"x": [(1, "b", 2, False)]}, "b": {"y": [(1, "c", 3, False)]}}, start="b"
    )
    assert qtab.solve(named).optimal.value == 3 and named.states == ["a", "b", "c"]


def test_a_world_with_numbers_and_names_answers_as_it_is_asked():
    best = qtab.solve("MaximizationBias")
    assert (best.act(0), best.act("A")) == (1, "right")
    assert qtab.solve("FrozenLake-v1").act(0) == 0


def test_rewards_come_as_planning_libraries_keep_them():
    moves = np.array([np.eye(2), np.eye(2)[::-1]])
    rewards = np.array([[1, 5], [2, -np.inf]])
    model = qtab.Model.from_arrays(moves, rewards)
    assert model.allowed.tolist() == [[True, True], [True, False]]
    toolbox = qtab.Model.from_arrays(tuple(moves), tuple(rewards.T))
    assert np.array_equal(qtab.solve(toolbox).q, qtab.solve(model).q)


class Noughts(gymnasium.Env):
    """Noughts and crosses against random moves, with far too large a space for a table."""

    observation_space = gymnasium.spaces.Box(-9, 9, (9,), np.int8)
    action_space = gymnasium.spaces.Discrete(9)
    LINES = np.array(
        [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.board = np.zeros(9, np.int8)
        return self.board, {"action_mask": self.board == 0}

    def step(self, action):
        for player in (1, -1):
            self.board[action] = player
            won = (self.board[self.LINES].sum(axis=1) == 3 * player).any()
            free = np.flatnonzero(self.board == 0)
            if won or not free.size:
                return self.board, player * won, True, False, {}
            action = free[self.np_random.integers(free.size)]
        return self.board, 0, False, False, {"action_mask": self.board == 0}


def squares(board):
    return tuple(board.tolist())


def test_a_keyed_table_holds_only_what_was_seen(command):
    with pytest.raises(qtab.InputError, match="with key="):
        qtab.train(Noughts())
    run = qtab.train(Noughts(), key=squares, action_mask=True, steps=60_000, q_init=0, alpha=0.3)
    assert run.q.shape == (len(run.states), 9) and 500 < len(run.states) < 3400
    assert run.rollouts.return_.mean > 0.9
    unseen = np.full(9, 7, np.int8)
    assert run.act(unseen, mask=[0, 0, 1, 1, 0, 0, 0, 0, 0]) == 2
    run.save("agent.safetensors")
    assert command("show agent.safetensors")["state_names"][0] == str((0,) * 9)

    empty, loaded = np.zeros(9, np.int8), qtab.load("agent.safetensors")
    assert (
        loaded.act(squares(empty))
        == run.act(empty)
        == pickle.loads(pickle.dumps(run)).act(squares(empty))
    )
    with pytest.raises(qtab.InputError, match="key function was not saved"):
        loaded.act(unseen)
    with pytest.raises(qtab.InputError, match="give it again"):
        qtab.resume(loaded, Noughts())
    further = qtab.resume(loaded, Noughts(), key=squares, steps=5000)
    assert further.states[: len(run.states)] == run.states and len(set(further.states)) == len(
        further.q
    )
    assert np.array_equal(further.q, qtab.resume(run, Noughts(), steps=5000).q)
    assert (
        qtab.evaluate(
            Noughts(), qtab.load("agent.safetensors", key=squares), eval_episodes=200
        ).greedy.return_
        > 0.85
    )


@pytest.mark.parametrize(
    "algorithm",
    ["q-learning", "double-q", "sarsa-lambda", "dyna-q", "prioritized-sweeping", "monte-carlo"],
)
def test_a_key_changes_only_the_order_of_the_rows(algorithm):
    settings = {
        "algorithm": algorithm,
        "steps": 3000,
        "q_init": 0.5,
        "alpha": 0.2,
        "eval_episodes": 0,
    }
    plain = qtab.train(gymnasium.make("FrozenLake-v1"), step=True, **settings)
    keyed = qtab.train(gymnasium.make("FrozenLake-v1"), key=Place, **settings)
    assert np.array_equal(keyed.q, plain.q[[place.step for place in keyed.states]])
    again = qtab.resume(
        pickle.loads(pickle.dumps(keyed)), gymnasium.make("FrozenLake-v1"), key=Place, steps=500
    )
    assert len(again.q) <= 16


def test_a_keyed_run_learns_with_the_defaults_and_sweeps():
    def lake():
        return gymnasium.make("FrozenLake8x8-v1", is_slippery=False)

    def square(state):
        return divmod(int(state), 8)

    run = qtab.train(lake(), key=square, steps=120_000)
    assert run.rollouts.return_.mean == 1 and run.rollouts.length.mean == 14
    swept = qtab.sweep(lake, key=square, steps=120_000, runs=1)
    assert swept.best.training.mean_return.mean == run.training.mean_return
