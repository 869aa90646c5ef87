"""The refusals that a caller may want to answer with a question to the user."""

from collections.abc import Sequence

from qbiokernel.errors import InputError


class SamplingRateNeededError(InputError):
    """The recording does not state its sampling rate, and none was given."""


class LeadNeededError(InputError):
    """The recording does not settle which signal to analyse. `choices` names them all."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


class NotAnEcgError(InputError):
    """The signal holds no heartbeats that can be read."""
