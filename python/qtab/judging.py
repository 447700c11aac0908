"""The exact optimum, and how a table compares with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from .agent import Agent
from .figures import (
    Agreement,
    Diagnosis,
    Floats,
    Optimum,
    Policy,
    Rollouts,
    Score,
    Verdict,
    announce,
    diagnoses,
)
from .progress import Progress, wait_for
from .run import Run
from .settings import Assignments, assignments_of, count_of, table_of
from .spaces import Spaces
from .worlds import Compiled, Stepped, World, is_env, open_world

_FEW_PAIRS = 10_000


class _Figures(NamedTuple):
    optimal: Optimum
    greedy: Score[float | None]
    warnings: list[Diagnosis]
    text: str


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """The exact Q values, with -inf where an action is not allowed, and an optimal policy.

    In a large world the rest takes far longer, so it is worked out when it is first read.
    """

    q: Floats
    policy: Policy
    values: Floats
    _work_out: Callable[[], _Figures]

    @cached_property
    def _figures(self) -> _Figures:
        figures = self._work_out()
        announce(figures.warnings)
        return figures

    @property
    def optimal(self) -> Optimum:
        return self._figures.optimal

    @property
    def greedy(self) -> Score[float | None]:
        """The figures of `policy` itself. Within the step limit, another may earn more."""
        return self._figures.greedy

    @property
    def warnings(self) -> list[Diagnosis]:
        return self._figures.warnings

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_figures": self._figures, "_work_out": None}

    def __repr__(self) -> str:
        return self._figures.text.rstrip()


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A policy's figures, named as a `Run`'s are. The random policy's `policy` is empty."""

    greedy: Score[float | None]
    policy: Policy
    path: str
    path_reason: str
    _text: str
    optimal: Optimum = field(default=Optimum(None, None))
    gap: float | None = None
    rollouts: Rollouts | None = None
    warnings: list[Diagnosis] = field(default_factory=list)
    verdict: Verdict = "unknown"
    agreement: Agreement | None = None
    values: Floats | None = None
    """The policy's exact value in each state."""

    def __repr__(self) -> str:
        return self._text.rstrip()


def _given(opened: Compiled | Stepped, **settings: object) -> Assignments:
    return [(name, opened.limited(name, text)) for name, text in assignments_of(settings)]


def solve(
    world: World,
    gamma: float = 0.99,
    *,
    max_steps: int | None = None,
    exact: bool = False,
    action_mask: bool = False,
    progress: Progress = True,
) -> Solution:
    """Works out a world's optimum. An environment must be one that is compiled."""
    opened = open_world(world, action_mask)
    if isinstance(opened, Stepped):
        raise InputError(
            f"only a table can be solved, and this environment must be stepped: {opened.reason}. "
            "If it has a table P that you trust, use qtab.Model.from_gymnasium(env)"
        )
    native, given = opened.model._world, _given(opened, gamma=gamma, max_steps=max_steps)
    solved = wait_for("Solving", progress, lambda task: _core.solve(native, given, exact, task))
    env_limit = opened.env_limit

    def work_out() -> _Figures:
        whole = wait_for(
            "Judging", progress is True, lambda task: _core.within_step_limit(solved, exact, task)
        )
        return _Figures(
            Optimum(*whole.optimal),
            Score._of(whole.figures),
            diagnoses(whole.warnings(env_limit)),
            native.heading() + whole.solution_text(),
        )

    solution = Solution(
        solved.optimal_q(), solved.optimal_policy(), solved.optimal_values(), work_out
    )
    if solution.q.size <= _FEW_PAIRS:
        _ = solution.warnings  # They cost little here, and should be heard at once.
    return solution


def _roll_out(
    opened: Stepped, table: Floats | None, given: Assignments, episodes: int
) -> Evaluation:
    if table is None:
        raise InputError(f"the random policy is judged only in a model, and {opened.reason}")
    if np.any(np.isnan(table) | np.isposinf(table)):
        raise InputError("the table holds NaN or +inf; -inf marks an action that is not allowed")
    figures, policy, found = opened.simulator.judge_table(opened.outline(), table, given, episodes)
    rollouts = Rollouts._of(figures)
    return Evaluation(
        rollouts.means,
        policy,
        opened.path,
        opened.reason,
        str(rollouts),
        rollouts=rollouts,
        warnings=diagnoses(found),
    )


def _judge_exactly(
    opened: Compiled, table: Floats | None, given: Assignments, exact: bool, progress: Progress
) -> Evaluation:
    native = opened.model._world
    judged = wait_for(
        "Judging", progress, lambda task: _core.judge_table(native, table, given, exact, task)
    )
    return Evaluation(
        Score._of(judged.figures),
        judged.policy(),
        opened.path,
        opened.reason,
        native.heading() + judged.text(),
        Optimum(*judged.optimal),
        judged.figures["gap"],
        warnings=diagnoses(judged.warnings(opened.env_limit)),
        verdict=judged.verdict,
        agreement=Agreement(*judged.agreement),
        values=wait_for("Judging", progress is True, lambda task: judged.values(exact, task)),
    )


def evaluate(
    world: World,
    q: ArrayLike | Run | Agent | None,
    gamma: float | None = None,
    *,
    max_steps: int | None = None,
    exact: bool = False,
    action_mask: bool | None = None,
    step: bool = False,
    eval_episodes: int = 1000,
    seed: int = 0,
    progress: Progress = True,
) -> Evaluation:
    """Judges the greedy policy of a table from anywhere; None stands for the random policy.

    An action worth -inf is chosen only where there is no other. A run or an agent stands for its
    table, and brings its own `gamma` (else 0.99); a run also brings its `action_mask`.

    The figures are exact in a model. A stepped environment gets `eval_episodes` rollouts from
    `seed`. The other keywords are those of `train`.
    """
    if isinstance(q, Run) and action_mask is None:
        action_mask = is_env(world) and q._spaces.masked
    spaces = None
    if isinstance(q, Run | Agent):
        spaces = Spaces.parse(q._run.spaces, q._run.states, q._run.actions)
        gamma = q.settings["gamma"] if gamma is None else gamma
        q = q.q
    opened = open_world(world, bool(action_mask), step, like=spaces)
    values, noted = opened.in_own_order(q)
    table = None if values is None else table_of(values, *opened.shape)
    if table is not None and spaces is not None and isinstance(opened, Compiled):
        table = opened.renumbered(table, spaces)
    given = _given(opened, gamma=0.99 if gamma is None else gamma, max_steps=max_steps, seed=seed)
    if isinstance(opened, Stepped):
        evaluation = _roll_out(opened, table, given, count_of("eval_episodes", eval_episodes))
    else:
        evaluation = _judge_exactly(opened, table, given, exact, progress)
    evaluation.warnings[:0] = noted
    announce(evaluation.warnings)
    return evaluation
