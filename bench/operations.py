"""Operations problems, and what a careful SciPy user would write for each objective."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import scipy.stats

Problem = tuple[list[Any], Any]
GAMMA = 0.99


def _matrix(successors: Any, chances: Any) -> Any:
    successors = np.asarray(successors)
    count = successors.shape[1]
    weights = np.broadcast_to(np.reshape(chances, (len(successors), -1)), successors.shape)
    places = np.broadcast_to(np.arange(count), successors.shape).ravel(), successors.ravel()
    return scipy.sparse.csr_matrix((weights.ravel(), places), (count, count))


def tandem(room: int = 180) -> Problem:
    """Two queues in a row, each with a server that can be hurried at a cost."""
    first, second = np.indices((room + 1,) * 2).reshape(2, -1)
    here, row = np.arange(len(first)), room + 1
    passed_on = here - (row - (second < room)) * (first > 0)
    successors = [here + row * (first < room), passed_on, here - (second > 0), here]
    rates = [(0.1, 0.1), (0.35, 0.1), (0.1, 0.35), (0.35, 0.35)]
    moves = [_matrix(successors, [0.25, one, two, 0.75 - one - two]) for one, two in rates]
    return moves, -(first + 2 * second)[:, None] - np.array([0, 8, 8, 20])


def machines(count: int = 6, grades: int = 6) -> Problem:
    """Machines wear, and one may be repaired at each step."""
    wear = np.indices((grades,) * count).reshape(count, -1)
    strides = grades ** np.arange(count)[::-1]
    chances = 0.04 + 0.02 * np.arange(count)
    moves = []
    for repaired in range(count + 1):
        left = wear * (np.arange(count) != repaired)[:, None]
        worn = strides @ left + strides[:, None] * (left < grades - 1)
        moves.append(_matrix([*worn, strides @ left], [*chances, 1 - chances.sum()]))
    return moves, (30 - (wear**2).sum(axis=0) / 2)[:, None] - np.append(9 + np.arange(count), 0)


def dam(capacity: int = 3000) -> Problem:
    """Water is released through the twelve months, at prices that follow them."""
    level, month = np.indices((capacity + 1, 12)).reshape(2, -1)
    inflow, releases = np.arange(0, 60, 6)[:, None] + month % 4, np.arange(0, 60, 5)
    chances = scipy.stats.binom.pmf(np.arange(10), 9, 0.4)
    levels = (np.minimum(np.maximum(level - release, 0) + inflow, capacity) for release in releases)
    moves = [_matrix(12 * after + (month + 1) % 12, chances) for after in levels]
    return moves, np.sqrt(np.minimum(level[:, None], releases)) * (2 + np.sin(month))[:, None]


def fishery(most: int = 20_000) -> Problem:
    """A stock grows by the logistic law, in good and bad years, and a share is caught."""
    stock, shares = np.arange(most + 1), np.linspace(0, 0.35, 8)
    years = np.linspace(0.85, 1.15, 7)[:, None]
    moves = []
    for share in shares:
        left = stock * (1 - share)
        grown = years * (left + 0.3 * left * (1 - left / most)) + 5
        moves.append(
            _matrix(np.minimum(grown, most).astype(int), scipy.stats.binom.pmf(range(7), 6, 0.5))
        )
    return moves, np.outer(stock, shares) / 100 - 40 * shares


def admission(lines: int = 34) -> Problem:
    """Calls of three kinds ask for a line, and each kind may be turned away."""
    busy = np.indices((lines + 1,) * 3).reshape(3, -1)
    strides, arrive, prices = (
        (lines + 1) ** np.arange(3)[::-1],
        np.array([0.2, 0.15, 0.1]),
        [1, 2, 5],
    )
    here, ends = strides @ busy, busy * np.array([[0.006], [0.005], [0.004]])
    moves, rewards = [], []
    for welcome in np.indices((2,) * 3).reshape(3, -1).T:
        taken = welcome[:, None] * (busy < lines)
        successors = [
            *(here + strides[:, None] * taken),
            *(here - strides[:, None] * (busy > 0)),
            here,
        ]
        chances = [
            *np.outer(arrive, np.ones(len(here))),
            *ends,
            1 - arrive.sum() - ends.sum(axis=0),
        ]
        moves.append(_matrix(successors, chances))
        rewards.append((arrive * prices) @ taken - np.maximum(busy.sum(axis=0) - 40, 0) / 10)
    return moves, np.transpose(rewards)


def garnet(states: int = 30_000) -> Problem:
    """Random moves and rewards, where every state is a few steps from every other."""
    random = np.random.default_rng(0)
    moves = [
        _matrix(random.integers(states, size=(8, states)), random.dirichlet(np.ones(8), states).T)
        for _ in range(6)
    ]
    return moves, random.normal(size=(states, 6))


PROBLEMS: Sequence[Callable[[], Problem]] = (tandem, machines, dam, fishery, admission, garnet)


def _iterate(problem: Problem, gamma: float) -> tuple[Any, Any]:
    """Policy iteration with rough evaluations. At a gamma of 1 they are damped, ever less."""
    moves, rewards = problem
    stacked, paid, count = scipy.sparse.vstack(moves).tocsr(), rewards.T.copy(), len(rewards)
    values, damping = np.zeros(count), 0.01 * (gamma == 1)
    while True:
        q = paid + gamma * (stacked @ values).reshape(paid.shape)
        residual = q.max(axis=0) - values
        scale = abs(residual.mean()) if gamma == 1 else (1 - gamma) * np.abs(values).max()
        if np.ptp(residual) < 1e-9 * scale:
            return values, residual.mean()
        chain = stacked[q.argmax(axis=0) * count + np.arange(count)]
        system = (scipy.sparse.eye(count) - (gamma - damping) * chain).tocsr()
        if gamma == 1:
            system, residual, damping = _less_mean(system), residual - residual.mean(), damping / 2
        values = values + scipy.sparse.linalg.bicgstab(system, residual, rtol=1e-2, maxiter=500)[0]


def _less_mean(system: Any) -> Any:
    return scipy.sparse.linalg.LinearOperator(system.shape, lambda x: system @ x + x.mean())


def optimal_values(problem: Problem) -> Any:
    values, level = _iterate(problem, GAMMA)
    return values + level / (1 - GAMMA)


def optimal_gain(problem: Problem) -> float:
    """The gain alone: it does not centre the bias, which qtab does."""
    return float(_iterate(problem, 1)[1])


def policy_values(problem: Problem, policy: Any) -> Any:
    moves, rewards = problem
    here = np.arange(len(policy))
    chain = scipy.sparse.vstack(moves).tocsr()[policy * len(policy) + here]
    system = (scipy.sparse.eye(len(policy)) - GAMMA * chain).tocsr()
    values, failed = scipy.sparse.linalg.bicgstab(system, rewards[here, policy], rtol=1e-11)
    return scipy.sparse.linalg.spsolve(system.tocsc(), rewards[here, policy]) if failed else values
