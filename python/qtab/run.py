"""The result of training."""

from __future__ import annotations

import html
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core, learned
from ._core import InputError
from .figures import (
    Agreement,
    Curve,
    Diagnosis,
    Floats,
    Optimum,
    Rollouts,
    Score,
    Training,
    Verdict,
    diagnoses,
)
from .labels import Key, Keys, Labels
from .model import Model, Path
from .progress import Progress, wait_for
from .spaces import Spaces
from .terms import Terms

if TYPE_CHECKING:
    import pandas


class Run:
    """A trained table with its figures. It never changes; `qtab.resume` gives a further one.

    Attributes:
        seconds: How long the training took; 0 once saved and loaded.
        rollouts: The greedy policy's figures with intervals, if the environment was stepped.
        path_reason: Why `path` is what it is.
    """

    q = cached_property(learned.q)
    policy = cached_property(learned.policy)
    visits = cached_property(learned.visits)
    settings = learned.Reading(learned.settings)
    episodes = learned.Reading(learned.episodes)
    steps = learned.Reading(learned.steps)

    def __init__(self, run: _core.Run, path_reason: str, exact: bool = False) -> None:
        self._run = run
        self._exact = exact
        self._env_limit: int | None = None
        self._noted: list[Diagnosis] = []
        self.path_reason = path_reason
        self._trained = run.figures()
        self.seconds = 0.0
        self.rollouts: Rollouts | None = None

    @cached_property
    def curve(self) -> Curve:
        return Curve(*self._run.curve().T)

    @property
    def path(self) -> Literal["compiled", "stepped"]:
        """Whether it learned in a native model, or by calls to the environment's `step`."""
        return "stepped" if self._run.world is None else "compiled"

    @property
    def model(self) -> Model | None:
        world = self._run.world
        return None if world is None else Model._of(world, self._run.spaces, self._terms)

    @property
    def figures(self) -> dict[str, float | None]:
        """Every figure, under the name of its column in a sweep's `to_pandas()`."""
        unknown = dict.fromkeys(name for name, _, _ in _core.declared_figures())
        if self._assessment is not None:
            return unknown | self._trained | self._assessment.figures
        sampled = {} if self.rollouts is None else vars(self.rollouts.means)
        return unknown | self._trained | {f"greedy_{k.strip('_')}": v for k, v in sampled.items()}

    @property
    def training(self) -> Training[float | None]:
        """Means over the episodes of training, or of `window`."""
        return Training._of(self._trained)

    @property
    def greedy(self) -> Score[float | None]:
        """The greedy policy's figures: exact in a model, else the means of `rollouts`."""
        return Score._of(self.figures)

    @property
    def optimal(self) -> Optimum:
        return Optimum(*(self._assessment.optimal if self._assessment else (None, None)))

    @property
    def gap(self) -> float | None:
        """The share of the optimal value that the greedy policy misses."""
        return self.figures["gap"]

    @property
    def verdict(self) -> Verdict:
        """The greedy policy's, from the start. Without a model it is "unknown"."""
        return self._assessment.verdict if self._assessment else "unknown"

    @property
    def agreement(self) -> Agreement | None:
        return Agreement(*self._assessment.agreement) if self._assessment else None

    @property
    def warnings(self) -> list[Diagnosis]:
        judged = self._assessment.warnings(self._env_limit) if self._assessment else []
        return diagnoses(judged) + self._noted

    def act(self, observation: Any, mask: ArrayLike | None = None) -> Any:
        """The greedy action, in your own terms. `mask` has a flag for each column.

        With a `key`, a state that training never saw gets the first allowed action.
        """
        if self._key is not None and self._terms.states.find(self._key(observation)) is None:
            return self._terms.actions.value_of(self._run.first_allowed(mask))
        state = self.state_of(observation)
        if mask is None and self.policy[state] < 0:
            raise InputError(f"state {observation!r} allows no action")
        return self._terms.like(observation).actions.value_of(self._run.best_action(state, mask))

    def state_of(self, observation: Any) -> int:
        """An observation's or a label's row in `q`."""
        if self._key is not None:
            return self._terms.row_of(self._key(observation))
        if self._spaces.keyed and self._terms.states.find(observation) is None:
            raise InputError(
                f"{observation!r} is not among this run's keys. Its key function was not saved: "
                "give it again, as in qtab.load(path, key=...)"
            )
        return self._terms.row_of(observation)

    def value_of(self, observation: Any) -> float:
        """The learned value of the best action there; 0 where none is allowed."""
        return float(self._values[self.state_of(observation)])

    @property
    def states(self) -> list[Any]:
        """What each row of `q` stands for."""
        return list(self._terms.shown.states.labels)

    def to_pandas(self) -> pandas.DataFrame:
        """Each `state`, with its greedy `action`, learned `value` and `visits`."""
        return self._terms.frame(
            self.policy, {"value": self._values, "visits": self.visits.sum(axis=1)}
        )

    def save(self, path: Path) -> None:
        """Writes a safetensors file, which `qtab.load` and the command both open.

        If that fails, the error names a rescue file that has the run.
        """
        self._run.save(os.fspath(path))

    def report(self, path: Path, progress: Progress = True) -> None:
        """Writes the HTML report. Replaying the training for it takes as long again."""
        assessment = self._assessment
        page = wait_for("Reporting", progress, lambda t: _core.run_report(self._run, assessment, t))
        _core.write_file(os.fspath(path), page.encode())

    @cached_property
    def _spaces(self) -> Spaces:
        return Spaces.parse(self._run.spaces, self._run.states, self._run.actions)

    @cached_property
    def _terms(self) -> Terms:
        if (world := self._run.world) is not None:
            return Terms.of(world, self._run.spaces)
        spaces = self._spaces
        return Terms(
            Labels("state", None, self._run.state_names) if spaces.keyed else spaces.observations,
            spaces.actions,
        )

    @cached_property
    def _key(self) -> Key | None:
        """A function is code, so it is never saved."""
        return None

    @cached_property
    def _values(self) -> Floats:
        return np.where(self.policy < 0, 0.0, self.q.max(axis=1))

    def _keys_for(self, key: Key | None) -> Keys | None:
        """To go on in its environment, if it had a key."""
        if not self._spaces.keyed:
            return None
        if (key := key or self._key) is None:
            raise InputError(
                "this run was trained with a key, which is not saved; give it again as key="
            )
        return Keys(key, list(self._terms.states.labels), self._terms.states.find)

    def _has_labels_of(self, model: Model) -> bool:
        own, other = self._run.world, model._world
        return self._terms is model._terms or (
            own is not None
            and (own.state_names(), own.action_names())
            == (other.state_names(), other.action_names())
        )

    @cached_property
    def _assessment(self) -> _core.Assessment | None:
        return self._judge(progress=False)

    @property
    def _masked(self) -> bool:
        """Whether it keeps to masks. One from a user's own loop shows that only in its table."""
        return self._spaces.masked or bool(np.isneginf(self.q).any() and not self._run.spaces)

    def _judge(self, progress: Progress) -> _core.Assessment | None:
        if self._run.world is None:
            return None
        return wait_for("Judging", progress, lambda t: _core.judge_run(self._run, self._exact, t))

    def __getstate__(self) -> dict[str, Any]:
        cached = {name for name, part in vars(Run).items() if isinstance(part, cached_property)}
        kept = {name: value for name, value in vars(self).items() if name not in cached}
        return {**kept, "_run": self._run.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _run=_core.parse_run(state["_run"], "a pickle"))
        # A pickle lacks the figures of later releases, and in 0.1 it held only `training`.
        self._trained = self._run.figures() | state.get("_trained", {})
        if training := vars(self).pop("training", None):
            self._trained |= {f"training_{key}": value for key, value in vars(training).items()}

    def _summary(self) -> str:
        return (
            f"{self._run.heading()}Path      {self.path}: {self.path_reason}\n"
            f"Trained   {self.episodes:,} episodes and {self.steps:,} steps\n"
        ) + (f"\n{self.rollouts}" if self.rollouts else "")

    def __repr__(self) -> str:
        return (self._summary() + (self._assessment.text() if self._assessment else "")).rstrip()

    def _repr_html_(self) -> str:
        verdict = f"\n{self._assessment.verdict_text()}" if self._assessment else ""
        pictures = _core.run_svgs(self._run)
        return f"<div>{pictures}<pre>{html.escape(self._summary() + verdict)}</pre></div>"


def read_run(path: Path) -> _core.Run:
    os.stat(path)  # Raises FileNotFoundError, as Python programs expect.
    return _core.load_run(os.fspath(path))


def load(path: Path, *, key: Key | None = None) -> Run:
    """Opens an agent that `Run.save`, `Agent.save` or the command's `--out` wrote.

    A run that was trained with a `key` acts on keys, or on observations if it is given again.
    """
    run = Run(read_run(path), "as it was saved")
    if key is not None and not run._spaces.keyed:
        raise InputError("key is for a run that was trained with one")
    run._key = key
    return run
