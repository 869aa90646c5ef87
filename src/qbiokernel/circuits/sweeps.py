"""The levels of noise that a study runs through."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from qbiokernel.circuits.closed_form import ClosedFormDevice
from qbiokernel.circuits.device import Device
from qbiokernel.circuits.simulators import fake_device, noisy_aer
from qbiokernel.errors import InputError

SweepName = Literal["shots", "depolarizing", "gate", "readout"]

CLOSED_FORM = ("shots", "depolarizing")
SHOTS = (16, 64, 256, 1024, 4096, 16384)
SHOTS_SWEEP_DEPOLARIZING = 0.3
DEPOLARIZING = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95)
GATE_ERRORS = (0.01, 0.03, 0.1)
READOUT_ERRORS = (0.03, 0.1, 0.3)


@dataclass(frozen=True)
class Condition:
    """One level of noise.

    Attributes
    ----------
    sweep : str
        Conditions with the same name share a table and a panel of the plot.
    error_rate : float or None
    device : function
        From the keyword `seed` to a new `Device`.
    repeats : int, optional
        Use only this many of the study's splits.
    """

    sweep: str
    error_rate: float | None
    device: Callable[..., Device]
    repeats: int | None = None


def describe_sweep(name: str, shots: int | None) -> str:
    """Return a heading for a sweep whose first condition has `shots`."""
    if name == "shots":
        return f"Shots, at a depolarising rate of {SHOTS_SWEEP_DEPOLARIZING:.0%}"
    what = {
        "depolarizing": "Depolarising rate",
        "gate": "CX error on Aer",
        "readout": "Readout error on Aer",
    }.get(name, name)
    return f"{what}, at {shots:,} shots" if shots else what


def sweep(name: str, shots: int = 1024, repeats: int | None = None) -> list[Condition]:
    """Return the conditions of one sweep.

    Parameters
    ----------
    name : {"shots", "depolarizing", "gate", "readout"}
        The first two are in closed form. The others run every circuit on Aer.
    shots : int, default 1024
        For each circuit, except in the sweep of shots.
    repeats : int, optional
    """
    levels: list[tuple[float, Callable[..., Device]]]
    match name:
        case "shots":
            rate = SHOTS_SWEEP_DEPOLARIZING
            levels = [(rate, partial(ClosedFormDevice, count, rate)) for count in SHOTS]
        case "depolarizing":
            levels = [(rate, partial(ClosedFormDevice, shots, rate)) for rate in DEPOLARIZING]
        case "gate":
            levels = [(rate, partial(noisy_aer, shots, rate)) for rate in GATE_ERRORS]
        case "readout":
            levels = [(rate, partial(noisy_aer, shots, 0, rate)) for rate in READOUT_ERRORS]
        case _:
            raise InputError(f"the sweep must be one of {get_args(SweepName)}, not {name!r}")
    return [Condition(name, rate, device, repeats) for rate, device in levels]


def backend_sweep(name: str, shots: int = 1024, repeats: int | None = None) -> list[Condition]:
    """Return the one condition of an offline IBM backend, such as "fake_manila"."""
    return [Condition(name, None, partial(fake_device, name, shots), repeats)]
