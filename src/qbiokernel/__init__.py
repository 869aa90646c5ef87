"""Quantum-inspired kernel SVMs for biomedical data."""

from typing import TYPE_CHECKING

from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:
    from qbiokernel.svm.estimators import KernelOneClassSVM, KernelSVC
    from qbiokernel.svm.models import load, save

__all__ = ["KernelOneClassSVM", "KernelSVC", "load", "save"]
__getattr__ = lazy_exports(
    __name__, {"svm.estimators": ["KernelOneClassSVM", "KernelSVC"], "svm.models": ["load", "save"]}
)
