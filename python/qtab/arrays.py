"""Users' arrays as the columns that the engine builds a model from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import InputError
from .figures import Floats
from .settings import count_of

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]
States = ArrayLike | Set[int]

OUTCOME_COLUMNS = (
    "state",
    "action",
    "next_state",
    "probability",
    "reward",
    "terminated",
    "goal",
    "reward_noise",
)


def whole_numbers(name: str, values: ArrayLike) -> Numbers:
    array = np.asarray(values)
    whole = array.dtype.kind in "iu"
    if not whole and array.dtype.kind in "fO":
        array = array.astype(np.float64)
        whole = bool(np.all((np.abs(array) <= 2**53) & (array == np.floor(array))))
    if not whole:
        raise InputError(f"{name} must hold whole numbers")
    return array.astype(np.int64)


def flags(name: str, values: ArrayLike) -> Flags:
    array = np.asarray(values)
    if array.dtype.kind != "b" and not np.all((array == 0) | (array == 1)):
        raise InputError(f"{name} must hold True and False, or 1 and 0")
    return np.ascontiguousarray(array, dtype=np.bool_)


def moves(**columns: NDArray[Any]) -> _core.Moves:
    """In the order of `OUTCOME_COLUMNS`."""
    rows = next(iter(columns.values())).size
    for name, column in columns.items():
        if column.shape != (rows,):
            raise InputError(f"{name} has shape {column.shape}, but there are {rows} rows")
    return _core.Moves(*map(np.ascontiguousarray, columns.values()))


def state_flags(name: str, listed: States, states: int) -> Flags:
    """From a list or a set of states, or from a flag for each."""
    given = np.asarray(list(listed) if isinstance(listed, Set) else listed)
    repeats = np.unique(given).size < given.size
    if not isinstance(listed, Set) and given.shape == (states,) and np.isin(given, (0, 1)).all():
        if repeats or given.dtype.kind == "b":
            return flags(name, given)
        if states == 2:
            raise InputError(
                f"{name}={given.tolist()} could be states or flags; give a set, or True and False"
            )
    if repeats:
        raise InputError(f"{name} must list each state once, or have {states} flags, one a state")
    numbers = whole_numbers(name, given)
    if np.any((numbers < 0) | (numbers >= states)):
        raise InputError(f"{name} must be from 0 to {states - 1}")
    marked = np.zeros(states, dtype=np.bool_)
    marked[numbers] = True
    return marked


def frame(
    states: int, actions: int, start: ArrayLike | None, max_steps: int | None, names_goals: bool
) -> _core.Frame:
    _core.check_size(states, actions)
    if start is None:
        shares = np.zeros(0)
    elif np.ndim(start) == 0:
        shares = state_flags("start", start, states).astype(np.float64)
    else:
        shares = np.array(start, dtype=np.float64).ravel()
    limit = None if max_steps is None else count_of("max_steps", max_steps)
    return _core.Frame(states, actions, shares, limit, names_goals)


def _is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocoo")


def _dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if _is_sparse(values) else values, dtype=np.float64)


def _has_matrices(values: Any) -> bool:
    """Whether it has a matrix for each action."""
    if getattr(values, "ndim", None) == 2 or not hasattr(values, "__len__") or len(values) == 0:
        return False
    return _is_sparse(values[0]) or np.ndim(values[0]) == 2


def _square_matrices(name: str, values: Sequence[Any], states: int) -> list[Any]:
    matrices = [m.tocsr() if _is_sparse(m) else np.asarray(m, dtype=np.float64) for m in values]
    for action, matrix in enumerate(matrices):
        if matrix.shape != (states, states):
            raise InputError(
                f"{name}[{action}] has shape {matrix.shape}, not ({states}, {states}); "
                "the layout is [action][state][next state]"
            )
    return matrices


def _sparse_rows(chances: Any, payoffs: Any) -> tuple[Numbers, Numbers, Floats, Floats]:
    """Where each row's entries start, and their columns, probabilities and rewards."""
    if _is_sparse(chances):
        # One order and no repeats, so that sparse and dense arrays give the same runs.
        is_tidy = chances.has_canonical_format and chances.data.all()
        tidy = chances.astype(np.float64, copy=not is_tidy)
        if not is_tidy:
            tidy.sum_duplicates()
            tidy.eliminate_zeros()
        counts, columns, probabilities = np.diff(tidy.indptr), tidy.indices, tidy.data
    else:
        counts, columns = np.count_nonzero(chances, axis=1), chances.nonzero()[1]
        probabilities = chances[chances != 0]
    if payoffs.ndim == 1:
        rewards = np.repeat(payoffs, counts)
    elif len(columns) > 0:
        rows = np.repeat(np.arange(len(counts)), counts)
        rewards = np.asarray(payoffs[rows, columns], dtype=np.float64).ravel()
    else:
        rewards = np.zeros(0)
    starts = np.append(0, np.cumsum(counts, dtype=np.int64))
    return starts, columns.astype(np.int64), probabilities, rewards


