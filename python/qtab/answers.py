"""What `solve` and `evaluate` give. Costly parts are worked out when first read."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._core import InputError
from .figures import (
    Agreement,
    Deferred,
    Diagnosis,
    Estimate,
    Floats,
    Optimum,
    Policy,
    Rollouts,
    Score,
    Verdict,
)
from .model import Path
from .terms import Terms

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False, eq=False)
class _Answer(Deferred):
    policy: Policy
    """Each state's action by number, or -1. Within a horizon it may be [step][state]."""
    greedy: Score[float | None]
    """The figures of the policy itself. A horizon or an average has just `value`."""
    optimal: Optimum
    gain: float | None
    """The reward a step from the start, if the average reward was asked for."""
    gains: Floats | None
    """The same from each state."""
    warnings: list[Diagnosis]
    _values: Floats | None  # [step][state]
    _staged: bool
    _terms: Terms
    _text: str
    _page: Callable[[], str] | None

    def act(self, state: Any, t: int = 0) -> Any:
        """The action in a state, after `t` steps of a horizon. Both are in your own terms."""
        if self.policy.size == 0:
            raise InputError("this policy is stochastic, so it has no one action")
        return self._terms.action_in(
            self.policy[self._step(t)] if self.policy.ndim == 2 else self.policy, state
        )

    def value_of(self, state: Any, t: int = 0) -> float:
        """A state's value after `t` steps of a horizon; for the average reward, its bias."""
        return float(self._all_values()[self._step(t), self._terms.row_of(state)])

    def to_pandas(self) -> pandas.DataFrame:
        """The columns `state`, `action` and `value`, after `step` within a horizon."""
        figures = {"value": self._all_values() if self._staged else self._all_values()[0]}
        if self.gains is not None:
            figures["gain"] = self.gains
        return self._terms.frame(self.policy if self.policy.size else None, figures)

    def report(self, path: Path) -> None:
        """Writes the HTML report."""
        if self._page is None:
            raise InputError(
                "a report needs the model, which a pickle or a stepped environment lacks"
            )
        _core.write_file(os.fspath(path), self._page().encode())

    def _all_values(self) -> Floats:
        if self._values is None:
            raise InputError(
                "only a model gives each state's value, and this environment was stepped"
            )
        return self._values

    def _step(self, t: int) -> int:
        if not self._staged:
            return 0
        if not isinstance(t, int | np.integer) or not 0 <= t < len(self._all_values()):
            raise InputError(f"t must be from 0 to {len(self._all_values()) - 1}, not {t!r}")
        return t

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_page": None}

    def __repr__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True, repr=False, eq=False)
class Solution(_Answer):
    """The optimum. For a model from a log, it is the cautious choice."""

    q: Floats
    """[state][action], or [step][state][action]. It is -inf where an action is not allowed, where
    caution passes it over, and where it would lose gain."""
    values: Floats
    """Each state's, with the whole of any horizon ahead. For the average reward, the bias."""
    estimate: Estimate | None
    """From a log: the policy's value in the real world, by rows that did not choose it."""
    logged: Estimate | None
    """The same for the policy behind the log."""
    _gamma: float | None


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(_Answer):
    """A policy's figures, named as a `Run`'s are. A stochastic policy's `policy` is empty."""

    values: Floats | None
    """As a `Solution`'s. NaN in a state from which the policy can run out of actions."""
    gap: float | None
    verdict: Verdict
    agreement: Agreement | None
    rollouts: Rollouts | None
    path: str
    path_reason: str
