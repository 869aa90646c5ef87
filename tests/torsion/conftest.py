"""The shipped example, as text to be edited."""

import gzip

import pytest

from qbiokernel.torsion import EXAMPLE, classify, parse_structure


@pytest.fixture(scope="session")
def example_text():
    return gzip.decompress(EXAMPLE.read_bytes()).decode()


@pytest.fixture(scope="session")
def chain_lines(example_text):
    """The ATOM lines of some chains of the example. D and E are residues 1 to 98 of a pentamer."""

    def select(chains):
        lines = example_text.splitlines()
        return [line for line in lines if line.startswith("ATOM") and line[21] in chains]

    return select


@pytest.fixture(scope="session")
def classify_lines():
    def run(lines, **options):
        return classify(parse_structure("\n".join([*lines, ""]).encode(), "model.pdb"), **options)

    return run


@pytest.fixture(scope="session")
def put():
    """Overwrite a line from a column on, in all residues or in those with the given numbers."""

    def edit(lines, column, text, residues=None):
        return [
            line[:column] + text + line[column + len(text) :]
            if residues is None or int(line[22:26]) in residues
            else line
            for line in lines
        ]

    return edit


@pytest.fixture(scope="session")
def move():
    """Apply a function to the coordinates of each line."""

    def edit(lines, function):
        def moved(line):
            xyz = function(*(float(line[at : at + 8]) for at in (30, 38, 46)))
            return line[:30] + "".join(f"{value:8.3f}" for value in xyz) + line[54:]

        return list(map(moved, lines))

    return edit
