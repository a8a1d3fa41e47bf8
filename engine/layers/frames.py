"""The frames that are being directed."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..direction import Direction, Layer, control
from ..direction.direction import Event
from ..face.channels import SHAPES
from ..face.reference import gap_terms
from .variant_curves import ROW, VariantCurves

Amount = np.ndarray | float
"""A value for each frame, or one for all of them."""

GAP_EFFECTS = np.where([name.startswith("nose") for name in SHAPES], 0, gap_terms()[1:])
"""Each shape's effect on the lip gap. A sneer's tenth of a millimetre is ignored, so that it does not move the jaw."""


def setting(direction: Direction, name: str, times: np.ndarray, layer: Layer = "control") -> Amount:
    curve = direction.curve(name, layer)
    if not curve.keys:
        return curve.value
    limits = control(name, layer)  # Tangents can overshoot.
    return np.clip(curve.at(times), limits.low, limits.high).astype(np.float32)


class Frames:
    """Some frames of a variant, in ascending order, as a (T,) row for each of `CURVES`. Layers change rows in place."""

    def __init__(
        self,
        generated: VariantCurves,
        direction: Direction,
        numbers: np.ndarray,
        used: range | None = None,
        delay: float = 0,
    ) -> None:
        """Copy the generated frames. Outside the `used` ones, the pose at the nearer end is held."""
        self.generated, self.direction, self.delay = generated, direction, delay
        self.numbers = numbers if used is None else np.clip(numbers, used[0], used[-1])
        self.times = numbers / float(generated.rate) + delay
        self.rows = np.ascontiguousarray(generated.values[self.numbers].T)
        self.spoken = self.gap
        """The (T,) lip gap that speech needs, which lip contact restores."""

    def __getitem__(self, name: str) -> np.ndarray:
        return self.rows[ROW[name]]

    def __setitem__(self, name: str, curve: Amount) -> None:
        self.rows[ROW[name]] = curve

    @property
    def shapes(self) -> np.ndarray:
        return self.rows[: len(SHAPES)]

    @property
    def gap(self) -> np.ndarray:
        """The (T,) lip gap on the reference head, in millimetres."""
        return gap_terms()[0] + np.einsum("s,sf->f", GAP_EFFECTS, self.shapes)

    def setting(self, name: str, layer: Layer = "control") -> Amount:
        return setting(self.direction, name, self.times, layer)

    def settings(self, layer: Layer) -> dict[str, Amount]:
        """Evaluate each curve of a layer that is not at its default."""
        return {name: self.setting(name, layer) for name in self.direction.curves.get(layer, ())}

    def during(self, events: Iterable[Event], margin: float = 0) -> Iterator[tuple[Event, slice]]:
        """Yield each event within `margin` seconds of these frames, with the slice of frames that it affects."""
        first, last = float(self.times[0]) - margin, float(self.times[-1]) + margin
        for event in events:
            if event.start < last and event.end > first:
                yield event, slice(*np.searchsorted(self.times, (event.start - margin, event.end + margin)))
