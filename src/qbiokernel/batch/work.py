"""What a worker does with an input, and what it sends back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from qbiokernel.batch.sources import Source
from qbiokernel.errors import QbiokernelError

# Returns a small summary that JSON can hold, and the bulk of the result, ready to be written.
Job = Callable[[Source], tuple[dict[str, Any], bytes]]


@dataclass(frozen=True)
class Outcome:
    """What a job returned for one input, or the cause of its failure."""

    source: str
    summary: dict[str, Any] = field(default_factory=dict)
    payload: bytes = b""
    error: str | None = None


def attempt(job: Job, sources: Sequence[Source]) -> list[Outcome]:
    """Run a job on each source. No failure stops the others."""
    outcomes = []
    for source in sources:
        try:
            outcomes.append(Outcome(source.name, *job(source)))
        except Exception as error:
            outcomes.append(failure(source, _cause(error)))
    return outcomes


def failure(source: Source, cause: str) -> Outcome:
    """Return the outcome of a failure, as one line that names the input."""
    cause = " ".join(cause.splitlines())
    return Outcome(source.name, error=cause if source.name in cause else f"{source.name}: {cause}")


def _cause(error: Exception) -> str:
    if isinstance(error, QbiokernelError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"unexpected {type(error).__name__}: {error}"
