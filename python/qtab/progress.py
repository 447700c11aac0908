"""Waiting for long work: progress on standard error, and Ctrl-C."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from . import _core

Result = TypeVar("Result")
Progress = bool | Callable[[float], object]

TICK_SECONDS = 0.1
QUIET_SECONDS = 2.0


def _tell(text: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # A closed stream must not cost the work.
        print(text, end="", file=sys.stderr, flush=True)


class Meter:
    """Shows the share done, once the work has gone on long enough to wonder about."""

    def __init__(self, what: str, progress: Progress) -> None:
        self._what = what
        self._progress = progress
        self._began = time.monotonic()
        self._due = QUIET_SECONDS
        self._showing = False

    def __enter__(self) -> Meter:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and callable(self._progress):
            self._progress(1.0)
        if self._showing:
            _tell(f"\r{'':60}\r")

    def __call__(self, share_done: float) -> None:
        seconds = time.monotonic() - self._began
        if callable(self._progress):
            self._progress(share_done)
        elif self._progress and seconds >= self._due and sys.stderr is not None:
            self._show(share_done, seconds)

    def _show(self, share_done: float, seconds: float) -> None:
        line = f"{self._what}: {seconds:.0f} s so far"
        if share_done > 0:
            left = seconds * (1 / share_done - 1)
            line = f"{self._what}: {share_done:.0%}, about {left:.0f} s left"
        with contextlib.suppress(ValueError):
            self._showing = sys.stderr.isatty() or "ipykernel" in sys.modules
        # A log keeps every line, so it gets ever fewer.
        self._due = seconds + (0.25 if self._showing else max(QUIET_SECONDS, seconds / 4))
        _tell(f"\r{line:60}" if self._showing else line + "\n")


def wait_for(what: str, progress: Progress, work: Callable[[_core.Task], Result]) -> Result:
    """Does native work on a thread of its own, so that this one stays free to take Ctrl-C."""
    task = _core.Task()
    outcome: Future[Result] = Future()
    # Not `Thread.join`, which takes a thread for finished once Ctrl-C has interrupted the wait.
    finished = threading.Event()

    def run() -> None:
        try:
            outcome.set_result(work(task))
        except BaseException as error:
            outcome.set_exception(error)
        finished.set()

    thread = threading.Thread(target=run, name="qtab")
    try:
        thread.start()
        with Meter(what, progress) as meter:
            while not finished.wait(TICK_SECONDS):
                meter(task.share_done)
    finally:
        task.stop()
        if thread.is_alive():
            finished.wait()
    return outcome.result()
