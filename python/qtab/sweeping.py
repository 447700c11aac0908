"""Many seeds of every combination of settings."""

from __future__ import annotations

import contextlib
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import InputError
from .blocks import Job, ModelJob, SteppedJob, blocks_through
from .figures import Diagnosis, Estimate, Optimum, Score, Training, announce, diagnoses
from .labels import Key, Keys
from .model import Path
from .progress import Meter, Progress, wait_for
from .rules import Rule
from .settings import (
    SettingValues,
    SweepSettings,
    assignments_of,
    axes_of,
    count_of,
    rollout_count,
    window_text,
)
from .worlds import Compiled, Stepped, Varied, World, is_env, open_world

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
    world: dict[str, Any] | None = field(repr=False)
    """Its `name` and `options`, as in the JSON; None for a stepped environment."""

    @classmethod
    def _of(cls, cell: dict[str, Any], world: dict[str, Any] | None) -> Cell:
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
            cell.get("world", world),
        )


class Sweep:
    """A sweep's cells and runs.

    Attributes:
        cells: In the order of the cross product, world by world.
        best: The cell that ranks first; of several worlds, in the first.
        steps: Of all the runs together.
        path, path_reason: As a `Run`'s.
    """

    def __init__(
        self, sweep: _core.Sweep, opened: Compiled | Stepped, unused: list[Diagnosis]
    ) -> None:
        self._sweep = sweep
        document = self.to_dict()
        self.cells = [Cell._of(cell, document["world"]) for cell in document["cells"]]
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
        return self._frame(of_curves=False)

    def curves(self) -> pandas.DataFrame:
        """One row a run and checkpoint, as in the command's `--curves`. It needs `checkpoints`."""
        return self._frame(of_curves=True)

    def compare(self, i: int, j: int, figure: str) -> Estimate:
        """A column of `to_pandas()` in `cells[i]` less that in `cells[j]`, paired by seed.

        A figure that only `curves()` has, such as "regret", is taken at the last checkpoint.
        """
        numbers = (count_of("a cell", n + len(self.cells) * (n < 0), 0) for n in (i, j))
        return Estimate(*self._sweep.compare(next(numbers), next(numbers), figure))

    def _frame(self, of_curves: bool) -> pandas.DataFrame:
        try:
            import pandas
        except ImportError as error:
            raise ImportError("this needs pandas: pip install 'qtab[pandas]'") from error
        # Before 3.1, pandas reads floats back exactly only when asked to.
        is_old = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
        exactly: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
        return pandas.read_csv(io.BytesIO(self._sweep.csv(of_curves)), **exactly)

    def to_csv(self, path: Path) -> None:
        _core.write_file(os.fspath(path), self._sweep.csv(False))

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


Files = tuple[str | None, str | None, bool]


def _sweep_elsewhere(
    world: _core.World | None,
    plan: _core.Plan,
    files: Files,
    job: Job,
    executor: Any,
    progress: Progress,
) -> _core.Sweep:
    def work(task: _core.Task) -> _core.Sweep:
        with contextlib.closing(blocks_through(executor, job, task)) as blocks:
            return _core.sweep_through(world, plan, files, blocks, task)

    return wait_for("Sweeping", progress, work)


def _sweep_models(
    job: ModelJob, plan: _core.Plan, files: Files, executor: Any, progress: Progress
) -> _core.Sweep:
    worlds = [model._world for model in job.models]
    plan = plan.resolved(worlds)
    if executor is not None:
        job = replace(job, threads=job.threads or 1)
        return _sweep_elsewhere(worlds[0], plan, files, job, executor, progress)
    work = partial(_core.sweep_here, worlds, plan, files, job.threads)
    return wait_for("Sweeping", progress, work)


def _sweep_stepped(
    job: SteppedJob, plan: _core.Plan, files: Files, executor: Any, progress: Progress
) -> _core.Sweep:
    if executor is not None:
        return _sweep_elsewhere(None, plan, files, job, executor, progress)
    # On the calling thread, since some environments work on no other.
    with Meter("Sweeping", progress) as meter:

        def results(part: _core.Plan) -> Iterator[bytes]:
            for turn in range(part.turns):
                yield job.run_one(part, turn)
                meter((turn + 1) / part.turns)

        return _core.sweep_through(None, plan, files, results, _core.Task())


def _opener(world: Any) -> Callable[[], contextlib.AbstractContextManager[Any]]:
    if callable(world) and not is_env(world):
        return partial(_made_by, world)
    return partial(contextlib.nullcontext, world)


