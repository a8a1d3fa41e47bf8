"""One generated sample of a line, which the window calls a take."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..models.draw import Draw

if TYPE_CHECKING:
    from ..layers.variant_curves import VariantCurves


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, eq=False)
class Variant:
    """A named sample of a line. Variants are compared by value, so a project is equal after saving and loading."""

    name: str
    draw: Draw
    """The settings that first generated it. Ranges may have been resampled since, so they may not reproduce it."""
    generated: VariantCurves
    starred: bool = False
    id: str = field(default_factory=new_id)
    transcript: str = ""
    """The text that steered it, if any did. A range of it is resampled with this text, and not with the line's."""

    @property
    def model(self) -> str:
        """NAME@CHECKSUM of the model that first made it. Empty in projects from before version 3."""
        return self.generated.model

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Variant)
            and (self.id, self.name, self.draw, self.starred) == (other.id, other.name, other.draw, other.starred)
            and self.transcript == other.transcript
            and _same(self.generated, other.generated)
        )

    def __hash__(self) -> int:
        return hash(self.id)


def _same(one: VariantCurves, other: VariantCurves) -> bool:
    return one is other or (
        (one.rate, one.duration, one.model) == (other.rate, other.duration, other.model)
        and np.array_equal(one.values, other.values)
        and all(
            np.all(one.emotion_offsets.get(name, 0) == other.emotion_offsets.get(name, 0))
            for name in {*one.emotion_offsets, *other.emotion_offsets}
        )
    )
