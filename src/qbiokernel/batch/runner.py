"""The batch runner: the same outcomes in the same order, wherever the work is done."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing

from qbiokernel.batch.journal import Journal
from qbiokernel.batch.sources import Source
from qbiokernel.batch.work import Job, Outcome, attempt
from qbiokernel.batch.workers import ClusterWorkers, LocalWorkers, Workers
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

# Workers take most of a second to start, so by default a short list is begun in this process.
SHORT_LIST, HEAD_START_S = 500, 1.0
MAX_CHUNK = 8  # inputs to a task: enough to hide the cost of sending one
RUNNING_PER_WORKER = 2  # chunks: one at work, and the next at hand
HELD_PER_WORKER = 6  # chunks started and not yet delivered, which bounds the memory

_Finished = Generator[tuple[Source, Outcome], None, None]


def run_batch(
    job: Job,
    inputs: Sequence[PathLike],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Journal | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Generator[Outcome, None, None]:
    """Yield the outcome of a job for each input, in the order of the inputs.

    Parameters
    ----------
    job : Job
        A function of a module, or a `functools.partial` of one, so that it can be sent to workers.
    inputs : sequence of paths or ids
        As from `find_sources`.
    jobs : int, optional
        The number of processes; by default, one for each core.
    scheduler : str, optional
        The address of a Dask scheduler whose workers see the inputs at the same paths.
    journal : Journal, optional
        Inputs that it holds are not done again. With one, the first outcome comes when all are in.
    on_progress : function of (done, total), optional
        Called before the work, and after each input.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    todo = [given for given in inputs if journal is None or not journal.has(Source.of(given))]
    done = len(inputs) - len(todo)
    on_progress(done, len(inputs))
    with closing(_finish(job, todo, jobs, scheduler, in_order=journal is None)) as finished:
        for source, outcome in finished:
            if journal is not None:
                journal.add(source, outcome)
            done += 1
            on_progress(done, len(inputs))
            if journal is None:
                yield outcome
    if journal is not None:
        for given in inputs:
            yield journal.get(Source.of(given))


def _finish(
    job: Job, inputs: Sequence[PathLike], jobs: int | None, scheduler: str | None, *, in_order: bool
) -> _Finished:
    done, started = 0, time.monotonic()
    while done < len(inputs) and scheduler is None:
        early = len(inputs) <= SHORT_LIST and time.monotonic() - started < HEAD_START_S
        if jobs is None and not early:
            from joblib import cpu_count

            jobs = cpu_count()
        if jobs is not None and min(jobs, len(inputs) - done) > 1:
            break
        source = Source.of(inputs[done])
        yield source, attempt(job, [source])[0]
        done += 1
    if rest := inputs[done:]:
        workers: Workers = (
            LocalWorkers(min(jobs or 1, len(rest)))
            if scheduler is None
            else ClusterWorkers(scheduler)
        )
        with closing(workers):
            yield from _share(job, rest, workers, in_order)


def _share(job: Job, inputs: Sequence[PathLike], workers: Workers, in_order: bool) -> _Finished:
    """Keep every worker busy, while only a few chunks are in memory."""
    pending: dict[Future[list[Outcome]], list[Source]] = {}
    start = 0
    while start < len(inputs) or pending:
        count = workers.count()
        running = [future for future in pending if not future.done()]
        room = min(
            RUNNING_PER_WORKER * count - len(running), HELD_PER_WORKER * count - len(pending)
        )
        while start < len(inputs) and room > 0:
            # Chunks shrink towards the end, so that the workers finish together.
            size = max(1, min(MAX_CHUNK, (len(inputs) - start) // (8 * count)))
            chunk = [Source.of(given) for given in inputs[start : start + size]]
            running.append(workers.submit(job, chunk))
            pending[running[-1]] = chunk
            start, room = start + size, room - 1
        future = next((each for each in pending if in_order or each.done()), None)
        if future is None or not future.done():
            wait(running, return_when=FIRST_COMPLETED)
            continue
        chunk = pending.pop(future)
        yield from zip(chunk, workers.collect(future, job, chunk), strict=True)