def _files_of(csv: Path | None, curves: Path | None, resume: bool) -> Files:
    if csv is not None and curves is not None and os.path.realpath(csv) == os.path.realpath(curves):
        raise InputError(f"csv and curves both name {os.fspath(csv)!r}")
    runs_path, curves_path = (None if path is None else os.fspath(path) for path in (csv, curves))
    return runs_path, curves_path, bool(resume)


def sweep(
    world: World | Callable[[], World] | Sequence[World],
    *,
    runs: int = 100,
    cells: Iterable[Mapping[str, Any]] | None = None,
    vary: Varied | None = None,
    csv: Path | None = None,
    curves: Path | None = None,
    resume: bool = False,
    executor: Any = None,
    threads: int | None = None,
    window: tuple[int | None, int | None] | None = None,
    checkpoints: int | None = None,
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
            a new one; with an executor, that is the only way to step. Or a list of worlds.
        runs: Seeds for each cell.
        cells: The settings of chosen cells. Each is crossed with the other keywords.
        vary: Options of the world, each with a list of values.
        csv, curves: Files that get `to_pandas()` and `curves()` as the sweep goes.
        resume: Make only the runs that those files lack.
        executor: A Dask client or a `concurrent.futures` executor.
        threads: The default is one a core here, and one for each of an executor's tasks.
        checkpoints: Record curves at this many points; by default 50 with `curves`, else none.
        watch: A (state, action), for a curve of how often that action is taken there.
        within: A run that ends with a wider gap falls short.
        rank_by: A figure's column in `to_pandas()`.

    The other keywords are those of `train`.
    """
    listed = list(world) if isinstance(world, list | tuple) else [world]
    if not listed or (cells is not None and not (cells := list(cells))):
        raise InputError("a sweep needs a world, and a cell")
    worlds: list[Compiled | Stepped] = []
    for one in listed:
        with _opener(one)() as made:
            opened = open_world(made, action_mask, step, keys=None if key is None else Keys(key))
        if isinstance(opened, Stepped) and (vary or len(listed) > 1):
            raise InputError(
                f"several worlds need tables, and this environment is stepped: {opened.reason}"
            )
        variants = opened.varied(vary) if isinstance(opened, Compiled) else [opened]
        worlds += [variant.for_learning(caution, progress) for variant in variants]
    opened = worlds[0]
    if watch is not None and key is not None:
        raise InputError("watch needs a state's number, which differs from run to run with key")
    if (
        watch is not None
        and isinstance(opened, Compiled)
        and opened.model._terms.like(watch[0]).labelled
    ):
        watch = opened.model._terms.row_of(watch[0]), opened.model._terms.column_of(watch[1])

    def limited(name: str, text: str) -> str:
        for each in worlds:
            text = each.limited(name, text)
        return text

    axes = [(name, [limited(name, text) for text in texts]) for name, texts in axes_of(settings)]
    chosen = [[(n, limited(n, text)) for n, text in assignments_of(cell)] for cell in cells or ()]
    if checkpoints is None:
        checkpoints = 0 if curves is None else _core.usual_checkpoints
    plan = _core.make_plan(
        axes,
        chosen,
        count_of("runs", runs),
        window_text(window),
        count_of("checkpoints", checkpoints, 0),
        watch,
        within,
        rank_by or "",
        exact,
        None if isinstance(opened, Compiled) else rollout_count(eval_episodes),
    )
    resolved = plan.resolved(opened.outline(reward_range))
    files = _files_of(csv, curves, resume)
    models = [each.model for each in worlds if isinstance(each, Compiled)]
    if models:
        job = ModelJob(models, 0 if threads is None else count_of("threads", threads))
        native = _sweep_models(job, plan, files, executor, progress)
    elif executor is not None and is_env(listed[0]):
        raise InputError(
            f"this environment must be stepped ({opened.reason}), so an executor needs a "
            "function that makes one, such as functools.partial(gymnasium.make, name)"
        )
    else:
        stepped = SteppedJob(_opener(listed[0]), action_mask, key)
        native = _sweep_stepped(stepped, resolved, files, executor, progress)
    given = [name for name, _ in axes] + [name for cell in chosen for name, _ in cell]
    result = Sweep(native, opened, diagnoses(resolved.unused(list(dict.fromkeys(given)))))
    # JSON knows a rule only by its name, which is not enough to run it again.
    programs = [text for name, texts in axes if name == "algorithm" for text in texts]
    programs += [dict(cell).get("algorithm", "") for cell in chosen]
    rules = {rule: rule for rule in map(Rule, {text for text in programs if "\n" in text})}
    for cell in result.cells:
        name = cell.settings["algorithm"]
        cell.settings["algorithm"] = rules.get(name, name)
    announce(result.warnings)
    return result
