"""The fidelity kernel."""

from dataclasses import dataclass, field

from qbiokernel.arrays import Floats
from qbiokernel.kernels.angular import TorsionEncoding
from qbiokernel.kernels.base import Encoding, Kernel
from qbiokernel.kernels.points import Points


@dataclass
class FidelityKernel(Kernel):
    """k(x, y) = |⟨e(x), e(y)⟩|², the squared overlap of two encoded rows.

    Parameters
    ----------
    encoding : Encoding, default TorsionEncoding()
        e.
    normalize : bool, default True
        Divide by ‖e(x)‖²‖e(y)‖², which makes k the fidelity of two quantum states. Malik and
        Ascher's kernel is ``FidelityKernel(TorsionEncoding(), normalize=False)``.
    """

    encoding: Encoding = field(default_factory=TorsionEncoding)
    normalize: bool = True

    def embed(self, X: Floats) -> Points:
        return self.encoding.embed(X, normalize=self.normalize).fidelity_points()
