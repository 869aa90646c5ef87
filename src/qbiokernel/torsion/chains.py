"""Naming chains so that a chain, a number and an insertion code point at one residue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import gemmi
import numpy as np

from qbiokernel.arrays import Ints


def name_chains(model: gemmi.Model, part: Ints, number: Ints) -> list[str]:
    """Return a name for each of gemmi's chains.

    The author's id stands unless it is blank or two molecules share both it and residue numbers.
    Then their segments name them, if those differ; failing that, a copy of ``A`` is ``A-2``.

    Parameters
    ----------
    model : gemmi.Model
    part, number : array of int, shape (n,)
        For each amino acid, in order: the index of its chain in `model`, and a key made of its
        number and insertion code.
    """
    names = [chain.name for chain in model]
    parts, starts = np.unique(part, return_index=True)
    numbers = dict(zip(parts.tolist(), np.split(number, starts[1:]), strict=False))
    namesakes = defaultdict(list)
    for index in numbers:
        namesakes[names[index]].append(index)
    if len(namesakes) == len(numbers):
        return names

    for name, group in namesakes.items():
        segments = {index: model[index][0].segment for index in group}
        if len(set(segments.values())) > 1 and (not name or _repeat([numbers[i] for i in group])):
            for index, segment in segments.items():
                names[index] = segment or name

    taken: dict[str, set[int]] = defaultdict(set)
    copies: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    current: dict[str, str] = {}
    for index, keys in numbers.items():
        name, own = names[index], keys.tolist()
        while not taken[current.setdefault(name, name)].isdisjoint(own):
            current[name] = f"{name}-{next(copies[name])}".lstrip("-")
        names[index] = current[name]
        taken[names[index]].update(own)
    return names


def has_mixed_segments(model: gemmi.Model) -> bool:
    """Say whether one of gemmi's chains runs over several segments that should name it."""
    return any(not chain.name and chain[0].segment != chain[-1].segment for chain in model)


def _repeat(numbers: Sequence[Ints]) -> bool:
    joined = np.concatenate(numbers)
    return len(np.unique(joined)) < len(joined)
