"""Files as programs and people write them give the clean file's result, or a clear error."""

import gzip

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from qbiokernel.errors import InputError, LimitError
from qbiokernel.torsion import EXAMPLE, classify, open_structure, parse_structure


def assert_same(result, clean):
    for name in ("resseq", "ss", "category", "verdict"):
        assert_array_equal(getattr(result.residues, name), getattr(clean.residues, name))
    assert_allclose(result.residues.phi_deg, clean.residues.phi_deg)


def chains(result):
    return result.to_dict()["chains"]


def as_mmcif(lines):
    structure = gemmi.read_pdb_string("\n".join(lines))
    structure.setup_entities()
    return structure.make_mmcif_document(gemmi.MmcifOutputGroups(True, auth_all=True))


@pytest.fixture(scope="module")
def dimer(chain_lines):
    return chain_lines("DE")


@pytest.fixture(scope="module")
def clean(dimer, classify_lines):
    return classify_lines(dimer)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("\n\n" + text).rstrip().encode(),
        lambda text: text.replace("CG2", "Cγ2").encode(),
        lambda text: gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()),
    ],
    ids=["crlf", "cr", "bom", "blank lines", "not ASCII", "two gzip members"],
)
@pytest.mark.parametrize("kind", ["pdb", "cif"])
def test_the_way_a_file_is_saved_does_not_matter(dimer, clean, save, kind):
    text = "\n".join(dimer) if kind == "pdb" else "# made by hand\n" + as_mmcif(dimer).as_string()
    assert_same(classify(parse_structure(save(text), "wrongly.named")), clean)


@pytest.mark.parametrize(
    "edit",
    [
        lambda line: line[:54],
        lambda line: line[:72] + "1TII 123",
        lambda line: line[:12] + line[13:16] + " " + line[16:66],
        lambda line: line.replace("HIS", "HSD").replace("CYS", "CYX"),
        lambda line: line.replace("LYS ", "LYSH").replace("GLY D   1", "NGLYD   1"),
        lambda line: "HETATM" + line[6:].replace("MET", "MSE"),
        lambda line: line[:17] + "XYZ" + line[20:] if "ALA" in line else line,
    ],
    ids=["bare", "old", "left-aligned", "force field", "four letters", "HETATM", "unknown"],
)
def test_the_dialect_of_a_pdb_file_does_not_matter(dimer, clean, classify_lines, edit):
    result = classify_lines(map(edit, dimer))
    assert_same(result, clean)
    assert chains(result) == ["D", "E"]


def test_mmcif_needs_no_elements_ids_or_labels(dimer, clean):
    document = as_mmcif(dimer)
    for column in ("id", "type_symbol", "label_alt_id", "label_asym_id"):
        document[0].find_values(f"_atom_site.{column}").erase()
    assert_same(classify(parse_structure(document.as_string().encode(), "x")), clean)


@pytest.fixture(params=["segments", "one id", "blank", "TER", "same id", "long ids", "labels"])
def oddly_named(request, chain_lines, put):
    """A dimer whose chain ids are unusual, and the names that its chains should get."""
    d, e = chain_lines("D"), chain_lines("E")
    segments = put(d, 72, "PROA") + put(e, 72, "PROB")
    if request.param in ("long ids", "labels"):
        document = as_mmcif(d + e)
        ids = document[0].find_values("_atom_site.auth_asym_id")
        for row, chain in enumerate(list(ids)):
            ids[row] = f"subunit_{chain}" if request.param == "long ids" else "A"
        names = ["subunit_D", "subunit_E"] if request.param == "long ids" else ["A", "A-Exp"]
        return parse_structure(document.as_string().encode(), "x"), names
    lines, names = {
        "segments": (put(segments, 21, " "), ["PROA", "PROB"]),
        "one id": (put(segments, 21, "P"), ["PROA", "PROB"]),
        "blank": (put(d + e, 21, " "), ["", "2"]),
        "TER": ([*put(d, 21, " "), "TER", *put(e, 21, " ")], ["", "2"]),
        "same id": (put(d + e, 21, "A"), ["A", "A-2"]),
    }[request.param]
    return parse_structure("\n".join(lines).encode(), "x"), names


def test_no_chain_is_lost_however_it_is_named(oddly_named, clean):
    structure, names = oddly_named
    result = classify(structure)
    assert_same(result, clean)
    assert chains(result) == names


