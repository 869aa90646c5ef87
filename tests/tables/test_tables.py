import gzip
import io

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from qbiokernel.errors import InputError, LimitError
from qbiokernel.tables import LINE, delimited, open_table

NAN = np.nan
CLEAN = "id,phi,psi\na,-60.5,-45\nb,-120.25,1135.5\nc,57,40\n"
PHI, PSI = [-60.5, -120.25, 57.0], [-45.0, 1135.5, 40.0]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "  \t ").replace("\n", " \n  "),
    "spaces and decimal commas": SEMICOLONS.replace(";", " "),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1135,5", "1.135,5"),
    "thousands spaces": SEMICOLONS.replace("1135,5", "1\xa0135,5"),
    "thousands commas": CLEAN.replace("1135.5", '"1,135.5"'),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "spaces and quotes": CLEAN.replace(",", ", ").replace("-45", '"-45"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "title": "Angles of lysozyme, 2020\n\n" + CLEAN,
    "padded details": "Export,,\nRows,3,\n,,\n" + CLEAN + ",,\n,,\n",
    "group names": "Residue,Angles,Angles\n" + CLEAN,
    "units row": CLEAN.replace("psi\n", "psi\n,deg,deg\n"),
    "units in names": CLEAN.replace("phi,psi", "Phi (deg), PSI [°]"),
    "comments": '# a "remark\n' + CLEAN.replace("b,", "# more, 1, 2\nb,") + "#end\n",
    "header as comment": "# " + CLEAN.replace(",", " "),
    "empty rows": CLEAN.replace("b,", "\n  \n,,\nb,") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "row names from R": '"phi" "psi"\n"1" -60.5 -45\n"2" -120.25 1135.5\n"3" 57 40\n',
    "inch mark": CLEAN.replace("b,", 'b 5",'),
    "line break in a cell": CLEAN.replace("b,", '"b\nb",'),
}


@pytest.mark.parametrize("expect", [(), ("phi", "psi")])
@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_gives_the_same_numbers(text, expect):
    assert_array_equal(open_table(text.encode(), expect=expect).numbers("phi", "psi"), [PHI, PSI])


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return stream.getvalue()


def test_content_tells_the_format_whatever_the_name(tmp_path):
    parquet = io.BytesIO()
    pl.DataFrame({"PHI": PHI, "psi": PSI, "lists": [[1]] * 3}).write_parquet(parquet)
    excel = workbook(notes=[["Read me"]], data=[["Title"], [], ["phi", "psi"], *np.c_[PHI, PSI]])
    for content in (gzip.compress(CLEAN.encode()), parquet.getvalue(), excel):
        path = tmp_path / "angles [1].dat"
        path.write_bytes(content)
        assert_array_equal(open_table(path).numbers("phi", "psi"), [PHI, PSI])


def test_a_workbook_keeps_every_digit_and_its_row_numbers():
    rows = [[], ["id", "x"], ["007", 1.23456789012e-12], ["8", "2,5"]]
    frame = open_table(workbook(data=rows)).read(["x"], ["id"], lines=True)
    assert frame.rows() == [(1.23456789012e-12, "007", 3), (2.5, "8", 4)]


def test_a_workbook_with_two_tables_needs_a_sheet():
    content = workbook(first=[["x"], [1]], second=[["x"], [2]])
    with pytest.raises(InputError, match="first, second: pass --sheet"):
        open_table(content)
    assert open_table(content, sheet="Second").numbers("x")[0] == [2]


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        ("ecg\n1\n\n3\nNaN\n5\n\n\n", [1, NAN, 3, NAN, 5]),
        ("ecg\n\n1.5\n2\n3\n", [NAN, 1.5, 2, 3]),
        ('ecg\n1\n""\n#N/A\n4\n', [1, NAN, NAN, 4]),
        ("t,ecg\n0,1.5\n1,\n\n,\n3,4\n,\n", [1.5, NAN, NAN, 4]),
        ("ecg\r\r\n1\r\r\n2\r\r\n3\r\r\n4\r\r\n5\r\r\n", [1, 2, 3, 4, 5]),
        ("ecg\n12,5\n13\n-0,25\n", [12.5, 13, -0.25]),
        ("Unit,µV\n\n27,648\n-0,322\n1,052\n", [27.648, -0.322, 1.052]),
        ("Rate,500\nstamp,ecg\n12:00:00,7\n12:00:01,8\n12:00:02,9\n", [7, 8, 9]),
        ("0,512\n1,498\n2,1003\n", [512, 498, 1003]),
        ("Resting ECG\n\n1.5\n2\n3\n,\n", [1.5, 2, 3]),
        ("t,ecg\n(s),-\n0,1.5\n1,2\n2,3\n", [1.5, 2, 3]),
    ],
)
def test_gaps_keep_their_place(text, samples):
    table = open_table(text.encode())
    assert_array_equal(table.numbers(table.columns[-1], gaps=True)[0], samples)


