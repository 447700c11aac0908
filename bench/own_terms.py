"""Times solving and evaluating beside SciPy, building models, and long logs."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import resource
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import operations
import pandas
import qtab


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def ratio(theirs: Callable[[], Any], ours: Callable[[], Any]) -> float:
    """The median of their time over ours, in turns. The answers must agree."""
    ratios = []
    for _ in range(5):
        (slow, expected), (fast, found) = seconds(theirs), seconds(ours)
        assert np.abs(found - expected).max() <= 1e-8 * np.abs(expected).max()
        ratios.append(slow / fast)
    return statistics.median(ratios)


def against_scipy(make: Callable[[], operations.Problem]) -> None:
    problem = make()
    building = min(seconds(partial(qtab.Model.from_arrays, *problem))[0] for _ in range(3))
    model = qtab.Model.from_arrays(*problem)
    policy = qtab.solve(model, progress=False).policy
    ratios = (
        ratio(partial(operations.optimal_values, problem), lambda: qtab.solve(model).values),
        ratio(
            partial(operations.optimal_gain, problem), lambda: qtab.solve(model, average=True).gain
        ),
        ratio(
            partial(operations.policy_values, problem, policy),
            lambda: qtab.evaluate(model, policy=policy).values,
        ),
    )
    each = 1e9 * building / sum(matrix.nnz for matrix in problem[0])
    print(
        f"| {make.__name__} | {model.n_states:,} | {each:.0f} ns |",
        *(f"{r:.1f}x |" for r in ratios),
        flush=True,
    )


def _stock(state: tuple[int, int], order: int) -> Iterator[tuple[float, Any, float, bool]]:
    stock, coming = state
    for demand in range(10):
        left = max(stock - demand, 0)
        yield 0.1, (min(left + coming, 600), order), 5 * (stock - left) - left / 9 - order, False


def _walk(place: int, step: int) -> list[tuple[float, Any, float, bool]]:
    return [(0.8, (place + step) % 200_000, -1, False), (0.2, place, -1, False)]


def _board(marks: str, square: int) -> list[tuple[float, Any, float, bool]]:
    turned = marks[:square] + ("o" if marks[square] == "x" else "x") + marks[square + 1 :]
    return [(0.9, turned, -1, "x" not in turned), (0.1, marks, -1, False)]


def overhead(start: Any, actions: Any, outcomes: Callable[[Any, Any], Any]) -> None:
    def calls() -> None:
        for state in states:
            for action in actions:
                for _ in outcomes(state, action):
                    pass

    build = partial(qtab.Model.from_function, start, actions, outcomes)
    states = build().states
    added = statistics.median(seconds(build)[0] / seconds(calls)[0] - 1 for _ in range(5))
    print(f"from_function on {outcomes.__name__[1:]} adds {added:.0%}", flush=True)


def long_log(rows: int, folder: Path) -> None:
    random, states = np.random.default_rng(0), rows // 500
    successors = random.integers(states, size=(states, 5, 20))
    state, steps = random.integers(states, size=rows // 100), []
    for _ in range(100):
        action = random.integers(5, size=len(state))
        following = successors[state, action, random.integers(20, size=len(state))]
        steps.append((np.arange(len(state)), state, action, following))
        state = following
    log = pandas.DataFrame(
        np.transpose(steps, (2, 0, 1)).reshape(-1, 4),
        columns=["episode", "state", "action", "next_state"],
    )
    log["reward"] = np.sin(log.state * (1 + log.action)) + random.normal(size=rows)
    log.to_csv(folder / "log.csv", index=False)
    program = "import qtab, sys; qtab.solve(sys.argv[1], progress=False).estimate.mean"
    taken, _ = seconds(
        partial(subprocess.run, [sys.executable, "-c", program, folder / "log.csv"], check=True)
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"A log of {rows:,} rows loads and solves in {taken:.1f} s and {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    parts = sys.argv[1:] or ["logs", "functions", "solvers"]
    for rows in (1_000_000, 10_000_000) if "logs" in parts else ():
        with tempfile.TemporaryDirectory() as folder:
            long_log(rows, Path(folder))
    if "functions" in parts:
        overhead((0, 0), range(12), _stock)
        overhead(0, [1, -1], _walk)
        overhead("x" * 15, range(15), _board)
    if "solvers" in parts:
        print("| Problem | States | `from_arrays` | `solve` | Average | `evaluate` |")
        for make in operations.PROBLEMS:
            against_scipy(make)
