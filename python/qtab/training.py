"""Training one run."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _core
from ._core import InputError
from .figures import Diagnosis, Rollouts, announce, diagnoses
from .labels import Key, Keys
from .progress import Meter, Progress, wait_for
from .run import Run
from .settings import (
    Settings,
    assignments_of,
    lists_settings,
    rollout_count,
    split_first_table,
    window_text,
)
from .worlds import Compiled, Stepped, World, is_env, open_world

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _run_in(opened: Compiled | Stepped, native: _core.Run, exact: bool) -> Run:
    if isinstance(opened, Stepped):
        opened.describe_in(native)
    run = Run(native, opened.reason, exact)
    if isinstance(opened, Compiled):
        run._terms = opened.model._terms
    elif opened.keys is not None:
        run._terms, run._key = opened.terms(native.states), opened.keys.key
    return run


def _carry_out(
    native: _core.Run,
    opened: Compiled | Stepped,
    window: tuple[int | None, int | None] | None,
    eval_episodes: int | None,
    exact: bool,
    progress: Progress,
    noted: list[Diagnosis],
) -> Run:
    span = window_text(window)
    episodes = rollout_count(eval_episodes)
    try:
        if isinstance(opened, Compiled):
            trained, seconds = wait_for("Training", progress, lambda task: native.train(span, task))
        else:
            with Meter("Training", progress) as meter:
                trained, seconds = opened.simulator.train(native, span, meter)
        run = _run_in(opened, native, exact)
        run._trained, run.seconds = trained, seconds
        if isinstance(opened, Compiled):
            run._env_limit = opened.env_limit
            run._assessment = run._judge(progress is True)
        else:
            figures, found = opened.simulator.judge_run(native, episodes)
            run.rollouts = None if figures is None else Rollouts._of(figures)
            run._noted = diagnoses(found)
        run._noted += noted
        announce(run.warnings)
    except BaseException as error:
        # Through `vars`, since an exception's class may forbid new attributes.
        vars(error)["run"] = _run_in(opened, native, exact)
        raise
    return run


@lists_settings
def train(
    world: World,
    *,
    window: tuple[int | None, int | None] | None = None,
    exact: bool = False,
    action_mask: bool = False,
    step: bool = False,
    key: Key | None = None,
    caution: float | None = None,
    reward_range: tuple[float, float] | None = None,
    eval_episodes: int | None = None,
    progress: Progress = True,
    **settings: Unpack[Settings],
) -> Run:
    """Learns a world, and judges the result. Any exception on the way has the work as `run`.

    Args:
        world: A built-in's name, a file's path, a `Model` or a Gymnasium environment.
        window: The first and last episode that `Run.training` covers, counted from 1.
        exact: Judge a large world exactly, however long that takes.
        action_mask: Keep to the environment's `info["action_mask"]`.
        step: Step the environment even if its table could be compiled.
        key: Makes any observation a hashable state. The table then grows as states appear.
        caution: How far to prefer a log's well-tried actions; by default 1, and 0 for not at all.
        reward_range: A stepped environment's lowest and highest reward, for an optimistic start.
        eval_episodes: Rollouts that judge a stepped environment's policy; 0 for none. The default
            is as many as take a fortieth of the training's steps, and at least 10.
        progress: False for silence, or a function to call with the share done.
        settings: As below. `q_init` may also be a whole table.
    """
    opened = open_world(world, action_mask, step, keys=None if key is None else Keys(key))
    opened = opened.for_learning(caution, progress)
    if key is not None and np.ndim(settings.get("q_init", 0)) > 0:  # type: ignore[arg-type]
        raise InputError("with key, q_init is one number, since the states are not yet known")
    noted: list[Diagnosis] = []
    if "q_init" in settings:
        settings["q_init"], noted = opened.in_own_order(settings["q_init"])
    given, table = split_first_table(settings, *opened.shape)
    given = [(name, opened.limited(name, text)) for name, text in given]
    if isinstance(opened, Compiled):
        native = _core.start_run(opened.model._world, given, table)
        native.spaces = opened.model._spaces
    else:
        if table is not None and action_mask:
            table[np.isneginf(table)] = 0  # The environment's masks will say what is allowed.
        native = _core.start_run(opened.outline(reward_range), given, table)
    unused = diagnoses(native.unused([name for name, _ in given]))
    return _carry_out(native, opened, window, eval_episodes, exact, progress, noted + unused)


def resume(
    run: Run,
    env: World | None = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    action_mask: bool | None = None,
    key: Key | None = None,
    eval_episodes: int | None = None,
    progress: Progress = True,
) -> Run:
    """Trains a copy of a run further. In a model, it equals one longer run to the bit.

    With no budget, it finishes an interrupted run, or does as much again. A stepped run needs its
    `env`, and goes on from a new episode. It keeps to masks if it did before, unless `action_mask`
    says otherwise. A run that had a `key` needs it again once it has been saved or pickled.
    """
    native = run._run.resumed(assignments_of({"episodes": episodes, "steps": steps}))
    opened: Compiled | Stepped
    if key is not None and not run._spaces.keyed:
        raise InputError("key is for a run that was trained with one")
    if run.model is not None:
        if env is not None:
            raise InputError("this run has its own model, and resumes in that; leave env out")
        opened = Compiled(run.model, run.path_reason, run._env_limit)
    elif env is None or not is_env(env):
        raise InputError(
            "this run has no model, so it needs its environment to go on: a Gymnasium one, or "
            "qtab.Env(world). qtab.train(world, q_init=run.q) starts a new run from its table"
        )
    else:
        masked = run._masked if action_mask is None else action_mask
        opened = open_world(env, masked, step=True, like=run._spaces, keys=run._keys_for(key))
        assert isinstance(opened, Stepped)
        opened.reason = run.path_reason
        if opened.shape != run.q.shape:
            raise InputError(f"the run's table is {run.q.shape}, the environment's {opened.shape}")
    return _carry_out(native, opened, None, eval_episodes, run._exact, progress, [])
