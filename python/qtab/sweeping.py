"""Many seeds of every combination of settings."""

from __future__ import annotations

import contextlib
import io
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import InputError
from .blocks import Job, ModelJob, SteppedJob, blocks_through
from .figures import Diagnosis, Estimate, Optimum, Score, Training, announce, diagnoses
from .labels import Key, Keys
from .model import Model, Path
from .progress import Meter, Progress, wait_for
from .settings import SettingValues, SweepSettings, axes_of, count_of, rollout_count, window_text
from .worlds import Compiled, Stepped, World, is_env, open_world

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Cell:
    """One combination of settings. Each figure is a mean over its runs, with a 95% interval."""

    settings: SettingValues
    runs: int
    training: Training[Estimate]
    greedy: Score[Estimate]
    optimal: Optimum
    gap: Estimate
    figures: dict[str, Estimate] = field(repr=False)
    """Every figure, under the name of its column in `Sweep.to_pandas()`."""
    failed: Estimate
    """The share of runs whose verdict is "short"."""

    @classmethod
    def _of(cls, cell: dict[str, Any]) -> Cell:
        figures = {}
        for name, group, key in _core.declared_figures():
            figure = (cell[group] if group else cell)[key]
            figures[name] = Estimate(figure["mean"], figure["low"], figure["high"])
        return cls(
            cell["settings"],
            cell["runs"],
            Training._of(figures),
            Score._of(figures),
            Optimum(cell["optimal"]["value"], cell["optimal"]["return"]),
            figures["gap"],
            figures,
            Estimate(*(cell["failed"][key] for key in ("mean", "low", "high"))),
        )


