"""Recording, logging and plotting the losses of a run."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import import_extra
from ..system.files import replacing
from ..system.log import CallbackHandler

POINTS = 60
"""The most points in a plotted curve. Each is the mean of its steps."""

Curves = dict[str, list[tuple[int, float]]]

log = logging.getLogger(__name__)


@dataclass
class History:
    training: Curves = field(default_factory=dict)
    validation: Curves = field(default_factory=dict)

    def trained(self, step: int, losses: Mapping[str, float]) -> None:
        _extend(self.training, step, losses)

    def validated(self, step: int, figures: Mapping[str, float]) -> None:
        _extend(self.validation, step, figures)
        if figures:
            log.info("step %d, held out: %s", step, ", ".join(f"{name} {value:.3f}" for name, value in figures.items()))

    def is_at_best(self, name: str, since: float) -> bool:
        """Tell whether a validation figure's latest value is its highest from step `since` on."""
        _, latest = self.validation[name][-1]
        return not any(value > latest for step, value in self.validation[name] if step >= since)

    def log(self, step: int, last: int) -> None:
        means = (f"{name} {np.mean(curve[-last:], axis=0)[1]:.3f}" for name, curve in self.training.items())
        log.info("step %d: %s", step, ", ".join(means))

    def plot(self, path: Path, title: str) -> None:
        figure = import_extra("matplotlib.figure", "train").Figure((8, 4.5), layout="constrained")
        axes = figure.subplots()
        for name, curve in self.training.items():
            means = np.array([part.mean(0) for part in np.array_split(np.array(curve), min(POINTS, len(curve)))])
            (line,) = axes.plot(*means.T, label=name)
            if name in self.validation:
                axes.plot(
                    *np.transpose(self.validation[name]), "o--", color=line.get_color(), label=f"{name}, held out"
                )
        axes.set(title=title, xlabel="Step", ylabel="Loss")
        axes.set_yscale("log", nonpositive="mask")
        axes.grid(alpha=0.25, which="both")
        figure.legend(loc="outside right upper", frameon=False)
        with replacing(path) as draft:
            figure.savefig(draft, dpi=120)


@contextmanager
def logged(show: Callable[[str], None]) -> Iterator[None]:
    """Pass on a line of losses at each checkpoint, and a line of figures at each validation."""
    handler = CallbackHandler(show)
    for part in (handler, log):
        part.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def plot_file(weights: Path, name: str = "losses") -> Path:
    return weights.with_suffix(f".{name}.png")


def _extend(curves: Curves, step: int, losses: Mapping[str, float]) -> None:
    for name, loss in losses.items():
        curves.setdefault(name, []).append((step, loss))
