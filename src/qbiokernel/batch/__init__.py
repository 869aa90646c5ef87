"""Running one job over many files: here, on every core or on a Dask cluster, with resumption."""

from qbiokernel.batch.journal import Journal
from qbiokernel.batch.runner import run_batch
from qbiokernel.batch.sinks import RowSink, row_sink
from qbiokernel.batch.sources import Source, find_sources, read_list
from qbiokernel.batch.work import Job, Outcome

__all__ = [
    "Job",
    "Journal",
    "Outcome",
    "RowSink",
    "Source",
    "find_sources",
    "read_list",
    "row_sink",
    "run_batch",
]