class Sweep:
    """A sweep's cells and runs.

    Attributes:
        cells: In the order of the cross product.
        best: The cell that ranks first.
        steps: Of all the runs together.
        path, path_reason: As a `Run`'s.
    """

    def __init__(
        self, sweep: _core.Sweep, opened: Compiled | Stepped, unused: list[Diagnosis]
    ) -> None:
        self._sweep = sweep
        document = self.to_dict()
        self.cells = [Cell._of(cell) for cell in document["cells"]]
        self.best: Cell = self.cells[document["ranking"][0]]
        self.steps: int = document["steps"]
        self.seconds: float = document["seconds"]
        self.path, self.path_reason = opened.path, opened.reason
        self.warnings = diagnoses(sweep.warnings(opened.env_limit)) + unused

    def to_dict(self) -> dict[str, Any]:
        """What the command's `--json` prints, with the ranking and any curves."""
        return dict(json.loads(self._sweep.json()))

    def to_pandas(self) -> pandas.DataFrame:
        """One row a run, as in the command's `--csv`."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("this needs pandas: pip install 'qtab[pandas]'") from error
        # Before 3.1, pandas reads floats back exactly only when asked to.
        is_old = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
        exactly: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
        return pandas.read_csv(io.BytesIO(self._sweep.csv()), **exactly)

    def to_csv(self, path: Path) -> None:
        _core.write_file(os.fspath(path), self._sweep.csv())

    def report(self, path: Path) -> None:
        """Writes the HTML report. It has curves if the sweep had `checkpoints`."""
        _core.write_file(os.fspath(path), self._sweep.report().encode())

    def __repr__(self) -> str:
        return self._sweep.text().rstrip()


@contextlib.contextmanager
def _made_by(factory: Callable[[], World]) -> Iterator[World]:
    world = factory()
    try:
        yield world
    finally:
        if hasattr(world, "close"):
            world.close()


def _sweep_elsewhere(
    world: _core.World | None, plan: _core.Plan, job: Job, executor: Any, progress: Progress
) -> _core.Sweep:
    def work(task: _core.Task) -> _core.Sweep:
        with contextlib.closing(blocks_through(executor, job, task)) as blocks:
            return _core.sweep_through(world, plan, blocks, task)

    return wait_for("Sweeping", progress, work)


def _sweep_model(
    model: Model, plan: _core.Plan, executor: Any, threads: int, progress: Progress
) -> _core.Sweep:
    if executor is not None:
        job = ModelJob(model, threads or 1)
        return _sweep_elsewhere(model._world, plan, job, executor, progress)
    return wait_for("Sweeping", progress, partial(_core.sweep_here, model._world, plan, threads))


def _sweep_stepped(
    job: SteppedJob, plan: _core.Plan, executor: Any, progress: Progress
) -> _core.Sweep:
    if executor is not None:
        return _sweep_elsewhere(None, plan, job, executor, progress)
    # On the calling thread, since some environments work on no other.
    with Meter("Sweeping", progress) as meter:

        def results(part: _core.Plan) -> Iterator[bytes]:
            for index in range(part.total_runs):
                yield job.run_one(part, index)
                meter((index + 1) / part.total_runs)

        return _core.sweep_through(None, plan, results, _core.Task())


def sweep(
    world: World | Callable[[], World],
    *,
    runs: int = 100,
    executor: Any = None,
    threads: int | None = None,
    window: tuple[int | None, int | None] | None = None,
    checkpoints: int = 0,
    watch: tuple[Any, Any] | None = None,
    within: float = 0.01,
    rank_by: str | None = None,
    exact: bool = False,
    action_mask: bool = False,
    step: bool = False,
    key: Key | None = None,
    caution: float | None = None,
    reward_range: tuple[float, float] | None = None,
    eval_episodes: int | None = None,
    progress: Progress = True,
    **settings: Unpack[SweepSettings],
) -> Sweep:
    """Trains every combination of settings, each of which may be a list, and ranks them.

    Run i of a cell equals `train` with `seed + i`, to the bit, wherever it is carried out.

    Args:
        world: As for `train`, or a function that makes an environment. Each stepped run then gets
            a new one; with an executor, that is the only way to step.
        runs: Seeds for each cell.
        executor: A Dask client or a `concurrent.futures` executor.
        threads: The default is one a core here, and one for each of an executor's tasks.
        checkpoints: Record curves at this many points.
        watch: A (state, action), for a curve of how often that action is taken there.
        within: A run that ends with a wider gap falls short.
        rank_by: A figure's column in `to_pandas()`.

    The other keywords are those of `train`.
    """
    factory = world if callable(world) and not is_env(world) else None
    if factory is None:
        open_env: Any = partial(contextlib.nullcontext, world)
    else:
        open_env = partial(_made_by, factory)
    with open_env() as opened:
        opened = open_world(opened, action_mask, step, keys=None if key is None else Keys(key))
    opened = opened.for_learning(caution, progress)
    if watch is not None and key is not None:
        raise InputError("watch needs a state's number, which differs from run to run with key")
    if (
        watch is not None
        and isinstance(opened, Compiled)
        and opened.model._terms.like(watch[0]).labelled
    ):
        watch = opened.model._terms.row_of(watch[0]), opened.model._terms.column_of(watch[1])
    axes = [(name, [opened.limited(name, t) for t in texts]) for name, texts in axes_of(settings)]
    plan = _core.make_plan(
        opened.outline(reward_range),
        axes,
        count_of("runs", runs),
        window_text(window),
        count_of("checkpoints", checkpoints, 0),
        watch,
        within,
        rank_by or "",
        exact,
        None if isinstance(opened, Compiled) else rollout_count(eval_episodes),
    )
    if isinstance(opened, Compiled):
        thread_count = 0 if threads is None else count_of("threads", threads)
        native = _sweep_model(opened.model, plan, executor, thread_count, progress)
    elif executor is not None and factory is None:
        raise InputError(
            f"this environment must be stepped ({opened.reason}), so an executor needs a "
            "function that makes one, such as functools.partial(gymnasium.make, name)"
        )
    else:
        job = SteppedJob(open_env, action_mask, key)
        native = _sweep_stepped(job, plan, executor, progress)
    result = Sweep(native, opened, diagnoses(plan.unused([name for name, _ in axes])))
    announce(result.warnings)
    return result
