"""The tree of commands, and how a run ends."""

import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from qbiokernel.cli.present import complain
from qbiokernel.errors import QbiokernelError

GROUPS = {
    "torsion": "Protein backbone torsion angles.",
    "ecg": "ECG beats and anomalies. For research; not a medical device.",
    "table": "Any table of measurements: does a quantum kernel help?",
    "noise": "Accuracy under shot noise and gate errors.",
}
# Each command, and the module of this package that has a function of its name.
COMMANDS = {
    "torsion classify": "torsion_classify",
    "torsion density": "torsion_density",
    "torsion train": "torsion_paper",
    "torsion benchmark": "torsion_paper",
    "torsion sample": "torsion_paper",
    "torsion map": "torsion_paper",
    "ecg analyze": "ecg_analyze",
    "ecg train": "ecg_train",
    "ecg benchmark": "ecg_benchmark",
    "table compare": "table",
    "table fit": "table",
    "table predict": "table",
    "noise torsion": "noise",
    "noise ecg": "noise",
    "serve": "serve",
}


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    """Return the application. If `arguments` name a command, only its module is imported."""
    named = [path for path in COMMANDS if list(arguments[: len(path.split())]) == path.split()]
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    groups = {"": app}
    for path in named or COMMANDS:
        group, _, name = path.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(no_args_is_help=True, help=GROUPS[group])
            app.add_typer(groups[group], name=group)
        groups[group].command(name)(getattr(import_module(f"{__package__}.{COMMANDS[path]}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. The exit status is 0, 1 if an input failed, or 2 for wrong usage."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        build(arguments)(arguments, prog_name="qbiokernel")
    except QbiokernelError as error:
        complain(str(error))
    except OSError as error:
        cause = error.strerror or str(error)
        complain(f"{error.filename}: {cause}" if error.filename else cause)
    except MemoryError:
        complain("out of memory: try a smaller input")
    sys.exit(1)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("qbiokernel", version("qbiokernel"))
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Quantum-inspired kernel SVMs for biomedical data."""
