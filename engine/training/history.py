"""The losses of a run, and their picture."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import import_extra
from ..files import replacing

POINTS = 60
"""The most in a curve. Each is the mean of its steps."""

Curves = dict[str, list[tuple[int, float]]]

log = logging.getLogger(__name__)


@dataclass
class History:
    training: Curves = field(default_factory=dict)
    validation: Curves = field(default_factory=dict)

    def trained(self, step: int, losses: Mapping[str, float]) -> None:
        _extend(self.training, step, losses)

    def validated(self, step: int, losses: Mapping[str, float]) -> None:
        _extend(self.validation, step, losses)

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


def plot_file(weights: Path, name: str = "losses") -> Path:
    return weights.with_suffix(f".{name}.png")


def _extend(curves: Curves, step: int, losses: Mapping[str, float]) -> None:
    for name, loss in losses.items():
        curves.setdefault(name, []).append((step, loss))
