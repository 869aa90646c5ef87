"""Any table of measurements: does a quantum kernel help on it, and a model to keep."""

from typing import TYPE_CHECKING

from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:
    from qbiokernel.table.columns import Columns
    from qbiokernel.table.comparison import Comparison
    from qbiokernel.table.model import Predictions, TableModel, load_model, predict
    from qbiokernel.table.nested import compare
    from qbiokernel.table.plots import plot_comparison
    from qbiokernel.table.training import fit

__all__ = [
    "Columns",
    "Comparison",
    "Predictions",
    "TableModel",
    "compare",
    "fit",
    "load_model",
    "plot_comparison",
    "predict",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "columns": ["Columns"],
        "comparison": ["Comparison"],
        "model": ["Predictions", "TableModel", "load_model", "predict"],
        "nested": ["compare"],
        "plots": ["plot_comparison"],
        "training": ["fit"],
    },
)
