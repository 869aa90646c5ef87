"""A whole pipeline from a table's columns to predictions, which needs no scikit-learn."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from qbiokernel import storage
from qbiokernel.outputs import PathLike
from qbiokernel.svm.decision import winners
from qbiokernel.svm.models import Classifier, Detector
from qbiokernel.table.columns import MAX_TABLE_ROWS, Columns
from qbiokernel.table.dataset import Source, as_table
from qbiokernel.table.preparation import MAX_CATEGORIES, Cells, Preparation
from qbiokernel.tables import LINE

KIND = "table model"


@dataclass(frozen=True, eq=False)
class TableModel:
    """What `fit` learnt.

    Attributes
    ----------
    columns : Columns
    preparation : Preparation
    svm : Classifier or Detector
    training : dict
        How it was made: the rows, the kernel, its settings, and for a classifier the search.
    notes : list of str
        What was left out or sampled.
    """

    columns: Columns
    preparation: Preparation
    svm: Classifier | Detector
    training: dict[str, Any]
    notes: list[str]

    def save(self, path: PathLike) -> None:
        """Write the model. Its support vectors are rows of the training table, scaled."""
        storage.write(path, KIND, vars(self))

    def to_frame(self) -> pl.DataFrame:
        """Return `training` as one row."""
        return pl.DataFrame([self.training])

    def to_dict(self) -> dict[str, Any]:
        """Return how the model was made, and from which columns."""
        return self.training | {"columns": asdict(self.columns), "notes": self.notes}


def load_model(path: PathLike) -> TableModel:
    """Read a file that `TableModel.save` or ``qbiokernel table fit`` wrote."""
    with storage.reading(path, KIND) as content:
        model = TableModel(**content)
        blank = Cells(
            np.zeros((1, len(model.columns.numbers))), np.full((1, len(model.columns.texts)), "")
        )
        _results(model, blank)  # parts that do not fit together are damage, and show it here
        return model


@dataclass(frozen=True, eq=False)
class Predictions:
    """What `predict` found.

    Attributes
    ----------
    rows : polars.DataFrame
        ``line``, the row's place in the source; the ids, group and label, where the table has
        them; then ``prediction``, ``confidence`` and a ``p_CLASS`` for each class, or for a
        detector ``anomaly`` (above 0 is unusual) and ``flagged``. A row with no feature at all
        gets nulls.
    notes : list of str
        What the model had not seen in training.
    """

    source: str
    rows: pl.DataFrame
    notes: list[str]

    def to_frame(self) -> pl.DataFrame:
        """Return `rows`."""
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        """Return the rows as dictionaries."""
        return {"source": self.source, "notes": self.notes, "rows": self.rows.to_dicts()}


def predict(source: Source, model: TableModel | PathLike) -> Predictions:
    """Classify a table's rows, or score how unusual they are.

    Parameters
    ----------
    source : path, Table or data frame
        It needs the model's feature columns, in any order and letter case. Others do no harm.
    model : TableModel or path
    """
    model = model if isinstance(model, TableModel) else load_model(model)
    columns = model.columns
    table = as_table(source, columns.features[:1])
    carried = [c for c in (*columns.ids, columns.group, columns.label) if c and table.find(c)]
    texts = [*columns.texts, *carried]
    frame = table.read(columns.numbers, texts, lines=True, max_rows=MAX_TABLE_ROWS)
    cells = Cells.of(frame, columns)
    results = _results(model, cells)

    notes = _unseen_values(cells, model)
    is_empty = pl.Series(np.isnan(cells.numbers).all(axis=1) & (cells.texts == "").all(axis=1))
    if is_empty.any():
        results = results.select(pl.when(~is_empty).then(pl.all()).name.keep())
        notes.append(f"Rows with no feature, and so no prediction: {is_empty.sum():,}.")
    taken = {"line", *results.columns}
    given = [frame[name].alias(f"{name} (given)" if name in taken else name) for name in carried]
    rows = pl.DataFrame([frame[LINE].alias("line"), *given, *results])
    return Predictions(table.name, rows, notes)


def _results(model: TableModel, cells: Cells) -> pl.DataFrame:
    svm, X = model.svm, model.preparation(cells)
    if isinstance(svm, Detector):
        scores = svm.decision_function(X)
        # Dividing by the offset makes 1 the score of a row that is like no training row.
        anomaly = scores / svm.decision_.intercept
        return pl.DataFrame({"anomaly": anomaly, "flagged": scores < 0})
    scores = svm.evidence(X)
    chances = svm.probabilities(scores)
    return pl.DataFrame(
        {"prediction": svm.classes_[winners(scores)], "confidence": chances.max(axis=1)}
        | {f"p_{label}": chance for label, chance in zip(svm.classes_, chances.T, strict=True)}
    )


def _unseen_values(cells: Cells, model: TableModel) -> list[str]:
    notes = []
    known = zip(model.columns.texts, cells.texts.T, model.preparation.categories, strict=True)
    for name, column, categories in known:
        unseen = column[~np.isin(column, categories) & (column != "")]
        if len(unseen) and len(categories) < MAX_CATEGORIES:
            notes.append(
                f"Rows whose {name} was not seen in training, such as {str(unseen[0])!r}: "
                f"{len(unseen):,}."
            )
    return notes