def test_the_text_for_a_viewer_names_residues_as_the_result_does(oddly_named):
    structure, _ = oddly_named
    block = gemmi.cif.read_string(structure.to_mmcif())[0]
    tags = ["auth_asym_id", "auth_seq_id", "pdbx_PDB_ins_code", "label_seq_id", "label_atom_id"]
    alphas = [row for row in block.find("_atom_site.", tags) if row[4] == "CA"]
    written = [(row.str(0), int(row[1]), row.str(2)) for row in alphas]
    assert written == classify(structure).residues.places()
    assert [int(row[3]) for row in alphas] == 2 * list(range(1, 99))


def test_segments_name_chains_that_are_numbered_straight_through(chain_lines, put, classify_lines):
    lines = put(put(chain_lines("A"), 72, "PROA") + put(chain_lines("C"), 72, "PROB"), 21, " ")
    result = classify_lines(lines)
    assert chains(result) == ["PROA", "PROB"]
    assert result.origins["PROB"] == ("", "PROB")


def test_a_ter_record_inside_a_chain_is_no_break(dimer, clean, classify_lines):
    at = next(row for row, line in enumerate(dimer) if int(line[22:26]) == 50)
    assert_same(classify_lines([*dimer[:at], "TER", *dimer[at:]]), clean)


@pytest.mark.parametrize("ending", ["ENDMDL", "END"])
def test_frames_are_models(chain_lines, classify_lines, ending):
    lines = 3 * [*chain_lines("D"), ending]
    assert len(classify_lines(lines).residues) == 98
    assert classify_lines(lines, all_models=True).totals.models == 3
    assert set(classify_lines(lines, model=2).residues.model) == {2}
    with pytest.raises(InputError, match="no model 4"):
        classify_lines(lines, model=4)


def test_binary_cif_gives_what_mmcif_gives(tmp_path, dimer, clean):
    pdbx = pytest.importorskip("biotite.structure.io.pdbx")
    atoms = pdbx.get_structure(
        pdbx.CIFFile.deserialize(as_mmcif(dimer).as_string()), model=1, altloc="all"
    )
    binary = pdbx.BinaryCIFFile()
    pdbx.set_structure(binary, atoms)
    binary.write(tmp_path / "dimer.bcif")
    result = classify(tmp_path / "dimer.bcif")
    assert_array_equal(result.residues.ss, clean.residues.ss)
    assert_allclose(result.residues.psi_deg, clean.residues.psi_deg, atol=0.01)
    with pytest.raises(InputError, match="damaged BinaryCIF"):
        parse_structure((tmp_path / "dimer.bcif").read_bytes()[:5000], "x")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "has no atoms"),
        (b"data_x\n_cell.length_a 10\n", "has no atoms"),
        (b"data_x\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n1 2.0\n2", "cannot read"),
        (EXAMPLE.read_bytes()[:50_000], "cut-off gzip"),
        (gzip.decompress(EXAMPLE.read_bytes())[: 81 * 1000 + 60], "cut off"),
    ],
    ids=["empty", "page", "no coordinates", "half a row", "half a gzip", "half a line"],
)
def test_a_bad_file_gets_its_cause(content, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse_structure(content, "model.cif")
    assert "model.cif" in str(raised.value)


def test_the_limit_is_on_the_unpacked_size():
    bomb = gzip.compress(bytes(2**24))
    with pytest.raises(LimitError, match="1 MB"):
        parse_structure(bomb, "bomb.gz", max_bytes=2**20)
    with pytest.raises(LimitError):
        open_structure(EXAMPLE, max_bytes=200_000)


def test_a_trace_of_alpha_carbons_is_no_backbone(dimer, classify_lines):
    with pytest.raises(InputError, match=r"no protein backbone.*have CA but lack"):
        classify_lines(line for line in dimer if line[12:16] == " CA ")


def test_residues_piled_on_one_spot_are_refused(chain_lines, move, put, classify_lines):
    piled = move(chain_lines("D"), lambda x, y, z: (0, 0, 0))
    with pytest.raises(InputError, match="on top of each other"):
        classify_lines(line for chain in "ABCDEFGHIJKLMNOPQRSTUV" for line in put(piled, 21, chain))


@given(st.data())
def test_a_damaged_file_gives_a_result_or_an_input_error(chain_lines, data):
    lines = chain_lines("D")[:80]
    text = data.draw(st.sampled_from(["\n".join(lines), as_mmcif(lines).as_string()]))
    content = bytearray(text.encode())
    for at in data.draw(st.lists(st.integers(0, len(content) - 1), max_size=20)):
        content[at] = data.draw(st.integers(0, 255))
    try:
        residues = classify(parse_structure(bytes(content), "x")).residues
    except InputError:
        return
    assert_array_equal(residues.verdict == "", np.isnan(residues.phi_deg + residues.psi_deg))
