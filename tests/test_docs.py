"""The manual's examples run, its links lead somewhere, and it names every option."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from qbiokernel.cli.app import COMMANDS, build

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_the_examples_of_a_page_run_in_order(page, tmp_path):
    steps = [
        code if language == "python" else f"subprocess.run(['sh', '-ec', {code!r}], check=True)"
        for language, code in EXAMPLE.findall(PAGES[page])
    ]
    script = tmp_path / "examples.py"
    script.write_text("\n".join(["import subprocess", *steps]), encoding="utf-8")
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "QBIOKERNEL_DATA": str(tmp_path / "no data"),
    }
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), anchor


@pytest.mark.parametrize("path", COMMANDS)
def test_the_command_reference_has_every_option(path):
    command = typer.main.get_command(build(path.split()))
    for name in path.split():
        command = command.commands[name]
    reference = PAGES["docs/commands.md"]
    (row,) = (line for line in reference.splitlines() if line.startswith(f"| `{path}"))
    options = {each.opts[0] for each in command.params if each.opts[0].startswith("--")}
    shared = {"--format", "--output", "--list", "--summary", "--jobs", "--scheduler"}
    assert set(re.findall(r"--[\w-]+", row)) - shared == options - shared
