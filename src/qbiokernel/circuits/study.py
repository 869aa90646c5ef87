"""How accuracy falls under noise, and how much of it repair and mitigation win back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from qbiokernel.arrays import Array, Floats
from qbiokernel.circuits.device import Device
from qbiokernel.circuits.kernel import Plan, SampledKernel
from qbiokernel.circuits.mitigation import Mitigation, mitigate_by_diagonal
from qbiokernel.circuits.results import NoiseStudy, Outcome, StudyPlan
from qbiokernel.circuits.sweeps import Condition
from qbiokernel.errors import InputError
from qbiokernel.evaluation.metrics import accuracy
from qbiokernel.evaluation.tuning import Fold, scores_for_costs
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.svm.precomputed import PrecomputedKernel

COSTS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)  # for a kernel scaled to a spread of 1

PaperKernel = FidelityKernel | AngleDistanceKernel


@dataclass(frozen=True)
class Split:
    """Training rows, test rows, and the folds of the training rows on which C is chosen."""

    X: Floats
    y: Array
    X_test: Floats
    y_test: Array
    folds: Sequence[Fold]


class _Score(NamedTuple):
    accuracy: float
    C: float
    kernel_error: float


def noise_study(
    kernel: PaperKernel,
    splits: Sequence[Split],
    conditions: Sequence[Condition],
    *,
    mitigation: Mitigation | None = None,
    title: str = "",
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> NoiseStudy:
    """Measure the kernel under each condition, and train and test on it in several arms.

    The arms share their shots. "raw" takes the values as measured, "repaired" makes them positive
    semi-definite, and "mitigated" first applies `mitigate_by_diagonal`. Your own `mitigation`
    adds the arm "custom". Each arm chooses its own C on the training folds.
    """
    if not (splits and conditions):
        raise InputError("a study needs at least one split and one condition")
    fitted = [clone(kernel).fit(split.X, split.y) for split in splits]
    grams = [each(_all_rows(split), split.X) for each, split in zip(fitted, splits, strict=True)]
    exact = [_score(gram, gram, split).accuracy for gram, split in zip(grams, splits, strict=True)]
    total, done, outcomes = sum(len(splits[: each.repeats]) for each in conditions), 0, []
    for condition in conditions:
        arms: dict[str, list[_Score]] = {}
        for number, split in enumerate(splits[: condition.repeats]):
            progress(done, total)
            device = condition.device(seed=seed + number)
            for arm, gram in _arms(kernel, device, split, mitigation):
                arms.setdefault(arm, []).append(_score(gram, grams[number], split))
            done += 1
        setting = condition.sweep, device.shots, condition.error_rate
        for arm, scores in arms.items():
            columns = np.transpose(scores)
            outcomes.append(Outcome(*setting, arm, np.array(exact[: len(scores)]), *columns))
    return NoiseStudy(title, len(splits[0].X), len(splits[0].X_test), tuple(outcomes))


def plan_study(
    kernel: PaperKernel, splits: Sequence[Split], conditions: Sequence[Condition]
) -> StudyPlan:
    """Count each sweep's circuits, and run none."""
    plans: dict[str, tuple[int, Plan]] = {}
    for condition in conditions:
        runs, plan = plans.get(condition.sweep, (0, None))
        if plan is None:
            sampled = SampledKernel(kernel, condition.device(seed=0))
            plan = sampled.plan(splits[0].X, splits[0].y, splits[0].X_test)
        plans[condition.sweep] = runs + len(splits[: condition.repeats]), plan
    return StudyPlan(plans)


def _arms(
    kernel: PaperKernel, device: Device, split: Split, own: Mitigation | None
) -> Iterator[tuple[str, Floats]]:
    """Yield each arm's kernel values of all rows against the training rows."""
    rows = _all_rows(split)
    methods = {"repaired": None, "mitigated": mitigate_by_diagonal}
    for arm, method in (methods | ({"custom": own} if own else {})).items():
        sampled = SampledKernel(clone(kernel), device, mitigation=method).fit(split.X, split.y)
        if method is None:
            yield "raw", sampled.estimate(rows, split.X)
        features = sampled.features(rows)
        yield arm, features @ features[: len(split.X)].T


def _score(gram: Floats, exact: Floats, split: Split) -> _Score:
    """Choose C on the folds, train with it, and test."""
    train, test = np.split(gram, [len(split.X)])
    # Depolarising noise shrinks the kernel, which only rescales C: the grid follows the kernel.
    spread = np.diagonal(train).mean() - train.mean()
    costs = [cost / (spread if spread > 1e-9 else 1) for cost in COSTS]

    def accuracies(
        costs: list[float], own: Floats, y: Array, other: Floats, truth: Array
    ) -> Floats:
        classes, path = scores_for_costs(PrecomputedKernel(), costs, own, y, other)
        return np.array([accuracy(truth, classes, scores) for scores in path])

    right = sum(
        len(b) * accuracies(costs, train[a][:, a], split.y[a], train[b][:, a], split.y[b])
        for a, b in split.folds
    )
    best = costs[np.argmax(right)]
    error = np.linalg.norm(gram - exact) / np.linalg.norm(exact - exact.mean())
    return _Score(accuracies([best], train, split.y, test, split.y_test)[0], best, float(error))


def _all_rows(split: Split) -> Floats:
    return np.vstack([split.X, split.X_test])
