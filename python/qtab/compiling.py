"""A Gymnasium environment's table `P` as a native model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from numpy.typing import ArrayLike

from . import _core, arrays, wrappers
from ._core import InputError
from .settings import options_of
from .spaces import Spaces

RESETS_TO_FIND_THE_START = 100


def _items(table: Any, key_at: Callable[[int], Any]) -> Any:
    if isinstance(table, Mapping):
        return table.items()
    return ((key_at(number), entry) for number, entry in enumerate(table))


def _moves(base: Any, spaces: Spaces, action_mask: bool) -> _core.Moves:
    row_of, column_of = spaces.observations.number_of, spaces.actions.number_of
    rows = []
    for observation, choices in _items(base.P, spaces.observations.value_of):
        allowed = base.action_mask(observation) if action_mask else None
        for action, outcomes in _items(choices, spaces.actions.value_of):
            try:
                pair = row_of(observation), column_of(action)
                if allowed is None or allowed[action]:
                    rows += [(*pair, row_of(to), p, r, bool(end)) for p, to, r, end in outcomes]
            except (ValueError, TypeError) as error:
                raise InputError(f"P[{observation!r}][{action!r}]: {error}") from None
    columns = np.array(rows, dtype=np.float64).reshape(-1, 6).T
    state, action, successor = columns[:3].astype(np.int64)
    return arrays.moves(
        state=state,
        action=action,
        next_state=successor,
        probability=columns[3],
        reward=columns[4],
        terminated=columns[5] != 0,
        goal=np.zeros(len(rows), dtype=np.bool_),
        reward_noise=np.zeros(len(rows)),
    )


def _start(base: Any, spaces: Spaces) -> ArrayLike:
    if hasattr(base, "initial_state_distrib"):
        return np.asarray(base.initial_state_distrib)
    seeds = range(RESETS_TO_FIND_THE_START)
    first, *others = {spaces.observations.number_of(base.reset(seed=seed)[0]) for seed in seeds}
    if others:
        raise InputError(
            "the environment starts in several states and has no initial_state_distrib; "
            "give each state's probability as start="
        )
    return first


def _likely_builtins(base: Any, action_mask: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    """Guesses only: the tables are compared before any is believed."""
    given = dict(base.spec.kwargs if base.spec else {})
    given.pop("render_mode", None)
    mask = {"mask": True} if action_mask else {}
    if isinstance(base, FrozenLakeEnv):
        if base.spec and base.spec.id in ("FrozenLake-v1", "FrozenLake8x8-v1"):
            yield base.spec.id, given
        rows = [row.tobytes().decode("latin-1") for row in np.asarray(base.desc)]
        for slippery in (True, False):
            yield "FrozenLake-v1", {**given, "desc": rows, "is_slippery": slippery}
    elif isinstance(base, CliffWalkingEnv):
        yield from (("CliffWalking-v1", {}), ("CliffWalkingSlippery-v1", {}))
    elif isinstance(base, TaxiEnv):
        yield "Taxi-v4", mask
        chance = getattr(base, "rainy_probability", 0.8)
        yield "Taxi-v4", {"is_rainy": True, "rainy_probability": chance, **mask}


def _as_builtin(world: _core.World, base: Any, action_mask: bool) -> _core.World:
    """The built-in that has the very same table, if one has, for its goals and its picture."""
    for name, options in _likely_builtins(base, action_mask):
        try:
            builtin = _core.open_world(name, options_of(options))
        except InputError:
            continue
        if builtin.same_but_for_goals(world):
            return builtin.with_step_limit(world.own_step_limit)
    return world


def compile_table(
    env: Any, action_mask: bool = False, start: ArrayLike | None = None
) -> tuple[_core.World, str]:
    """The world, and the description of its spaces."""
    base = wrappers.layers(env)[-1]
    # Not a subclass of `qtab.Env`, which may have a table of its own.
    if "_qtab_world" in vars(type(base)) and start is None:
        return base._qtab_world.with_step_limit(wrappers.step_limit(env)), ""
    if not hasattr(base, "P"):
        raise InputError(f"{type(base).__name__} has no transition table P")
    spaces = Spaces.of(base, action_mask)
    start = _start(base, spaces) if start is None else start
    frame = arrays.frame(*spaces.shape, start, wrappers.step_limit(env), False)
    world = _core.world_from_moves(type(base).__name__, frame, _moves(base, spaces, action_mask))
    return _as_builtin(world, base, action_mask), spaces.text
