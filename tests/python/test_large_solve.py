"""Large worlds that never end, against policy iteration with direct solves."""

import pickle

import numpy as np
import pytest
import qtab
import scipy.sparse
import scipy.sparse.linalg

STATES = 600


def moves_of(kind, random):
    here = np.arange(STATES)
    count = 1 if kind == "mostly certain" else 4
    successors = {
        "random": lambda: random.integers(STATES, size=(count, STATES)),
        "queue": lambda: np.clip(here + random.integers(-3, 4, size=(count, 1)), 0, STATES - 1),
        "ring": lambda: (here + random.integers(1, 3, size=(count, STATES))) % STATES,
        "islands": lambda: here // 50 * 50 + random.integers(50, size=(count, STATES)),
        "mostly certain": lambda: np.array(
            [(here + 1) % STATES, (here + 1 + (here == 7)) % STATES]
        ),
    }[kind]()
    chances = random.dirichlet(np.ones(len(successors)), STATES).T
    places = np.tile(here, len(successors)), successors.ravel()
    return scipy.sparse.csr_matrix((chances.ravel(), places), (STATES, STATES))


def exact_values(moves, rewards, gamma):
    stacked, here = scipy.sparse.vstack(moves).tocsr(), np.arange(STATES)
    policy = np.zeros(STATES, dtype=int)
    while True:
        system = scipy.sparse.eye(STATES) - gamma * stacked[policy * STATES + here]
        values = scipy.sparse.linalg.spsolve(system.tocsc(), rewards[here, policy])
        q = rewards + gamma * (stacked @ values).reshape(-1, STATES).T
        better = q.max(axis=1) > q[here, policy] + 1e-13 * np.abs(values).max()
        if not better.any():
            return values
        policy = np.where(better, q.argmax(axis=1), policy)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.999])
@pytest.mark.parametrize("kind", ["random", "queue", "ring", "islands", "mostly certain"])
def test_values_agree_with_direct_solves(kind, gamma):
    random = np.random.default_rng(len(kind))
    moves = [moves_of(kind, random) for _ in range(3)]
    lone = np.zeros((STATES, 3))
    lone[-1] = 1
    for rewards in (
        random.normal(size=(STATES, 3)),
        -1e6 * random.random((STATES, 3)),
        lone,
        0 * lone,
    ):
        values = qtab.solve(qtab.Model.from_arrays(moves, rewards), gamma, max_steps=1).values
        truth = exact_values(moves, rewards, gamma)
        assert np.abs(values - truth).max() <= 1e-9 * np.abs(truth).max()


def test_tiny_values_keep_their_digits():
    ahead = scipy.sparse.eye(STATES, k=1).tolil()
    ahead[-1, -1] = 1
    rewards = (np.arange(STATES) == STATES - 1) + 1e-80 * np.arange(STATES)
    model = qtab.Model.from_arrays([(ahead + scipy.sparse.eye(STATES)) / 2], rewards)
    truth = 10 * (0.45 / 0.55) ** np.arange(STATES)[::-1]
    np.testing.assert_allclose(qtab.solve(model, 0.9).values, truth, rtol=1e-5)


def test_a_large_solution_has_its_figures_when_they_are_read(command):
    with open("lake.txt", "w") as file:
        file.write("\n".join(["S" + "F" * 59, *["F" * 60] * 58, "F" * 59 + "G"]))
    solution = qtab.solve("lake.txt", max_steps=100)
    with pytest.warns(qtab.QtabWarning, match="118 steps away"):
        copy = pickle.loads(pickle.dumps(solution))
    expected = command("solve lake.txt --max-steps 100")
    assert copy.optimal.value == expected["optimal"]["value"] and copy.greedy.success == 0
    assert copy.policy.tolist() == expected["policy"] and repr(copy) == repr(solution)
