"""Local processes and Dask clusters, behind the one interface that the runner needs."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any, Protocol
from weakref import WeakSet

from qbiokernel.batch.sources import Source
from qbiokernel.batch.work import Job, Outcome, attempt, failure
from qbiokernel.errors import QbiokernelError, require

CONNECT_TIMEOUT_S = 10
_CRASH = "it brought down its worker, which may have run out of memory"
# Files are the unit of parallel work, so the libraries of a worker get one thread.
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "POLARS_MAX")
}


class Workers(Protocol):
    def count(self) -> int:
        """Return how many chunks can run at once."""

    def submit(self, job: Job, chunk: Sequence[Source]) -> Future[list[Outcome]]:
        """Start a chunk of inputs."""

    def collect(
        self, future: Future[list[Outcome]], job: Job, chunk: Sequence[Source]
    ) -> list[Outcome]:
        """Wait for a chunk. If its worker died, find which input is to blame, if any is."""

    def close(self) -> None:
        """Abandon what is running."""


class LocalWorkers:
    """Processes on this machine, from joblib."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._pool: Any = None
        self._futures: WeakSet[Future[list[Outcome]]] = WeakSet()
        self._quarantine: LocalWorkers | None = None

    def count(self) -> int:
        return self._processes

    def submit(self, job: Job, chunk: Sequence[Source]) -> Future[list[Outcome]]:
        self._pool = self._pool or _start_pool(self._processes)
        try:
            future: Future[list[Outcome]] = self._pool.submit(attempt, job, chunk)
        except BrokenExecutor:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
            return self.submit(job, chunk)
        self._futures.add(future)
        return future

    def collect(
        self, future: Future[list[Outcome]], job: Job, chunk: Sequence[Source]
    ) -> list[Outcome]:
        try:
            return future.result()
        except BrokenExecutor:
            # One death fails every chunk of a pool, so each input gets a trial by itself.
            self._quarantine = self._quarantine or LocalWorkers(1)
            return [_trial(self._quarantine, job, source, BrokenExecutor) for source in chunk]

    def close(self) -> None:
        if self._pool is not None:
            # loky prints a traceback if it is killed with chunks not yet queued. It has room for
            # the runner's two for each worker, so this wait is a moment.
            while not all(future.running() or future.done() for future in self._futures):
                time.sleep(0.01)
            self._pool.shutdown(kill_workers=True)
        if self._quarantine is not None:
            self._quarantine.close()


class ClusterWorkers:
    """The workers of a Dask scheduler, which itself repeats the work of one that dies."""

    def __init__(self, address: str) -> None:
        distributed = require("distributed", "dask")
        self._address, self._killed = address, distributed.KilledWorker
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_TIMEOUT_S, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise QbiokernelError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)

    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))  # asked afresh: clusters grow

    def submit(self, job: Job, chunk: Sequence[Source]) -> Future[list[Outcome]]:
        future: Future[list[Outcome]] = self._executor.submit(attempt, job, chunk)
        return future

    def collect(
        self, future: Future[list[Outcome]], job: Job, chunk: Sequence[Source]
    ) -> list[Outcome]:
        try:
            return future.result()
        except self._killed:
            return [_trial(self, job, source, self._killed) for source in chunk]
        except CancelledError as error:
            raise QbiokernelError(f"lost the Dask scheduler at {self._address}") from error
        except Exception as error:  # not a job's: `attempt` lets none through
            raise QbiokernelError(
                f"the cluster at {self._address} could not run the job ({error}): "
                "give its scheduler and workers this release of qbiokernel"
            ) from error

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _trial(workers: Workers, job: Job, source: Source, death: type[Exception]) -> Outcome:
    try:
        return workers.submit(job, [source]).result()[0]
    except death:
        return failure(source, _CRASH)


def _start_pool(processes: int) -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        processes, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    if threading.current_thread() is threading.main_thread():
        # The first task starts the workers. They inherit this, and so are deaf to Ctrl-C even
        # while they import.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)
    return pool


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
