"""Users' policies and tables, in whatever form, as arrays in a model's own order."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ._core import InputError
from .arrays import Flags
from .figures import Floats, Policy
from .labels import Labels
from .terms import Terms


def _is_row(choice: object) -> bool:
    return isinstance(choice, Mapping | list | np.ndarray) and getattr(choice, "ndim", 1) > 0


def _row(terms: Terms, choice: Any) -> Floats:
    """A number for each action, from a list of them or a dict by action."""
    if not isinstance(choice, Mapping):
        row = np.asarray(choice, dtype=np.float64)
        if row.shape != (terms.actions.size,):
            raise InputError(f"a row needs a number for each of {terms.actions.size} actions")
        return row
    row = np.zeros(terms.actions.size)
    for action, number in choice.items():
        row[terms.column_of(action)] = number
    return row


def _column(terms: Terms, action: Any) -> float:
    space = terms.like(action).actions
    if (column := space.find(action)) is not None:
        return column
    if action is None or (isinstance(action, numbers.Real) and not float(action) >= 0):
        return np.nan
    raise InputError(f"the world has no action {action!r}")


def _by_state(terms: Terms, choices: Iterable[tuple[int, Any]]) -> Floats:
    """Actions or, if any choice is a row, probabilities. NaN is no action."""
    actions = np.full(terms.states.size, np.nan)
    rows = {}
    for state, choice in choices:
        try:
            if _is_row(choice) and terms.actions.find(choice) is None:
                rows[state] = _row(terms, choice)
            else:
                actions[state] = _column(terms, choice)
        except ValueError as error:
            raise InputError(f"state {terms.shown.states.value_of(state)!r}: {error}") from None
    if not rows:
        return actions
    chances: Floats = (actions[:, None] == np.arange(terms.actions.size)).astype(np.float64)
    chances[list(rows)] = list(rows.values())
    return chances


def _as_steps(terms: Terms, tables: list[Floats]) -> Floats:
    if all(table.ndim == 1 for table in tables):
        return np.array(tables)
    each = np.arange(terms.actions.size)
    return np.array([table if table.ndim == 2 else table[:, None] == each for table in tables])


def _from_function(
    terms: Terms, acting: Flags, policy: Callable[..., Any], horizon: int | None
) -> Floats:
    def choices(*step: int) -> Iterable[tuple[int, Any]]:
        for state in np.flatnonzero(acting).tolist():
            label = terms.shown.states.value_of(state)
            try:
                yield state, policy(label, *step)
            except Exception as error:
                raise InputError(
                    f"state {label!r}: the policy raised {type(error).__name__}: {error}"
                ) from error

    if horizon is None or not _takes_a_step(policy):
        return _by_state(terms, choices())
    return _as_steps(terms, [_by_state(terms, choices(step)) for step in range(horizon)])


def _takes_a_step(policy: Callable[..., Any]) -> bool:
    try:
        parameters = list(inspect.signature(policy).parameters.values())
    except ValueError:  # Some built-in functions do not say.
        return False
    return len(parameters) > 1 and (
        parameters[1].default is inspect.Parameter.empty or parameters[1].name in ("t", "step")
    )


def _from_frame(terms: Terms, frame: Any) -> Floats:
    if "step" in frame:
        steps = [part.drop(columns="step") for _, part in frame.groupby("step")]
        return _as_steps(terms, [_from_frame(terms, part) for part in steps])
    states = frame.get("state", frame.index)
    return _by_state(terms, zip(map(terms.row_of, states), frame["action"], strict=True))


def translated(policy: Policy, source: Terms, terms: Terms) -> Floats:
    """A result's policy in another world, which may number the same labels in another way."""
    if source is terms or not (source.labelled or terms.labelled):
        lacking = max(terms.states.size - policy.shape[-1], 0)
        padding = [(0, 0)] * (policy.ndim - 1) + [(0, lacking)]
        return np.pad(policy.astype(np.float64), padding, constant_values=np.nan)
    rows = [source.shown.states.find(label) for label in terms.shown.states.labels]
    if all(row is None for row in rows):
        raise InputError("the policy is for a world that has none of this one's states")
    columns = [terms.shown.actions.find(label) for label in source.shown.actions.labels]
    own = np.array([*columns, None], dtype=np.float64)[policy]
    known = np.array([row is not None for row in rows])
    return np.where(known, own[..., [row or 0 for row in rows]], np.nan)


def policy_array(
    terms: Terms, acting: Callable[[], Flags], policy: Any, horizon: int | None
) -> Floats:
    """For the engine's `policy_from`. A NumPy array holds numbers, and any other form labels."""
    if hasattr(policy, "columns"):
        return _from_frame(terms, policy) if "action" in policy else table_array(terms, policy)
    if hasattr(policy, "__missing__"):
        return _from_function(terms, acting(), policy.copy().__getitem__, None)
    if hasattr(policy, "items"):
        return _by_state(terms, ((terms.row_of(state), choice) for state, choice in policy.items()))
    if callable(policy):
        return _from_function(terms, acting(), policy, horizon)
    if isinstance(policy, list | tuple) and len(policy) == terms.states.size:
        by_label = isinstance(terms.shown.actions, Labels) and all(
            terms.shown.actions.find(choice) is not None or choice is None for choice in policy
        )
        if by_label or any(isinstance(choice, Mapping) for choice in policy):
            return _by_state(terms, enumerate(policy))
    try:
        return np.asarray(policy, dtype=np.float64)
    except (ValueError, TypeError):
        if np.ndim(policy) == 0 or len(policy) != terms.states.size:
            raise InputError(
                f"a policy is an action for each of {terms.states.size} states, a row of "
                "probabilities for each, a dict, a function, a Solution or a Run"
            ) from None
        return _by_state(terms, enumerate(policy))


def table_array(terms: Terms, table: Any) -> Floats:
    """From a DataFrame by label, or a dict by state or by (state, action). What it lacks is 0."""
    array = np.zeros((terms.states.size, terms.actions.size))
    if hasattr(table, "columns"):
        rows, columns = map(terms.row_of, table.index), map(terms.column_of, table.columns)
        array[np.ix_(list(rows), list(columns))] = table
        return array
    for key, entry in table.items():
        if np.ndim(entry) > 0 or isinstance(entry, Mapping):
            array[terms.row_of(key)] = _row(terms, entry)
        elif isinstance(key, tuple) and len(key) == 2:
            array[terms.row_of(key[0]), terms.column_of(key[1])] = entry
        else:
            raise InputError(
                f"state {key!r} has one entry, not a row; a dict of actions goes in policy="
            )
    return array
