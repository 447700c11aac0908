"""What stands between a Gymnasium environment and its user: wrappers, limits and patches."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterator
from typing import Any

import gymnasium
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

HARMLESS = (TimeLimit, OrderEnforcing, PassiveEnvChecker)

# What `step` and `reset` are made of, and what they read. A class may not supply the data.
METHODS = ("step", "reset", "action_mask", "encode", "decode", "__getattribute__", "__setattr__")
DATA = ("P", "s", "initial_state_distrib", "fickle_passenger", "env", "_max_episode_steps")


def layers(env: Any) -> list[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    found = [env]
    while isinstance(found[-1], gymnasium.Wrapper):
        found.append(found[-1].env)
    return found


def step_limit(env: Any) -> int | None:
    limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, TimeLimit)]
    if (world := getattr(layers(env)[-1], "_qtab_world", None)) is not None:
        limits.append(world.step_limit)
    return min(limits, default=None)


def is_original(function: object, module: str, qualified_name: str) -> bool:
    """By where its code is from, which `functools.wraps` does not disguise."""
    return (
        inspect.isfunction(function)
        and function.__globals__.get("__name__") == module
        and function.__code__.co_name == qualified_name.rpartition(".")[2]
        and function.__qualname__ == qualified_name
    )


def patches(layer: Any, names: Collection[str] = METHODS + DATA) -> Iterator[str]:
    kind = type(layer)
    for name in vars(layer):
        if callable(getattr(kind, name, None)):
            yield f"{name} is replaced on this {kind.__name__}"
    for owner in kind.__mro__[:-1]:
        for name in vars(owner).keys() & set(names):
            member, qualified_name = vars(owner)[name], f"{owner.__qualname__}.{name}"
            if not is_original(member, owner.__module__, qualified_name):
                yield f"{qualified_name} is patched"


def _wrapper_doubts(env: Any) -> Iterator[str]:
    *wrappers, base = layers(env)
    for wrapper in wrappers:
        if type(wrapper) not in HARMLESS:
            yield f"the wrapper {type(wrapper).__name__} may change what step does"
        yield from patches(wrapper)
    if (env.observation_space, env.action_space) != (base.observation_space, base.action_space):
        yield "a wrapper changes the spaces"


def known_differences(env: Any) -> Iterator[str]:
    """What `P` may leave out, even if the user vouches for the environment's own class."""
    yield from _wrapper_doubts(env)
    if getattr(layers(env)[-1], "fickle_passenger", False):
        yield "a fickle passenger changes destination, which P leaves out"
