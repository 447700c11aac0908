"""The exact optimum, and how a policy compares with it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from numbers import Real
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from .agent import Agent
from .answers import Evaluation, Solution
from .figures import (
    Agreement,
    Diagnosis,
    Estimate,
    Floats,
    Optimum,
    Rollouts,
    Score,
    announce,
    diagnoses,
)
from .labels import Key
from .policies import policy_array, translated
from .progress import Progress, wait_for
from .run import Run
from .settings import Assignments, assignments_of, count_of, table_of
from .spaces import Spaces
from .worlds import Compiled, Stepped, Varied, World, is_env, open_world

if TYPE_CHECKING:
    from typing_extensions import Unpack

Result = TypeVar("Result")
Later = dict[str, Callable[[], Any]]

_FEW_PAIRS = 10_000


def _given(opened: Compiled | Stepped, **settings: object) -> Assignments:
    named = {name: value for name, value in settings.items() if value is not None}
    return [(name, opened.limited(name, text)) for name, text in assignments_of(named)]


def _question(
    opened: Compiled, given: Assignments, horizon: int | None, average: bool, exact: bool
) -> _core.Question:
    steps = None if horizon is None else count_of("horizon", horizon)
    return _core.Question(opened.model._world, given, steps, bool(average), bool(exact))


def _once(progress: Progress, work: Callable[[_core.Task], Result]) -> Callable[[], Result]:
    return cache(partial(wait_for, "Judging", progress is True, work))


def _announced(found: list[Diagnosis]) -> list[Diagnosis]:
    announce(found)
    return found


def _valued_fields(opened: Compiled, valued: _core.Valued, horizon: int | None) -> dict[str, Any]:
    values, gains, policy = valued.values(), valued.gains(), valued.actions()
    return {
        "policy": policy.reshape(values.shape) if policy.size > values.shape[1] else policy,
        "values": values[0],
        "gain": valued.value if gains.size else None,
        "gains": gains if gains.size else None,
        "_values": values,
        "_staged": horizon is not None,
        "_terms": opened.model._terms,
    }


def _solve_discounted(
    opened: Compiled,
    asked: _core.Question,
    gamma: float | None,
    caution: float | None,
    progress: Progress,
) -> Solution:
    solved = wait_for("Solving", progress, asked.solve_discounted)
    world, values = opened.model._world, solved.optimal_values()
    appraised = (
        _once(progress, partial(solved.appraise, world, caution)) if world.has_log else lambda: None
    )
    limited = _once(progress, partial(asked.within_step_limit, solved))
    warnings = cache(lambda: _announced(diagnoses(limited().warnings(opened.env_limit))))

    def whole() -> _core.Assessment:
        warnings()
        return limited()

    def interval(name: str) -> Estimate | None:
        figures = getattr(appraised(), name, (None,))
        return None if figures[0] is None else Estimate(*figures)

    best = solved.optimal[0]
    known = {
        "q": solved.optimal_q(),
        "policy": solved.optimal_policy(),
        "values": values,
        "optimal": Optimum._with({"value": best}, {"return_": lambda: whole().optimal[1]}),
        "gain": None,
        "gains": None,
        "_values": values[None],
        "_staged": False,
        "_gamma": gamma,
        "_terms": opened.model._terms,
        "_page": lambda: limited().solution_report(appraised()),
    }
    later: Later = {
        "greedy": lambda: Score._of(whole().figures),
        "warnings": warnings,
        "estimate": partial(interval, "estimate"),
        "logged": partial(interval, "logged"),
        "_text": lambda: asked.heading() + whole().solution_text(appraised()),
    }
    return Solution._with(known, later)


class _SolveKeywords(TypedDict, total=False):
    horizon: int | None
    average: bool
    caution: float | None
    max_steps: int | None
    exact: bool
    action_mask: bool
    progress: Progress


@overload
def solve(
    world: World,
    gamma: float | None = None,
    *,
    vary: None = None,
    **keywords: Unpack[_SolveKeywords],
) -> Solution: ...
@overload
def solve(
    world: World, gamma: float | None = None, *, vary: Varied, **keywords: Unpack[_SolveKeywords]
) -> list[Solution]: ...
def solve(
    world: World,
    gamma: float | None = None,
    *,
    vary: Varied | None = None,
    horizon: int | None = None,
    average: bool = False,
    caution: float | None = None,
    max_steps: int | None = None,
    exact: bool = False,
    action_mask: bool = False,
    progress: Progress = True,
) -> Solution | list[Solution]:
    """Works out a world's optimum. An environment must be one that is compiled.

    Args:
        gamma: The discount; by default 0.99, but 1 within a horizon.
        vary: Options of the world, each with a list of values. It gives a solution for each
            combination, the last option changing fastest.
        horizon: Count the rewards of just this many steps.
        average: Count the reward a step, in the long run.
        caution: How far to prefer a log's well-tried actions; by default 1, and 0 for not at all.
    """
    opened = open_world(world, action_mask)
    if isinstance(opened, Stepped):
        raise InputError(
            f"only a table can be solved, and this environment must be stepped: {opened.reason}. "
            "If it has a table P that you trust, use qtab.Model.from_gymnasium(env)"
        )
    answers = []
    for world_now in opened.varied(vary):
        given = _given(world_now, gamma=gamma, max_steps=max_steps)
        asked = _question(world_now, given, horizon, average, exact)
        answers.append(_solve(world_now, asked, gamma, horizon, caution, progress))
    return answers[0] if vary is None else answers


def _solve(
    opened: Compiled,
    asked: _core.Question,
    gamma: float | None,
    horizon: int | None,
    caution: float | None,
    progress: Progress,
) -> Solution:
    if caution is not None or opened.model._world.has_log:
        asked = wait_for("Weighing the log", progress is True, partial(asked.cautious, caution))
    if asked.discounted:
        solution = _solve_discounted(opened, asked, gamma, caution, progress)
        if solution.q.size <= _FEW_PAIRS:
            _ = solution.warnings  # They cost little here, and should be heard at once.
        return solution
    best = wait_for("Solving", progress, asked.solve)
    known: dict[str, Any] = _valued_fields(opened, best, horizon) | {
        "greedy": Score(best.value, None, None),
        "optimal": Optimum(best.value, None),
        "warnings": _announced(diagnoses(best.warnings())),
        "estimate": None,
        "logged": None,
        "_gamma": None if horizon is None else gamma,
        "_page": partial(best.report, None),
    }
    if horizon is not None:
        known["policy"] = known["policy"].reshape(-1, opened.model.n_states)
    later: Later = {
        "q": lambda: best.q().reshape(*known["policy"].shape, -1),
        "_text": lambda: asked.heading() + best.text(None),
    }
    return Solution._with(known, later)


def _roll_out(
    opened: Stepped, table: Floats | None, given: Assignments, episodes: int
) -> Evaluation:
    if table is None:
        raise InputError(f"the random policy is judged only in a model, and {opened.reason}")
    if np.any(np.isnan(table) | np.isposinf(table)):
        raise InputError("the table holds NaN or +inf; -inf marks an action that is not allowed")
    terms = opened.terms(len(table))
    figures, policy, found = opened.simulator.judge_table(
        opened.outline(), table, given, episodes, opened.state_names()
    )
    rollouts = Rollouts._of(figures)
    absent = ("gain", "gains", "values", "gap", "agreement", "_values", "_page")
    known = {
        "greedy": rollouts.means,
        "policy": policy,
        "optimal": Optimum(None, None),
        "verdict": "unknown",
        "rollouts": rollouts,
        "warnings": _announced(diagnoses(found)),
        "path": opened.path,
        "path_reason": opened.reason,
        "_staged": False,
        "_terms": terms,
        "_text": str(rollouts),
    }
    return Evaluation._with(dict.fromkeys(absent) | known, {})


def _finite(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None


def _judged(
    opened: Compiled,
    asked: _core.Question,
    valued: _core.Valued,
    horizon: int | None,
    noted: list[Diagnosis],
    progress: Progress,
) -> Evaluation:
    compared = _once(progress, valued.compare)
    known = _valued_fields(opened, valued, horizon) | {
        "rollouts": None,
        "path": opened.path,
        "path_reason": opened.reason,
    }
    later: Later = {"gap": lambda: compared().gap}
    if not asked.discounted:
        known |= {
            "greedy": Score(valued.value, None, None),
            "optimal": Optimum._with({"return_": None}, {"value": lambda: compared().optimum}),
            "agreement": None,
            "warnings": _announced(noted + diagnoses(valued.warnings())),
            "_page": lambda: valued.report(compared()),
        }
        later["verdict"] = lambda: compared().verdict
        later["_text"] = lambda: asked.heading() + valued.text(compared())
        return Evaluation._with(known, later)

    announce(noted)
    assessed = _once(progress, valued.assess)
    warnings = cache(lambda: noted + _announced(diagnoses(assessed().warnings(opened.env_limit))))
    limited = _once(progress, valued.within_step_limit)
    if math.prod(opened.shape) <= _FEW_PAIRS:
        warnings()  # They cost little here, and should be heard at once.
        known["greedy"], known["optimal"] = (
            Score._of(assessed().figures),
            Optimum(*assessed().optimal),
        )
        known["gap"] = assessed().figures["gap"]
    else:
        known["greedy"] = Score._with(
            {"value": valued.value},
            {"return_": lambda: _finite(limited()[0]), "success": lambda: _finite(limited()[1])},
        )
        known["optimal"] = Optimum._with(
            {}, {"value": lambda: compared().optimum, "return_": lambda: assessed().optimal[1]}
        )
    known["_page"] = lambda: assessed().report(valued)
    later |= {
        "warnings": warnings,
        "verdict": lambda: assessed().verdict,
        "agreement": lambda: Agreement(*assessed().agreement),
        "_text": lambda: asked.heading() + valued.text(None) + assessed().text(),
    }
    return Evaluation._with(known, later)


def _policy_numbers(opened: Compiled | Stepped, policy: Any, horizon: int | None) -> Floats:
    terms = opened.model._terms if isinstance(opened, Compiled) else opened.terms(opened.shape[0])
    if isinstance(policy, Solution | Run) or (
        isinstance(policy, Evaluation) and policy.policy.size
    ):
        return translated(policy.policy, policy._terms, terms)

    if (
        isinstance(opened, Compiled)
        and isinstance(policy, list | tuple)
        and all(isinstance(entry, Real) for entry in policy)
    ):
        return opened.model._world.listed_actions([float(entry) for entry in policy])

    def acting() -> Any:
        return (
            opened.model.allowed.any(axis=1)
            if isinstance(opened, Compiled)
            else np.ones(opened.shape[0])
        )

    return policy_array(
        terms, acting, policy.policy if isinstance(policy, Agent) else policy, horizon
    )


def _as_table(opened: Stepped, actions: Floats) -> Floats:
    if actions.shape != opened.shape[:1] or not np.isin(actions, np.arange(opened.shape[1])).all():
        raise InputError(
            f"when stepped, a policy needs one action for each of {opened.shape[0]} states"
        )
    table: Floats = (actions[:, None] == np.arange(opened.shape[1])).astype(np.float64)
    return table


def evaluate(
    world: World,
    q: ArrayLike | Mapping[Any, Any] | Run | Agent | None = None,
    gamma: float | None = None,
    *,
    policy: Any = None,
    horizon: int | None = None,
    average: bool = False,
    max_steps: int | None = None,
    exact: bool = False,
    action_mask: bool | None = None,
    step: bool = False,
    key: Key | None = None,
    eval_episodes: int = 1000,
    seed: int = 0,
    progress: Progress = True,
) -> Evaluation:
    """Judges `policy`, or the greedy policy of the table `q`, or with neither the random policy.

    `policy` is an action for each state, probabilities [state][action], a dict by state, a function
    of the state (and of the step, within a horizon), a `Solution` or a `Run`.

    In a table, an action worth -inf is chosen only if there is no other. A run or an agent stands
    for its table, and brings its own `gamma` (else 0.99); a run also its `action_mask` and `key`.
    A `Solution` brings its `gamma` too.

    The figures are exact in a model. A stepped environment gets `eval_episodes` rollouts from
    `seed`. The other keywords are those of `solve` and `train`.
    """
    if q is not None and policy is not None:
        raise InputError("q and policy each name a policy; give one")
    if isinstance(policy, Run | Agent) and is_env(world):
        q, policy = policy, None
    if isinstance(q, Solution):
        q, policy = None, q
    if isinstance(policy, str) and policy == "random":
        policy = None
    learned = q if isinstance(q, Run | Agent) else policy
    if isinstance(learned, Run | Agent) and gamma is None and horizon is None and not average:
        gamma = learned.settings["gamma"]
    if (
        isinstance(policy, Solution)
        and gamma is None
        and not average
        and policy._staged == (horizon is not None)
    ):
        gamma = policy._gamma
    if isinstance(q, Run) and action_mask is None:
        action_mask = is_env(world) and q._spaces.masked
    spaces = None
    if isinstance(q, Run | Agent):
        spaces = Spaces.parse(q._run.spaces, q._run.states, q._run.actions)
    keys = q._keys_for(key) if isinstance(q, Run) and is_env(world) else None
    if key is not None and keys is None:
        raise InputError("key is for a run that was trained with one, in its environment")
    opened = open_world(world, bool(action_mask), step, like=spaces, keys=keys)
    if (
        isinstance(q, Run)
        and isinstance(opened, Compiled)
        and q._terms.labelled
        and not q._has_labels_of(opened.model)
    ):
        q, policy = None, q
    values, noted = opened.in_own_order(q.q if isinstance(q, Run | Agent) else q)
    table = None if values is None else table_of(values, *opened.shape)
    if table is not None and spaces is not None and isinstance(opened, Compiled):
        table = opened.renumbered(table, spaces)
    given = _given(opened, gamma=gamma, max_steps=max_steps, seed=seed)

    if isinstance(opened, Stepped):
        if horizon is not None or average:
            raise InputError(f"horizon and average need a model, and {opened.reason}")
        if policy is not None:
            table = _as_table(opened, _policy_numbers(opened, policy, None))
        return _roll_out(opened, table, given, count_of("eval_episodes", eval_episodes))
    asked = _question(opened, given, horizon, average, exact)
    if policy is None:
        valued = wait_for("Judging", progress, partial(asked.value_table, table))
    else:
        numbers = _policy_numbers(
            opened, policy, None if horizon is None else count_of("horizon", horizon)
        )
        work = partial(asked.value_array, numbers.shape, np.ascontiguousarray(numbers).ravel())
        valued = wait_for("Judging", progress, work)
    return _judged(opened, asked, valued, horizon, noted, progress)
