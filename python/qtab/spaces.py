"""Rows and columns for the values of Gymnasium's discrete spaces.

A space is kept as plain data, so that a saved run can act where Gymnasium is not installed.
"""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError

Description = dict[str, Any]

_KEY_HINT = "; with key=, the table holds only the states that are seen"


def describe(space: Any, role: str) -> Description:
    """Has `parts` and perhaps `keys`, or `ranges` of (start, size) and perhaps an array's form."""
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        return {"ranges": [[int(space.start), int(space.n)]]}
    if isinstance(space, spaces.Tuple):
        return {"parts": [describe(part, role) for part in space.spaces]}
    if isinstance(space, spaces.Dict):
        if not all(isinstance(key, str | int) for key in space.spaces):
            raise InputError(f"the keys of the {role} space must be strings or integers")
        parts = [describe(part, role) for part in space.spaces.values()]
        return {"keys": list(space.spaces), "parts": parts}
    if isinstance(space, spaces.MultiDiscrete):
        return _describe_array(space, space.start, space.start + (space.nvec - 1))
    if isinstance(space, spaces.MultiBinary):
        return _describe_array(space, np.zeros(space.shape), np.ones(space.shape))
    is_box = isinstance(space, spaces.Box)
    if is_box and space.dtype.kind in "iub" and space.is_bounded():
        return _describe_array(space, space.low, space.high)
    hint = "; bin it with qtab.Discretize(env, bins)" if is_box and role == "observation" else ""
    hint += _KEY_HINT if role == "observation" else ""
    raise InputError(f"the {role} space must be discrete, and {space} is not{hint}")


def _describe_array(space: Any, lows: Any, highs: Any) -> Description:
    ends = zip(map(int, lows.flat), map(int, highs.flat), strict=True)
    ranges = [[low, high - low + 1] for low, high in ends]
    return {"ranges": ranges, "shape": list(map(int, space.shape)), "dtype": space.dtype.name}


def _size(description: Description) -> int:
    if "parts" in description:
        return math.prod(map(_size, description["parts"]))
    return math.prod(int(size) for _, size in description["ranges"])


def _digits(number: int, sizes: list[int]) -> list[int]:
    digits = []
    for size in reversed(sizes):
        number, digit = divmod(number, size)
        digits.append(digit)
    return digits[::-1]


def _value(description: Description, number: int) -> Any:
    if "parts" in description:
        parts = description["parts"]
        values = tuple(map(_value, parts, _digits(number, list(map(_size, parts)))))
        keys = description.get("keys")
        return values if keys is None else dict(zip(keys, values, strict=True))
    ranges = description["ranges"]
    digits = _digits(number, [size for _, size in ranges])
    items = [start + digit for (start, _), digit in zip(ranges, digits, strict=True)]
    if "shape" not in description:
        return items[0]
    return np.array(items, description["dtype"]).reshape(description["shape"])


def _matching(description: Description, other: Description) -> list[int] | None:
    """The place among its own parts of each of the other's, if they pair up."""
    count = len(description.get("parts", ()))
    if count == 0 or count != len(other.get("parts", ())):
        return None
    keys, wanted = description.get("keys", []), other.get("keys", [])
    return [keys.index(k) for k in wanted] if keys and set(keys) == set(wanted) else [*range(count)]


def _ordered_like(description: Description, other: Description) -> Description:
    if (order := _matching(description, other)) is None:
        return description
    parts = [description["parts"][place] for place in order]
    ordered = {**description, "parts": list(map(_ordered_like, parts, other["parts"]))}
    if "keys" in description:
        ordered["keys"] = [description["keys"][place] for place in order]
    return ordered


def _numbers_like(description: Description, other: Description) -> NDArray[np.intp]:
    if (order := _matching(description, other)) is None:
        return np.arange(_size(description))
    parts = description["parts"]
    sizes = list(map(_size, parts))
    numbers = np.zeros(1, dtype=np.intp)
    for place, like in zip(order, other["parts"], strict=True):
        digits = _numbers_like(parts[place], like) * math.prod(sizes[place + 1 :])
        numbers = np.add.outer(numbers, digits).ravel()
    return numbers


class Space:
    """Numbers a space's values from 0, in row-major order."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.size = _size(description)

    @cached_property
    def number_of(self) -> Callable[[Any], int]:
        return _core.Numbering(self.description).number_of

    @cached_property
    def labels(self) -> list[Any]:
        if "ranges" in self.description and "shape" not in self.description:
            return list(range(self.value_of(0), self.value_of(0) + self.size))
        return list(map(self.value_of, range(self.size)))

    def find(self, value: Any) -> int | None:
        try:
            return self.number_of(value)
        except (ValueError, TypeError, LookupError):
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, (self.description,)

    def value_of(self, number: int) -> Any:
        return _value(self.description, number)

    def numbers_like(self, other: Space) -> NDArray[np.intp]:
        """Its own number for each value, in the order that the other's dicts give their keys."""
        return _numbers_like(self.description, other.description)

    def copier(self) -> Callable[[Any], Any] | None:
        """The cheapest way to keep a value safe from an environment that changes it in place."""
        value = self.value_of(0)
        if isinstance(value, np.ndarray):
            return np.ndarray.copy
        parts = value.values() if isinstance(value, dict) else value
        if isinstance(value, int) or all(isinstance(part, int) for part in parts):
            return dict.copy if isinstance(value, dict) else None
        return copy.deepcopy


class Spaces:
    """What a table's rows and columns stand for, and whether masks restrict the columns."""

    def __init__(
        self,
        observations: Description,
        actions: Description,
        masked: bool = False,
        keyed: bool = False,
    ) -> None:
        """With `keyed`, the rows stand for labels that the run keeps, and here are just numbers."""
        self.masked = bool(masked)
        self.keyed = bool(keyed)
        self.observations = Space(observations)
        self.actions = Space(actions)

    @classmethod
    def of(cls, env: Any, masked: bool = False) -> Spaces:
        observations = describe(env.observation_space, "observation")
        spaces = cls(observations, describe(env.action_space, "action"), masked)
        if max(spaces.shape) >= 2**63:
            raise InputError(f"the spaces have far too many values for a table{_KEY_HINT}")
        try:
            _core.check_size(*spaces.shape)
        except InputError as error:
            raise InputError(f"{error}{_KEY_HINT}") from None
        return spaces

    @classmethod
    def keyed_for(cls, actions: Description, states: int, masked: bool) -> Spaces:
        return cls({"ranges": [[0, states]]}, actions, masked, keyed=True)

    @classmethod
    def parse(cls, text: str, states: int, actions: int) -> Spaces:
        """With no text, rows and columns stand for their own numbers."""
        if not text:
            return cls({"ranges": [[0, states]]}, {"ranges": [[0, actions]]})
        try:
            spaces = cls(**json.loads(text))
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"the saved spaces are damaged: {error!r}") from None
        if spaces.shape != (states, actions):
            raise InputError("the saved spaces do not fit the table")
        return spaces

    def ordered_like(self, other: Spaces) -> Spaces:
        """Equal dict spaces may list their keys in any order. This takes the other's."""
        return Spaces(
            _ordered_like(self.observations.description, other.observations.description),
            _ordered_like(self.actions.description, other.actions.description),
            self.masked,
            self.keyed,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.observations.size, self.actions.size

    @property
    def text(self) -> str:
        both = {"observations": self.observations.description, "actions": self.actions.description}
        return json.dumps({**both, "masked": self.masked} | ({"keyed": True} if self.keyed else {}))
