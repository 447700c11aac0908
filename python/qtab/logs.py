"""Users' logs as the columns that the engine estimates a model from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, arrays
from ._core import InputError
from .arrays import Flags, Numbers
from .labels import Labels
from .settings import count_of


def _columns(log: Any) -> dict[str, Any]:
    """Under their own names, whichever of the usual ones they have."""
    if isinstance(log, list) and log and isinstance(log[0], Mapping):
        log = {name: [row[name] for row in log] for name in log[0]}
    if not hasattr(log, "keys") and not hasattr(log, "columns") and not hasattr(log, "dtype"):
        raise InputError(
            "a log is a DataFrame, a dict of columns or a list of dicts; Model(path) opens a file"
        )
    names = list(
        getattr(getattr(log, "dtype", None), "names", None) or getattr(log, "columns", log)
    )
    places = _core.step_columns([str(name) for name in names])
    columns = {name: log[names[place]] for name, place in places.items() if name != "probability"}
    for name, column in columns.items():
        if not hasattr(column, "__len__") or len(column) != len(columns["state"]):
            raise InputError(
                f"{name} has shape {np.shape(column)}, but state has {np.shape(columns['state'])}"
            )
    return columns


def _as_numbers(column: Any) -> Any:
    """A flat array if it holds just numbers, else None."""
    if isinstance(column, list | tuple) and column and not np.isscalar(column[0]):
        return None
    try:
        array = np.asarray(column)
    except ValueError:
        return None
    return array if array.ndim == 1 and array.dtype.kind in "iuf" else None


def _as_labels(column: Any) -> list[Any]:
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    return [tuple(value) if isinstance(value, list | np.ndarray) else value for value in values]


def _is_missing(value: object) -> bool:
    return (
        value is None
        or (isinstance(value, float) and np.isnan(value))
        or type(value).__name__ == "NAType"
    )


def _numbered(
    columns: Mapping[str, Any], count: int | None
) -> tuple[list[Numbers], list[Any], int]:
    """Whole numbers stand for themselves. Otherwise it also gives the labels, as they came."""
    found = [_as_numbers(column) for column in columns.values()]
    if all(array is not None and np.all(array == np.floor(array)) for array in found):
        low, high = min(a.min(initial=0) for a in found), max(a.max(initial=0) for a in found)
        if count is not None or (low >= 0 and high < _core.max_states):
            numbers = [
                arrays.whole_numbers(name, a) for name, a in zip(columns, found, strict=True)
            ]
            return numbers, [], int(high) + 1 if count is None else count
    labels: list[Any] = []
    numbers = [_core.number_labels(_as_labels(column), labels) for column in columns.values()]
    for number, label in enumerate(labels):
        for name, column in zip(columns, numbers, strict=True) if _is_missing(label) else ():
            if (rows := np.flatnonzero(column == number)).size:
                raise InputError(f"row {rows[0]}: it has no {name}")
    if count is not None:
        raise InputError(f"{next(iter(columns))} must hold whole numbers, if their count is given")
    return numbers, labels, len(labels)


def _with_endings(state: Any, successor: Any, terminated: Flags) -> Any:
    """A step that terminates may leave out where it led, or have -1 there."""
    if (numbers := _as_numbers(successor)) is not None:
        here = _as_numbers(state)
        unused = -1 if here is not None and here.min(initial=0) >= 0 else np.nan
        nowhere = terminated & (np.isnan(numbers) | (numbers == unused))
        if not nowhere.any():
            return successor
        if here is not None:
            return np.where(nowhere, here, numbers)
    successors, states = _as_labels(successor), None
    for row in np.flatnonzero(terminated).tolist():
        if _is_missing(successors[row]):
            states = states or _as_labels(state)
            successors[row] = states[row]
    return successors


def _start_shares(start: Any, labels: list[Any], count: int) -> Any:
    if start is None or not (labels or isinstance(start, Mapping)):
        return start
    states = Labels("state", labels or list(range(count)))
    shares = np.zeros(count)
    for state, share in start.items() if isinstance(start, Mapping) else [(start, 1)]:
        shares[states.number_of(state)] = share
    return shares


def world_from_log(
    log: Any, states: int | None, actions: int | None, start: Any, max_steps: int | None
) -> tuple[_core.World, list[Any], list[Any], int]:
    """The world, its labels, and how many states the log enters but never acts in."""
    columns = _columns(log)
    unflagged = np.zeros(len(columns["state"]), dtype=np.bool_)
    terminated, truncated = (
        arrays.flags(name, columns.get(name, unflagged)) for name in ("terminated", "truncated")
    )
    successors = _with_endings(columns["state"], columns["next_state"], terminated)
    (state, successor), state_labels, states = _numbered(
        {"state": columns["state"], "next_state": successors},
        None if states is None else count_of("n_states", states),
    )
    (action,), action_labels, actions = _numbered(
        {"action": columns["action"]}, None if actions is None else count_of("n_actions", actions)
    )
    try:
        reward = np.ascontiguousarray(columns["reward"], dtype=np.float64).reshape(len(state))
    except (ValueError, TypeError) as error:
        raise InputError(f"reward must hold a number for each row: {error}") from None
    episode = _core.number_labels(_as_labels(columns.get("episode", [])), [])
    frame = arrays.frame(
        states, actions, _start_shares(start, state_labels, states), max_steps, False
    )
    world, dead_ends = _core.world_from_log(
        frame, state, action, successor, reward, terminated.ravel(), truncated.ravel(), episode
    )
    world.label(state_labels, action_labels)
    return world, state_labels, action_labels, dead_ends if "terminated" in columns else 0
