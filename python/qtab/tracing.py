"""The steps of a run, one by one."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import InputError
from .figures import announce, diagnoses
from .progress import Progress, wait_for
from .settings import Settings, count_of, split_first_table, window_text
from .worlds import Compiled, World, open_world

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Trace(list[dict[str, Any]]):
    """A dict for each step, as `qtab trace --json` prints them. `print` shows the arithmetic."""

    _worked: Callable[[], bytes]

    def __str__(self) -> str:
        return self._worked().decode().strip("\n")

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def trace(
    world: World,
    *,
    episode: int | tuple[int | None, int | None] | None = None,
    state: Any = None,
    action: Any = None,
    action_mask: bool = False,
    caution: float | None = None,
    progress: Progress = True,
    **settings: Unpack[Settings],
) -> Trace:
    """The steps of the run that `train` makes with these settings, each with its updates.

    With no budget and no selection, it stops after three episodes.

    Args:
        episode: Keep only this episode, or those from the first to the last, counted from 1.
        state, action: Keep only the steps from this state, or that take this action.
    """
    opened = open_world(world, action_mask).for_learning(caution, progress)
    if not isinstance(opened, Compiled):
        raise InputError(f"a trace needs a table, and this environment is stepped: {opened.reason}")
    model = opened.model

    def number_of(label: Any, by_label: Callable[[Any], int], by_name: Callable[[str], int]) -> Any:
        named = isinstance(label, str) and not model._terms.labelled
        return None if label is None else (by_name if named else by_label)(label)

    row = number_of(state, model._terms.row_of, model._world.find_state)
    column = number_of(action, model._terms.column_of, model._world.find_action)
    span = episode if episode is None or isinstance(episode, tuple | list) else (episode, episode)
    if settings.get("episodes") is None and settings.get("steps") is None:
        if span is not None and span[-1] is not None:
            settings["episodes"] = count_of("episode", span[-1])
        elif (span, row, column) == (None, None, None):
            settings["episodes"] = _core.usual_traced_episodes
    if "q_init" in settings:
        settings["q_init"], noted = opened.in_own_order(settings["q_init"])
        announce(noted)
    given, table = split_first_table(settings, *opened.shape)
    given = [(name, opened.limited(name, text)) for name, text in given]
    run = _core.start_run(model._world, given, table)
    announce(diagnoses(run.unused([name for name, _ in given])))

    def text(worked: bool) -> bytes:
        work = partial(_core.trace, run, window_text(span), row, column, worked)
        return wait_for("Tracing", progress is True, work)

    steps = Trace(json.loads(b"[" + b",".join(text(False).splitlines()) + b"]"))
    steps._worked = partial(text, True)
    return steps