def _is_by_action(rewards: Any, states: int, actions: int, in_tuples: bool) -> bool:
    """Whether they are like pymdptoolbox's `mdp.R`: a tuple with a vector for each action."""
    if not isinstance(rewards, tuple | list) or len(rewards) != actions:
        return False
    vectors = all(
        isinstance(row, np.ndarray) and row.shape in ((states,), (1, states)) for row in rewards
    )
    return vectors and (states != actions or (in_tuples and isinstance(rewards, tuple)))


def _rewards_by_action(rewards: Any, states: int, actions: int) -> list[Any]:
    """For each action a matrix, or a reward for each state."""
    if _has_matrices(rewards):
        if len(rewards) != actions:
            raise InputError(
                f"rewards has {len(rewards)} matrices, but there are {actions} actions"
            )
        return _square_matrices("rewards", rewards, states)
    table = _dense(rewards)
    if table.shape not in ((states,), (states, actions)):
        raise InputError(
            f"rewards has shape {table.shape}, not ({states},), ({states}, {actions}) "
            f"or ({actions}, {states}, {states})"
        )
    return list(np.broadcast_to(table.reshape(states, -1), (states, actions)).T)


def _check_paid(rewards: Floats, world: _core.World, ends: Flags) -> None:
    """Rewards by state, or by state and action, are paid on acting, which an end never allows."""
    idle = ends & (world.starts() == 0)
    if rewards.ndim == 1:
        idle |= ~world.allowed().any(axis=1)
    unpaid = np.flatnonzero(
        idle & np.nan_to_num(rewards, neginf=0).reshape(len(idle), -1).any(axis=1)
    )
    if unpaid.size:
        raise InputError(
            f"the reward of state {unpaid[0]} would never be paid: it is for acting there, and no "
            "episode does. Make it 0, or pay it on entering: give rewards as "
            f"[action][state][next state], with rewards[:, :, {unpaid[0]}] set"
        )


def world_from_matrices(
    transitions: Any,
    rewards: Any,
    start: ArrayLike | None,
    terminal: States,
    goals: States | None,
    max_steps: int | None,
) -> _core.World:
    if not _has_matrices(transitions):
        raise InputError("transitions must have a (states, states) matrix for each action")
    states, actions = np.shape(transitions[0])[0], len(transitions)
    chances = _square_matrices("transitions", transitions, states)
    if _is_by_action(rewards, states, actions, isinstance(transitions, tuple)):
        rewards = np.column_stack([np.ravel(row) for row in rewards])
    payoffs = _rewards_by_action(rewards, states, actions)
    matrices = [_sparse_rows(*both) for both in zip(chances, payoffs, strict=True)]
    is_goal = state_flags("goals", [] if goals is None else goals, states)
    ends = state_flags("terminal", terminal, states) | is_goal
    outline = frame(states, actions, start, max_steps, goals is not None)
    world = _core.world_from_matrices(outline, matrices, ends, is_goal)
    if not _has_matrices(rewards):
        _check_paid(_dense(rewards), world, ends)
    return world


def world_from_outcomes(
    columns: Mapping[str, Any], start: ArrayLike | None, max_steps: int | None
) -> _core.World:
    """The reverse of `Model.to_arrays`."""
    for name in OUTCOME_COLUMNS[:5]:
        if name not in columns:
            raise TypeError(f"from_arrays() needs transitions and rewards, or the column {name!r}")
    blank = np.zeros(np.size(columns["state"]))
    kinds: dict[str, Any] = dict.fromkeys(OUTCOME_COLUMNS[:3], whole_numbers) | {
        "terminated": flags,
        "goal": flags,
    }
    typed = {
        name: kinds.get(name, lambda _, column: _dense(column))(name, columns.get(name, blank))
        for name in OUTCOME_COLUMNS
    }
    states = len(columns.get("states", ())) or 1 + max(
        typed[n].max(initial=0) for n in ("state", "next_state")
    )
    actions = len(columns.get("actions", ())) or 1 + typed["action"].max(initial=0)
    outline = frame(int(states), int(actions), start, max_steps, False)
    return _core.world_from_moves("arrays", outline, moves(**typed))
