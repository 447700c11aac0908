"""Users' own states and actions. The engine knows each by a name, which is data and never code."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._core import InputError

Key = Callable[[Any], Hashable]

_LITERAL_OPENINGS = (*"0123456789-.('\"", "True", "False", "None", "b'", 'b"', "frozenset(")


def _spelled(label: object) -> str:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, enum.Enum):
        return f"{type(label).__name__}.{label.name}"
    if isinstance(label, tuple):
        return f"({', '.join(map(_spelled, label))}{',' if len(label) == 1 else ''})"
    if isinstance(label, frozenset):
        return f"frozenset({{{', '.join(sorted(map(_spelled, label)))}}})"
    return repr(label)


def name_of(label: object) -> str:
    """As Python would print it, but a string goes without quotes if that cannot mislead."""
    plain = isinstance(label, str) and not isinstance(label, enum.Enum) and label.isprintable()
    if plain and label and label == str(label).strip() and label_of(str(label)) == label:
        return str(label)
    return _spelled(label)


def _data(node: ast.expr) -> Hashable:
    match node:
        case ast.Tuple(elts=items):
            return tuple(map(_data, items))
        case ast.Call(func=ast.Name(id="frozenset"), args=[ast.Set(elts=items)]):
            return frozenset(map(_data, items))
        case ast.Call(func=ast.Name(id="frozenset"), args=[ast.Dict(keys=[])]):
            return frozenset()
    value: Hashable = ast.literal_eval(node)
    return value


def label_of(name: str) -> Hashable:
    """The plain value of that name, and for any other the name itself."""
    if name in ("inf", "-inf"):
        return float(name)
    if not name.startswith(_LITERAL_OPENINGS):
        return name
    try:
        if name.isdecimal() and name == str(int(name)):
            return int(name)
        label = _data(ast.parse(name, mode="eval").body)
        hash(label)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return name
    # 1e3 and 0x10 are more likely names than numbers.
    return label if _spelled(label).replace(" ", "") == name.replace(" ", "") else name


@dataclass(frozen=True)
class Keys:
    """How a stepped environment's observations become states. The engine adds to `labels`."""

    key: Key
    labels: list[Any] = field(default_factory=list)
    recall: Callable[[Any], int | None] | None = None

    def __post_init__(self) -> None:
        if not callable(self.key):
            raise InputError(f"key must be a function of the observation, not {self.key!r}")


class Labels:
    """Numbers labels from 0, as a `Space` does its values. A pickle keeps only their names."""

    def __init__(
        self, kind: str, labels: list[Any] | None, names: Callable[[], Sequence[str]] | None = None
    ) -> None:
        self._kind = kind
        self._get_names = names
        if labels is not None:
            self.labels = labels

    @cached_property
    def labels(self) -> list[Any]:
        return list(map(label_of, self._names))

    @cached_property
    def _names(self) -> Sequence[str]:
        return self._get_names() if self._get_names else _core.names_of(self.labels)

    @cached_property
    def _by_label(self) -> dict[Any, int]:
        return {label: number for number, label in reversed(list(enumerate(self.labels)))}

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._names)}

    @property
    def size(self) -> int:
        return len(self.labels)

    def find(self, label: Any) -> int | None:
        """An object that saving has turned into its name is still found."""
        if isinstance(label, list | np.ndarray):
            label = tuple(label)
        try:
            number = self._by_label.get(label)
        except TypeError:
            return None
        if number is not None:
            return number
        return self._by_name.get(label if isinstance(label, str) else name_of(label))

    def number_of(self, label: Any) -> int:
        if (number := self.find(label)) is None:
            some = ", ".join(map(repr, self.labels[:3]))
            raise InputError(f"there is no {self._kind} {label!r}; the first are {some}")
        return number

    def value_of(self, number: int) -> Any:
        return self.labels[number]

    def __getstate__(self) -> dict[str, Any]:
        return {"_kind": self._kind, "_names": self._names, "_get_names": None}
