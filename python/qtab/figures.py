"""The plain values that results are made of. A figure is None where it is unknown or infinite."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Policy = NDArray[np.int32]
Verdict = Literal["short", "close", "optimal", "unknown"]
Figure = TypeVar("Figure")
Made = TypeVar("Made")


class Deferred:
    """For dataclasses some of whose fields are worked out when they are first read."""

    @classmethod
    def _with(
        cls: type[Made], known: Mapping[str, Any], later: Mapping[str, Callable[[], Any]]
    ) -> Made:
        made = object.__new__(cls)
        vars(made).update(known, _later=later)
        return made

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in vars(self).get("_later", ())} | vars(self)
        return {name: value for name, value in state.items() if name != "_later"}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in vars(self).get("_later", ()):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return vars(self).setdefault(name, self._later[name]())


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval."""

    mean: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        mean = "unknown" if self.mean is None else f"{self.mean:.6g}"
        return mean if self.low is None else f"{mean} ({self.low:.6g} to {self.high:.6g})"


@dataclass(frozen=True)
class Score(Deferred, Generic[Figure]):
    """A policy's discounted `value`, and its `return_` and `success` within the step limit."""

    value: Figure
    return_: Figure
    success: Figure

    @classmethod
    def _of(cls, figures: Mapping[str, Figure]) -> Score[Figure]:
        return cls(figures["greedy_value"], figures["greedy_return"], figures["greedy_success"])


@dataclass(frozen=True)
class Optimum(Deferred):
    """The most that any policy can expect."""

    value: float | None
    return_: float | None


@dataclass(frozen=True)
class Agreement:
    """Of the states in which some policy can act: how many there are, in how many this policy's
    action is a best one, and how many its training never visited."""

    reachable: int
    best: int | None
    unvisited: int | None


@dataclass(frozen=True)
class Training(Generic[Figure]):
    """Means over the finished episodes of training, undiscounted and with exploration."""

    mean_return: Figure
    success: Figure
    mean_length: Figure

    @classmethod
    def _of(cls, figures: Mapping[str, Figure]) -> Training[Figure]:
        return cls(*(figures[f"training_{field.name}"] for field in fields(cls)))


@dataclass(frozen=True)
class Rollouts:
    """A greedy policy's figures, sampled from a stepped environment."""

    value: Estimate
    return_: Estimate
    success: Estimate
    length: Estimate
    episodes: int

    @classmethod
    def _of(cls, figures: tuple[Any, ...]) -> Rollouts:
        value, return_, success, length = (Estimate(*figure) for figure in figures[:4])
        return cls(value, return_, success, length, figures[4])

    @property
    def means(self) -> Score[float | None]:
        return Score(self.value.mean, self.return_.mean, self.success.mean)

    def __str__(self) -> str:
        rows = {"value": self.value, "return": self.return_, "success": self.success}
        lines = [f"  {name:8}{row}\n" for name, row in rows.items() if row.mean is not None]
        return f"Greedy policy in {self.episodes:,} rollouts, with 95% intervals\n" + "".join(lines)


@dataclass(frozen=True)
class Curve:
    """Up to 512 points of training. Means cover the episodes since the point before."""

    episode: Floats
    step: Floats
    mean_return: Floats
    success: Floats
    mean_length: Floats


@dataclass(frozen=True)
class Diagnosis:
    """Why a result fell short. `advice` holds keywords to train with instead."""

    code: str
    message: str
    advice: dict[str, str]


class QtabWarning(UserWarning):
    """A result fell short, or may not mean what it seems to."""


def warn(message: str) -> None:
    """Warns at the user's own line, however deep in the package the cause is."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, QtabWarning, stacklevel=level)


def diagnoses(found: Iterable[tuple[str, str, dict[str, str]]]) -> list[Diagnosis]:
    return [Diagnosis(*warning) for warning in found]


def announce(found: Iterable[Diagnosis]) -> None:
    for diagnosis in found:
        warn(f"{diagnosis.code}: {diagnosis.message}")
