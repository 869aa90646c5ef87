"""The scripts for molecular viewers, and the plot."""

from dataclasses import replace

import numpy as np
import pytest

from qbiokernel.errors import InputError
from qbiokernel.torsion import chimerax_script, coot_script, pymol_script, ramachandran_figure


@pytest.fixture
def result(chain_lines, put, classify_lines):
    """Outliers at -32 and at 35A."""
    return classify_lines(put(put(chain_lines("E"), 22, " -32", [32]), 26, "A", [35]))


def test_coot_gets_a_button_at_each_outlier_and_names_stay_text(result, chain_lines):
    calls = []
    name = "it's\n\"]); raise SystemExit # é"
    script = coot_script(replace(result, source=name))
    exec(script, {"interesting_things_gui": lambda *arguments: calls.append(arguments)})
    ((title, buttons),) = calls
    assert title.endswith(name)
    assert [button[0].split(":")[0] for button in buttons] == ["E -32 ASN", "E 35A ASP"]
    (alpha,) = (line for line in chain_lines("E") if line[12:26] == " CA  ASN E  32")
    assert buttons[0][1:] == [float(value) for value in alpha[30:54].split()]


def test_selections_spell_negative_numbers_and_insertion_codes(result):
    assert '(chain "E" and resi \\-32)' in pymol_script(result)
    assert '(chain "E" and resi 35A)' in pymol_script(result)
    assert chimerax_script(result).startswith("select /E:-32 /E:35A\n")


def test_selections_use_the_files_own_names(chain_lines, put, classify_lines):
    lines = put(put(chain_lines("D"), 72, "PROA") + put(chain_lines("G"), 72, "PROB"), 21, " ")
    assert '(chain "" and segi "PROB" and resi 33)' in pymol_script(classify_lines(lines))


@pytest.mark.parametrize("script", [pymol_script, chimerax_script])
def test_a_chain_id_cannot_become_a_command(chain_lines, put, classify_lines, script):
    with pytest.raises(InputError, match="rename the chain"):
        script(classify_lines(put(chain_lines("E"), 21, ";")))


def test_the_plot_shows_each_judged_residue_in_its_panel(result):
    figure = ramachandran_figure(result)
    residues = result.residues
    for axes in figure.axes:
        category = axes.get_title().split()[0]
        drawn = [c.get_offsets() for c in axes.collections if c.get_zorder() == 3]
        expected = residues.phi_deg[residues.category == category]
        assert sorted(np.concatenate(drawn)[:, 0]) == sorted(expected)
    assert [text.get_text() for text in figure.axes[0].texts] == ["E -32 ASN", "E 35A ASP"]
