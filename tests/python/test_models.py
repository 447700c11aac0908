import pickle

import numpy as np
import pandas
import pytest
import qtab
import scipy.sparse

WAIT = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]]
CUT = [[1, 0, 0]] * 3
FOREST = np.array([WAIT, CUT])
REWARDS = np.array([[0, 0], [0, 1], [4, 2]])
BY_MOVE = np.repeat(REWARDS.T[:, :, None], 3, axis=2)


@pytest.mark.parametrize(
    ("transitions", "rewards"),
    [
        (FOREST, BY_MOVE),
        ([WAIT, CUT], REWARDS.tolist()),
        (FOREST, REWARDS.view(np.matrix)),
        (FOREST, pandas.DataFrame(REWARDS, columns=["wait", "cut"])),
        ([scipy.sparse.csc_matrix(m) for m in FOREST], scipy.sparse.csr_array(REWARDS)),
        (
            [scipy.sparse.coo_array(m) for m in FOREST],
            [scipy.sparse.csr_matrix(m) for m in BY_MOVE],
        ),
    ],
)
def test_every_layout_gives_the_same_model(transitions, rewards):
    model = qtab.Model.from_arrays(transitions, rewards)
    np.testing.assert_allclose(qtab.solve(model, gamma=0.9).q.max(axis=1), [26.244, 29.484, 33.484])
    dense = qtab.Model.from_arrays(FOREST, REWARDS)
    assert np.array_equal(qtab.train(model, steps=1000).q, qtab.train(dense, steps=1000).q)


def test_an_untidy_sparse_matrix_is_read_and_left_as_it_was():
    data, columns = [0.25, 0, 0.5, 0.25, 1, 0], [1, 2, 0, 1, 0, 1]
    matrix = scipy.sparse.csr_matrix((data, columns, [0, 4, 5, 6]), shape=(3, 3))
    model = qtab.Model.from_arrays([matrix], [1, 2, 0])
    assert model.outcomes(0, 0) == [(0.5, 0, 1, False), (0.5, 1, 1, False)]
    assert model.allowed.ravel().tolist() == [True, True, False]
    assert (matrix.data.tolist(), matrix.indices.tolist()) == (data, columns)


def test_a_large_sparse_model_is_never_made_dense():
    states = 200_000
    forward = scipy.sparse.eye(states, k=1, format="csr")
    rewards = np.arange(states) < states - 1
    model = qtab.Model.from_arrays([forward], rewards, start=states - 4, goals=[states - 1])
    judged = qtab.evaluate(model, np.zeros((states, 1)), gamma=1, max_steps=5)
    assert judged.greedy == qtab.Score(3, 3, 1)
    assert not model.allowed[-1, 0]


@pytest.mark.parametrize(
    ("transitions", "rewards", "keywords", "message"),
    [
        (FOREST.transpose(1, 0, 2), REWARDS, {}, r"layout is \[action\]"),
        (WAIT, REWARDS, {}, "matrix for each action"),
        (FOREST * 0.5, REWARDS, {}, "state 0, action 0: probabilities sum to 0.5"),
        (-FOREST, REWARDS, {}, "probability -0.1"),
        (FOREST, REWARDS.T, {}, "rewards has shape"),
        (FOREST, [0, np.nan, 0], {}, "reward nan"),
        (FOREST, REWARDS, {"start": 3}, "start must be from 0 to 2"),
        (FOREST, REWARDS, {"start": [1, 0]}, "2 start probabilities"),
        (FOREST, REWARDS, {"terminal": [-1]}, "terminal must be"),
        (FOREST, [1, 0, 0], {"terminal": [0, 0, 0, 1]}, "each state once, or have 3 flags"),
        ([np.eye(2)], [0, 0], {"goals": [0, 1]}, "states or flags"),
        (FOREST, [0, 0, 1], {"goals": [2]}, "state 2 would never be paid"),
        (FOREST, REWARDS, {"terminal": [2]}, "state 2 would never be paid"),
    ],
)
def test_bad_arrays_are_refused(transitions, rewards, keywords, message):
    with pytest.raises(qtab.InputError, match=message):
        qtab.Model.from_arrays(transitions, rewards, **keywords)


LOG = {
    "state": [0, 1, 0, 0, 1, 1],
    "action": [0, 1, 0, 0, 1, 1],
    "reward": [1, 5, 0, 3, 5, 5],
    "next_state": [1, 2, 2, 1, 2, 2],
    "terminated": [0, 1, 1, 0, 1, 1],
}


def test_a_log_gives_shares_and_mean_rewards():
    frame = pandas.DataFrame(LOG)
    for model in (
        qtab.Model.from_transitions(frame),
        qtab.Model.from_transitions(frame.to_records()),
        qtab.Model.from_transitions(**LOG),
    ):
        assert model.outcomes(0, 0) == [(2 / 3, 1, 2, False), (1 / 3, 2, 0, True)]
        assert model.allowed.tolist() == [[True, False], [False, True], [False, False]]
        assert model.start.tolist() == [0.75, 0.25, 0]
    cut = qtab.Model.from_transitions({**LOG, "truncated": [1, 0, 0, 0, 0, 0]}, n_actions=4)
    assert (cut.start.tolist(), cut.n_actions) == ([0.6, 0.4, 0], 4)


def test_a_log_that_stops_short_says_so():
    with pytest.warns(qtab.QtabWarning, match="never acts"):
        model = qtab.Model.from_transitions({**LOG, "terminated": [0] * 6}, start=0)
    assert model.outcomes(1, 1) == [(1, 2, 5, True)]


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ({"state": [0]}, "no column 'action'"),
        ({**LOG, "reward": [1]}, "reward has shape"),
        ({**LOG, "state": [0, 1, 0, None, 1, 1]}, "row 3: it has no state"),
        ({**LOG, "reward": [float("nan")] * 6}, "row 0: reward nan"),
        ({**LOG, "terminated": ["no"] * 6}, "terminated must hold"),
        ({name: [] for name in LOG}, "no steps"),
    ],
)
def test_bad_logs_are_refused(log, message):
    with pytest.raises(qtab.InputError, match=message):
        qtab.Model.from_transitions(log)


def test_models_pickle_and_save(command):
    model = qtab.Model.from_arrays(FOREST, REWARDS, max_steps=20)
    model.save("forest.json")
    expected = qtab.train(model, steps=1000).q.tolist()
    assert qtab.train(pickle.loads(pickle.dumps(model)), steps=1000).q.tolist() == expected
    assert command("train forest.json --steps 1000")["q"] == expected


@pytest.mark.parametrize("terminal", [2, [2], {2}, [0, 0, 1], [False, False, True]])
def test_terminal_states_come_listed_or_as_flags(terminal):
    model = qtab.Model.from_arrays(FOREST, BY_MOVE, terminal=terminal)
    ends = [outcome[3] for state in (0, 1) for outcome in model.outcomes(state, 0)]
    assert ends == [False, False, False, True]


@pytest.mark.parametrize("keyword", ["truncted", "n_state"])
def test_a_log_takes_no_unknown_keyword(keyword):
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        qtab.Model.from_transitions(**LOG, **{keyword: 3})