def test_lines_above_the_data_are_kept():
    table = open_table("Sample Rate,512 hertz\n\nUnit,µV\n\n1.5\n2.5\n3.5\n".encode())
    assert table.preamble == ("Sample Rate,512 hertz", "", "Unit,µV", "")
    assert (table.has_header, table.columns) == (False, ("column_1",))
    assert open_table(b"time;ecg\ns;mV\n0;1\n1;2\n").units == {"time": "s", "ecg": "mV"}


def test_column_names_may_be_numbers():
    table = open_table(b"label,400,410,420\n1,.1,.2,.3\n0,.4,.5,.6\n")
    assert table.columns == ("label", "400", "410", "420")


def test_a_name_is_never_taken_for_a_pattern():
    for source in (b"*,^a$,a\n1,2,3\n", pl.DataFrame({"*": [1], "^a$": [2], "a": [3]})):
        table = open_table(source)
        assert table.read(table.numeric_columns).rows() == [(1, 2, 3)]


def test_a_dash_is_missing_among_numbers_but_a_category_among_texts():
    frame = open_table(b"x,ss\n1,H\n-,-\n3,NA\n?, E \n").read(["x"], ["ss"])
    assert frame.rows() == [(1, "H"), (None, "-"), (3, None), (None, "E")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"x,y\n", "no rows"),
        (b"a,b\n1,2\n", "no column 'x': its columns are 'a', 'b'"),
        (b"1.5,2\n3,4\n", "add a header row"),
        (b"x,x\n1,2\n", "2 columns called 'x'"),
        (b"x,y\n1,2\n\nabout 3,4\n5,6\n", "line 4, column 'x': 'about 3' is not"),
        (b"x,y\n(1.5),(2)\n3,4\n5,6\n", r"line 2, column 'x': '\(1.5\)'"),
        (b"x,y\n1,2\ninf,4\n", "line 3, column 'x': 'inf'"),
        (b"x;y\n7;2\n1,234;3\n", "line 3, column 'x': '1,234' could .* pass --decimal"),
        (b"12,5\n13,0\n14,5\n", "line 1: '12,5' could be one number or two"),
        (b"x,y\n1.5,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        (b'x,y\n1,"a\n2,b\n3,c\n4,d\n5,e"\n6,f\n7,g\n', "line 2: a quote"),
        (b"id,x\na,1\nb,2\nTotal,3\n", "line 4: 'Total' starts a summary"),
        (b"x,y,z\n1,2,3\n4,5,6\n7,8", "cut short: it ends in line 4, after 2 of 3"),
        ("x,y\n1,é\n".encode("cp1252"), "not UTF-8"),
        (gzip.compress(b"x\n" + b"1\n" * 99)[:-9], "cut short"),
        (b"PAR1 and no more", "cannot read"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_a_fault_is_named_with_its_place(content, message):
    with pytest.raises(InputError, match=message):
        open_table(content).numbers("x")


@pytest.mark.parametrize(
    "content",
    [
        b"x,y,note\n1,2,a\n3,4,b\n5,6\n",
        b"x,y,note\n1,2,a\n3,4\n5,6",
        b"x,y,note\n1,2,a\n3,4,b\n5,6,",
        b'x,y,note\n1,2,a\n3,4,b\n5,6,"two\nlines"',
        b"x,y,note\n1,2,a\n3,4,b\n5,6,c\n# the end",
        b"x,y,note\n1,2,a\n3,4,b\n5,6,c\n  ",
    ],
)
def test_a_whole_file_is_not_taken_for_one_cut_short(content):
    assert_array_equal(open_table(content).numbers("x", "y"), [[1, 3, 5], [2, 4, 6]])


@pytest.mark.parametrize(("decimal", "value"), [(",", 1.234), (".", 1234)])
def test_the_decimal_option_settles_an_ambiguous_number(decimal, value):
    assert open_table(b"x;y\n1,234;3\n", decimal=decimal).numbers("x")[0] == [value]


def test_limits_refuse_huge_text():
    with pytest.raises(LimitError, match="over 1,000 bytes"):
        open_table(gzip.compress(b"1\n" * 5000), max_bytes=1000).numbers("column_1")
    with pytest.raises(LimitError, match="has a line of over"):
        open_table(gzip.compress(b"0" * 5_000_000))
    with pytest.raises(LimitError, match="unpacks to over"):
        open_table(workbook(data=[["x"], [1]]), max_bytes=1000)


def test_faults_and_line_numbers_hold_across_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1000)
    rows = [f"{i},{i / 4},a" for i in range(1500)]
    rows[1200] = '\n# pause\n1200,300,"two\nlines"'
    text = "\n".join(["n,x,note", *rows])
    frame = open_table(text.encode()).read(["x"], lines=True)
    assert_array_equal(frame["x"], np.arange(1500) / 4)
    assert frame[LINE][-1] == 1504
    with pytest.raises(InputError, match="line 1404 has 4 cells"):
        open_table(text.replace("1399,349.75", "1399,349,75").encode()).numbers("x")


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-1e9, 1e9), st.none() | st.floats(-9, 9)), min_size=1),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", ".")]),
)
def test_what_polars_writes_reads_back_exactly(rows, marks):
    frame = pl.DataFrame([(0.5, 0.5), *rows], schema=["a", "b"], orient="row")
    text = frame.write_csv(separator=marks[0], decimal_comma=marks[1] == ",")
    assert open_table(text.encode()).read(["a", "b"]).equals(frame)


