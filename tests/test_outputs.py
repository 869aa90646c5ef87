import json

import numpy as np
import polars as pl
import pytest

from qbiokernel.errors import OutputError
from qbiokernel.outputs import csv_text, json_text, refuse_overwrite, whole_file


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (OSError(28, "No space left on device"), OutputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, seen):
    def write():
        with whole_file(tmp_path / "result") as scratch:
            scratch.write_text("half")
            raise failure

    (tmp_path / "result").write_text("old")
    with pytest.raises(seen):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (tmp_path / "in").write_text("data")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    with pytest.raises(OutputError, match="also an input"):
        refuse_overwrite([tmp_path / "link"], [tmp_path / "in"])


def test_formulas_stay_text_in_csv_but_signs_and_numbers_are_untouched():
    frame = pl.DataFrame({"=a": ["=1+1", "@x", "-2+3", "+A1", "-", "-1.5"], "x": [np.nan] * 6})
    lines = ["'=a,x", "'=1+1,", "'@x,", "'-2+3,", "'+A1,", "-,", "-1.5,"]
    assert csv_text(frame).splitlines() == lines


def test_json_has_no_nan():
    content = {"a": np.array([1, np.nan]), "b": (np.int64(2), np.inf)}
    assert json.loads(json_text(content)) == {"a": [1, None], "b": [2, None]}
