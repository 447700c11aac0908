"""Settings as keywords. The engine declares and checks them; here they only become text."""

from __future__ import annotations

import numbers
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from .figures import Floats
from .rules import Rule

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])
Axis: TypeAlias = Value | Iterable[Value]
Assignments = list[tuple[str, str]]


class SettingValues(dict[str, Any]):
    """Keyed as in the command's JSON. "lambda" also answers to its keyword, `lambda_`."""

    def __missing__(self, key: str) -> Any:
        if key != "lambda_":
            raise KeyError(key)
        return self["lambda"]


class Settings(TypedDict, total=False):
    """For type checkers and editors. A test holds it to the engine's declaration."""

    algorithm: str
    alpha: float | None
    alpha_visits: float | None
    alpha_power: float
    alpha_decay: float
    alpha_min: float
    gamma: float
    exploration: str
    epsilon: float
    epsilon_decay: float
    epsilon_min: float
    epsilon_linear: int | None
    epsilon_per: str
    temperature: float
    ucb_c: float
    q_init: ArrayLike | None
    ties: str
    n_step: int
    lambda_: float
    trace_cutoff: float
    planning_steps: int
    priority_threshold: float
    reward_scale: float
    episodes: int | None
    steps: int | None
    max_steps: int | None
    seed: int


class SweepSettings(TypedDict, total=False):
    """The same, where each may be a list."""

    algorithm: Axis[str]
    alpha: Axis[float | None]
    alpha_visits: Axis[float | None]
    alpha_power: Axis[float]
    alpha_decay: Axis[float]
    alpha_min: Axis[float]
    gamma: Axis[float]
    exploration: Axis[str]
    epsilon: Axis[float]
    epsilon_decay: Axis[float]
    epsilon_min: Axis[float]
    epsilon_linear: Axis[int | None]
    epsilon_per: Axis[str]
    temperature: Axis[float]
    ucb_c: Axis[float]
    q_init: Axis[float | None]
    ties: Axis[str]
    n_step: Axis[int]
    lambda_: Axis[float]
    trace_cutoff: Axis[float]
    planning_steps: Axis[int]
    priority_threshold: Axis[float]
    reward_scale: Axis[float]
    episodes: Axis[int | None]
    steps: Axis[int | None]
    max_steps: Axis[int | None]
    seed: Axis[int]


def name_of(keyword: str) -> str:
    try:
        return _core.setting_name(keyword.removesuffix("_"))
    except InputError as error:
        raise TypeError(f"{error} (a world's own options go to qtab.Model)") from None


def text_of(value: object) -> str:
    """Text that the engine reads back as exactly this value."""
    if value is None:
        return "auto"
    if isinstance(value, Rule):
        return value._program
    if callable(value):
        raise TypeError(f"{value!r} is a plain function; @qtab.rule makes an algorithm of it")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    return str(value)


def assignments_of(settings: Mapping[str, object]) -> Assignments:
    return [(name_of(keyword), text_of(value)) for keyword, value in settings.items()]


def _option_text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(_option_text, value))
    return "none" if value is None else text_of(value)


def options_of(options: Mapping[str, object]) -> Assignments:
    """A world's options, as the command's `-o` takes them."""
    return [(name, _option_text(value)) for name, value in options.items()]


def varied_options(vary: Mapping[str, Iterable[object]]) -> list[tuple[str, list[str]]]:
    for key, values in vary.items():
        if isinstance(values, str) or not np.iterable(values):
            raise InputError(f"vary takes a list of values for {key}, not {values!r}")
    return [(key, [_option_text(value) for value in values]) for key, values in vary.items()]


def axes_of(settings: Mapping[str, object]) -> list[tuple[str, list[str]]]:
    def values(given: Any) -> Any:
        single = isinstance(given, str) or not np.iterable(given)
        return [given] if single else given

    return [(name_of(key), [text_of(v) for v in values(given)]) for key, given in settings.items()]


def window_text(window: tuple[int | None, int | None] | None) -> str | None:
    if window is None:
        return None
    if not isinstance(window, tuple | list) or len(window) != 2:
        raise InputError(f"window must be (first episode, last episode), not {window!r}")
    return ":".join("" if end is None else text_of(end) for end in window)


def count_of(name: str, value: object, least: int = 1) -> int:
    return _core.parse_count(name, text_of(value), least)


def rollout_count(eval_episodes: int | None) -> int | None:
    return None if eval_episodes is None else count_of("eval_episodes", eval_episodes, 0)


def table_of(values: ArrayLike, states: int, actions: int) -> Floats:
    """A copy, [state][action]. The states may come spread over several axes."""
    table = np.array(values, dtype=np.float64, order="C")
    if table.ndim < 2 or table.shape[-1] != actions or table.size != states * actions:
        raise InputError(
            f"the table's shape is {table.shape}, but there are {states} states "
            f"and {actions} actions"
        )
    return table.reshape(states, actions)


def split_first_table(
    settings: Mapping[str, Any], states: int, actions: int
) -> tuple[Assignments, Floats | None]:
    """Takes `q_init` out of the settings if it is a table."""
    if np.ndim(settings.get("q_init", 0)) == 0:
        return assignments_of(settings), None
    others = {keyword: value for keyword, value in settings.items() if keyword != "q_init"}
    return assignments_of(others), table_of(settings["q_init"], states, actions)


def most_reward(reward_range: tuple[float, float] | None) -> float | None:
    if reward_range is None:
        return None
    low, high = reward_range
    if not (low <= high and abs(high) <= 1e100):
        raise InputError(f"reward_range must be (lowest, finite highest), not {reward_range!r}")
    return float(high)


def lists_settings(function: Function) -> Function:
    """Adds every setting's meaning, range and default to a docstring."""
    entries = (
        textwrap.fill(
            f"{keyword}: {meaning} ({allowed}; default {'None' if default == 'auto' else default})",
            width=96,
            initial_indent=" " * 8,
            subsequent_indent=" " * 12,
        )
        for keyword, meaning, allowed, default in _core.declared_settings()
    )
    function.__doc__ = f"{function.__doc__}\n    Settings:\n" + "\n".join(entries)
    return function