@pytest.mark.parametrize(
    ("file", "above", "column", "separator"),
    [
        ("apple_watch_1.csv", 13, 0, ","),
        ("biosppy_simple_text.txt", 4, 0, None),
        ("opensignals_100hz_3ch.txt", 3, 6, None),
        ("polar_h10_ecglogger.csv", 1, 1, ","),
    ],
)
def test_device_exports_equal_numpy(data, file, above, column, separator):
    path = data / "ecg-files" / file
    table = open_table(path)
    known = np.loadtxt(path, skiprows=above, usecols=column, delimiter=separator, encoding="utf-8")
    assert len(table.preamble) == above
    assert_array_equal(table.numbers(table.columns[column], gaps=True)[0], known)


def test_a_line_may_be_longer_than_the_csv_modules_largest_cell():
    values = np.random.default_rng(0).normal(size=(4, 8000))
    frame = pl.DataFrame(values).rename({"column_0": "first gene"})
    table = open_table(frame.write_csv().encode())
    np.testing.assert_array_equal(table.numbers("column_7999")[0], values[:, -1])


def test_blank_lines_between_rows_leave_the_line_numbers_right():
    frame = open_table(b"a,b\n\n1,2\n\n\n3,4\n5,6\n\n").read(["a"], lines=True)
    assert frame.rows() == [(1, 3), (3, 6), (5, 7)]


def test_a_column_may_have_the_name_of_our_own():
    assert open_table(b"__line__,b\n7,2\n8,4\n").numbers("__line__ ")[0].tolist() == [7, 8]


def test_a_stray_cell_far_from_the_table_is_refused_before_it_takes_memory():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["a", "b"])
        sheet.write("XFD1048576", "x")
    with pytest.raises(LimitError, match="column XFD and row 1,048,576"):
        open_table(file.getvalue())


def test_short_rows_are_not_padded_without_bound():
    header = ",".join(f"g{i}" for i in range(900)) + "\n"
    table = open_table((header + ("1," * 899 + "1\n") * 200 + "1\n" * 100_000).encode())
    with pytest.raises(InputError, match="far fewer cells"):
        table.read(["g0"])


def test_a_table_past_the_rows_asked_for_is_refused():
    with pytest.raises(LimitError, match="over 2 rows"):
        open_table(pl.DataFrame({"a": [1, 2, 3]})).read(["a"], max_rows=2)


def test_a_panic_of_the_parquet_reader_becomes_one_line(monkeypatch):
    def panic(stream):
        raise pl.exceptions.PanicException("assertion failed: offset + len <= self.len()")

    monkeypatch.setattr(pl, "scan_parquet", panic)  # which damage causes one varies by version
    with pytest.raises(InputError, match="damaged"):
        open_table(b"PAR1")


def test_a_spoiled_first_row_is_reported_and_not_taken_for_the_header():
    table = open_table(b"sample,label\nabout 124,N\n400,N\n700,V\n1000,N\n", "beats.csv")
    with pytest.raises(InputError, match=r"line 2.*about 124"):
        table.numbers("sample")
