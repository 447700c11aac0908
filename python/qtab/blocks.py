"""Blocks of a sweep's runs, and the executors that carry them out. Scheduling is theirs."""

from __future__ import annotations

import concurrent.futures
import contextlib
import hashlib
import math
import os
import pickle
import sys
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from . import _core
from .labels import Key, Keys
from .model import Model
from .progress import TICK_SECONDS
from .worlds import Stepped

LANES = 32
FULL_BLOCK = 8 * LANES  # Lanes idle as a block ends, and with this many runs that hardly counts.
LARGEST_BLOCK = 2048 * LANES
FEWEST_BLOCKS = 64  # Workers may join a cluster after the sweep has begun.


Block: TypeAlias = _core.Plan  # Of just the block's runs.


class Job(Protocol):
    """All that a sweep's blocks have in common. A worker gets it once."""

    def block_size(self, runs: int, workers: int) -> int: ...
    def run(self, block: Block) -> bytes: ...


def _balanced_size(runs: int, workers: int) -> int:
    return math.ceil(runs / max(8 * workers, FEWEST_BLOCKS))


@dataclass(frozen=True)
class ModelJob:
    models: list[Model]
    threads: int

    def block_size(self, runs: int, workers: int) -> int:
        size = max(_balanced_size(runs, workers), min(FULL_BLOCK, math.ceil(runs / workers)))
        return min(math.ceil(size / LANES) * LANES, LARGEST_BLOCK)

    def run(self, block: Block) -> bytes:
        return _core.run_block([model._world for model in self.models], block, self.threads)


@dataclass(frozen=True)
class SteppedJob:
    open_env: Callable[[], contextlib.AbstractContextManager[Any]]
    action_mask: bool
    key: Key | None = None

    def block_size(self, runs: int, workers: int) -> int:
        return _balanced_size(runs, workers)

    def run(self, block: Block) -> bytes:
        return b"".join(self.run_one(block, turn) for turn in range(block.turns))

    def run_one(self, plan: _core.Plan, turn: int) -> bytes:
        with self.open_env() as env:
            opened = Stepped(
                env, "", self.action_mask, keys=None if self.key is None else Keys(self.key)
            )
            return opened.simulator.run_of_sweep(opened.outline(), plan, turn)


def _blocks(job: Job, plan: _core.Plan, workers: int) -> list[Block]:
    runs = plan.turns
    size = job.block_size(runs, max(workers, 1))
    return [plan.part(first, min(size, runs - first)) for first in range(0, runs, size)]


def _run_block(block: Block, job: Job) -> bytes:
    return job.run(block)


def _same_job(job: Job) -> Job:
    return job


class DaskBlocks:
    """The job is a task's result: workers fetch it once, and Dask remakes it if all copies die."""

    def __init__(self, client: Any, job: Job, task: _core.Task) -> None:
        self._client, self._job, self._task = client, job, task
        with warnings.catch_warnings():
            # Dask would have us scatter a large model, which a dying worker could lose for good.
            warnings.filterwarnings("ignore", "Sending large graph")
            self._shared = client.submit(_same_job, job, key=f"qtab-job-{uuid.uuid4().hex}")
        self._futures: list[Any] = []

    def __call__(self, plan: _core.Plan) -> Iterator[bytes]:
        blocks = _blocks(self._job, plan, sum(self._client.nthreads().values()))
        self._futures = self._client.map(_run_block, blocks, job=self._shared, pure=False)
        for future in self._futures:
            while not self._wait(future):
                if self._task.stopped:
                    return
                self._task.share_done = sum(f.done() for f in self._futures) / len(blocks)
            yield future.result()

    @staticmethod
    def _wait(future: Any) -> bool:
        distributed = sys.modules["distributed"]
        with contextlib.suppress(distributed.TimeoutError):
            future.exception(timeout=TICK_SECONDS)
        return bool(future.done())

    def close(self) -> None:
        self._client.cancel([*self._futures, self._shared])


_last_job: dict[str, Job] = {}
_last_job_lock = threading.Lock()


def _run_by_digest(block: Block, digest: str, file: str, pickled: bytes | None) -> bytes | None:
    """None if this worker has not got the job and cannot see the file that holds it."""
    with _last_job_lock:
        if digest not in _last_job:
            if pickled is None:
                with contextlib.suppress(OSError):
                    pickled = Path(file).read_bytes()
            if pickled is None or hashlib.sha256(pickled).hexdigest() != digest:
                return None
            _last_job.clear()
            _last_job[digest] = pickle.loads(pickled)
        job = _last_job[digest]
    return job.run(block)


class ExecutorBlocks:
    """A `concurrent.futures` executor cannot address a worker, so each fetches the job itself.

    One on this machine reads it from a temporary file. Any other answers that it lacks the job,
    and the block goes out again with it. A stepped job is small, and goes with every block.
    """

    def __init__(self, executor: Any, job: Job, task: _core.Task) -> None:
        self._executor, self._job, self._task = executor, job, task
        self._workers: int = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
        self._pending: dict[concurrent.futures.Future[Any], int] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="qtab-")
        self._file = os.path.join(self._folder.name, "job")
        self._pickled = pickle.dumps(job) if isinstance(job, ModelJob) else b""
        self._digest = hashlib.sha256(self._pickled).hexdigest()
        Path(self._file).write_bytes(self._pickled)

    def _submit(self, block: Block, with_job: bool) -> Any:
        if not self._pickled:
            return self._executor.submit(_run_block, block, self._job)
        pickled = self._pickled if with_job else None
        return self._executor.submit(_run_by_digest, block, self._digest, self._file, pickled)

    def __call__(self, plan: _core.Plan) -> Iterator[bytes]:
        blocks = _blocks(self._job, plan, self._workers)
        results: dict[int, bytes] = {}
        sent = handed = 0
        while handed < len(blocks) and not self._task.stopped:
            # Only a few are out at a time, so that few can come back for want of the job.
            while sent < len(blocks) and len(self._pending) < 2 * self._workers:
                self._pending[self._submit(blocks[sent], with_job=False)] = sent
                sent += 1
            done, _ = concurrent.futures.wait(self._pending, TICK_SECONDS, "FIRST_COMPLETED")
            # `wait` never returns a future that was cancelled while it was queued.
            if any(future.cancelled() for future in self._pending):
                raise RuntimeError("the executor cancelled the sweep's blocks; was it shut down?")
            for future in done:
                number = self._pending.pop(future)
                if (result := future.result()) is None:
                    self._pending[self._submit(blocks[number], with_job=True)] = number
                else:
                    results[number] = result
            self._task.share_done = (handed + len(results)) / len(blocks)
            while handed in results:
                yield results.pop(handed)
                handed += 1

    def close(self) -> None:
        for future in self._pending:
            future.cancel()
        self._folder.cleanup()


def blocks_through(executor: Any, job: Job, task: _core.Task) -> DaskBlocks | ExecutorBlocks:
    distributed = sys.modules.get("distributed")
    if distributed is not None and isinstance(executor, distributed.Client):
        return DaskBlocks(executor, job, task)
    if not hasattr(executor, "submit"):
        raise TypeError(
            "executor must be a Dask client or a concurrent.futures executor, "
            f"not {type(executor).__name__}"
        )
    return ExecutorBlocks(executor, job, task)
