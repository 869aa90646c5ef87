"""The requests on the API page. Run in order, each works with nothing but the server."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Example:
    """A GET of `path`, or a POST if there is a `form`, whose answer may go to a file."""

    title: str
    path: str
    form: dict[str, str] = field(default_factory=dict)
    save_as: str = ""

    @property
    def options(self) -> str:
        """What follows the address in a curl command."""
        options = [f"-F {name}={value}" for name, value in self.form.items()]
        return " ".join([*options, f"-o {self.save_as}"] if self.save_as else options)

    @property
    def runs_in_page(self) -> bool:
        """Whether it neither reads nor writes a file."""
        return "@" not in self.options and not self.save_as


EXAMPLES = {
    "Structures": [
        Example(
            "Classify chain A of the shipped entry", "torsion", {"id": "example", "chain": "A"}
        ),
        Example("Get a file to try", "torsion/results/example?format=cif", save_as="1tii.cif"),
        Example("Upload it, for CSV", "torsion", {"file": "@1tii.cif", "format": "csv"}),
        Example(
            "Draw its six panels", "torsion", {"file": "@1tii.cif", "format": "pdf"}, "1tii.pdf"
        ),
    ],
    "Sampler": [
        Example("Draw five pairs", "torsion/sample?n=5&seed=1&format=csv"),
        Example("Probe the α-helix", "torsion/probe?phi=-63&psi=-43"),
    ],
    "ECG": [
        Example("Summarise the shipped recording", "ecg", {"id": "example", "brief": "true"}),
        Example("Look at one beat", "ecg/results/example/beats/10"),
        Example("Get half a second of signal", "ecg/results/example/trace?start_s=1&stop_s=1.5"),
    ],
    "Kernel": [Example("Compare two points", "kernel?x1=0&x2=1&y1=2&y2=0&gamma=3")],
}
