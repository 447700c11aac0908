"""Whether an environment surely steps by its table `P`. Any doubt means that it is stepped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import gymnasium
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from .environments import Env
from .wrappers import DATA, METHODS, is_original, known_differences, layers, patches

TABULAR = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv)

# Every name that the tabular classes' `step` and `reset` use, in the versions of Gymnasium that
# were read for this. A new one may be a new rule that `P` leaves out, as `fickle_passenger` was.
KNOWN_NAMES = frozenset(
    {"P", "s", "initial_state_distrib", "categorical_sample", "np_random", "random", "choice"}
    | {"super", "reset", "int", "len", "range", "render", "render_mode", "lastaction"}
    | {"action_mask", "encode", "decode", "locs", "taxi_orientation"}
    | {"fickle_passenger", "fickle_probability", "fickle_step"}
)


def _is_plain_table(table: Any, states: int, actions: int) -> bool:
    """Whether looking a move up has no side effect, and always finds it."""

    def has_keys(mapping: Any, count: int) -> bool:
        return type(mapping) is dict and mapping.keys() == set(range(count))

    return has_keys(table, states) and all(
        has_keys(row, actions) and all(type(move) is list and move for move in row.values())
        for row in table.values()
    )


def _tabular_doubts(base: Any, action_mask: bool) -> Iterator[str]:
    for method in (type(base).step, type(base).reset):
        if not KNOWN_NAMES.issuperset(method.__code__.co_names):
            yield f"this Gymnasium's {method.__qualname__} is newer than qtab knows"
        sampler = method.__globals__.get("categorical_sample")
        if not is_original(sampler, "gymnasium.envs.toy_text.utils", "categorical_sample"):
            yield "categorical_sample is patched"
    spaces = base.observation_space, base.action_space
    if not all(type(space) is gymnasium.spaces.Discrete and space.start == 0 for space in spaces):
        yield "its spaces have been replaced"
    elif not _is_plain_table(base.P, *(int(space.n) for space in spaces)):
        yield "P is not a plain and complete table"
    if action_mask and type(base) is not TaxiEnv:
        yield "it has no known action mask"


def doubt(env: Any, action_mask: bool) -> str | None:
    """The first reason to step the environment, if there is one."""

    def doubts() -> Iterator[str]:
        base = layers(env)[-1]
        if type(base) not in (*TABULAR, Env):
            yield f"{type(base).__name__} is not known to step by a table"
        yield from patches(base, METHODS if type(base) is Env else METHODS + DATA)
        yield from known_differences(env)
        if base.render_mode == "human":
            yield "it draws each step"
        if type(base) is not Env:
            yield from _tabular_doubts(base, action_mask)
        elif base.restricts_actions and not action_mask:
            yield "its world forbids some actions, and action_mask is off"

    return next(doubts(), None)
