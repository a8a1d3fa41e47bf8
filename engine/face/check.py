"""Checking a mapped character on its own mesh: its lips open, close and round, and its lids shut."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from .channels import sides
from .deformer import Deformer
from .lids import SHUT, closure
from .mapping import Mapping
from .mouth import Mouth, has_sealed_lips
from .naming_schemes import ROUNDED
from .visible import is_blank, visible_gap

OPEN = {"jawOpen": 0.4, "aa": 1, "sil": 0}
CLOSED = {"jawOpen": 0.2, "mouthClose": 0.22, "PP": 1, "sil": 0}
ROUND = {"jawOpen": 0.12, "mouthPucker": 0.8, "mouthFunnel": 0.2, "ou": 1, "sil": 0}
SPREAD = {"jawOpen": 0.18, "mouthStretch": 0.2, "ih": 1, "sil": 0}

LEAST_OPENING = 2.0
CLOSED_GAP = (-3.0, 2.0)
"""Millimetres, on a mouth of the reference size."""
LEAST_ROUNDING = 0.02
"""A fraction of the mouth's width."""


class Finding(NamedTuple):
    action: Literal["open", "close", "round", "blink"]
    result: Literal["works", "fails", "missing"]
    """It is "missing" if nothing is mapped that could do it."""
    sentence: str


class RigCheck:
    def __init__(
        self, deformer: Deformer, mapping: Mapping, mouth: Mouth | None, posed: Callable[[dict[str, float]], np.ndarray]
    ) -> None:
        """Prepare the checks. `posed` gives the (3, V) vertices for a take's frame with those channels."""
        self._deformer, self._mapping, self._mouth, self._posed = deformer, mapping, mouth, posed
        self._rest = posed({})
        self._opening = posed(OPEN) - self._rest

    def findings(self) -> list[Finding]:
        opens = self._opens()
        return [opens, *((self._closes(), self._rounds()) if opens.result == "works" else ()), self._blinks()]

    def _is_drawn(self, channel: str) -> bool:
        return not self._deformer.character.drawn_shapes.isdisjoint(self._mapping.shapes.get(channel, ()))

    def _opens(self) -> Finding:
        mouth, mapping = self._mouth, self._mapping
        if not mapping.has_mouth:
            return Finding("open", "missing", "Nothing opens the mouth: map jawOpen, the visemes or a jaw joint.")
        if self._is_drawn("aa"):
            return Finding("open", "works", "The mouth opens, by changing its texture or colour.")
        travel = np.linalg.norm(self._opening, axis=0)
        parts = mouth is not None and mouth.parting(self._opening) > LEAST_OPENING
        if mouth and mouth.has_lips and parts:
            return Finding("open", "works", "The lips open.")
        if travel.any() and not (mouth and mouth.is_slit) and not has_sealed_lips(self._deformer, self._opening):
            # A shape was sculpted to be a mouth, but any humanoid skeleton may have a jaw.
            if mouth and mapping.shapes.keys().isdisjoint(("jawOpen", "aa")) and is_blank(self._deformer, mouth):
                return Finding("open", "fails", "The mouth does not visibly open: the jaw only stretches blank skin.")
            if parts:
                return Finding("open", "works", "The mouth opens, by stretching: it has no lips that part.")
            # A mouth that is not on the midline, or that opens sideways, cannot be measured.
            if travel.max() > np.ptp(self._rest[:, travel >= travel.max() / 10], axis=1).max() / 30:
                return Finding("open", "works", "The mouth moves, but no lips were found to measure.")
        return Finding("open", "fails", "The mouth does not visibly open: what is mapped to it does not part the lips.")

    def _closes(self) -> Finding:
        mouth, closed = self._mouth, self._posed(CLOSED)
        gap = mouth.lips.gap(closed[1]) / mouth.scale if mouth else 0
        # The edges of a mouth that is a patch on the face stay as far apart as the patch is thick.
        if not mouth or not mouth.has_lips or self._is_drawn("aa") or (gap > CLOSED_GAP[1] and not mouth.is_slit):
            if "PP" in self._mapping.channels:
                return Finding("close", "works", "The mouth changes shape for P, B and M: it has no lips that touch.")
            return Finding("close", "missing", "It has no lips that touch, so P, B and M show its resting mouth.")
        # Lips that were modelled to overlap look closed as their maker meant.
        if gap < CLOSED_GAP[0] + min(mouth.lips.gap(self._deformer.rest[1]) / mouth.scale, 0):
            return Finding("close", "fails", "The lips pass through each other on P, B and M.")
        if mouth.is_slit:  # The tongue of a gaping mouth may have been taken for a lip.
            gap = max(gap, visible_gap(self._deformer, mouth, closed))
        if gap > CLOSED_GAP[1]:
            return Finding("close", "fails", f"The lips stay {gap:.0f} mm apart on P, B and M, at a person's size.")
        return Finding("close", "works", "The lips close.")

    def _rounds(self) -> Finding:
        if self._mapping.channels.isdisjoint(ROUNDED):
            return Finding("round", "missing", "Nothing rounds the lips, so OO looks like the other vowels.")
        change = self._posed(ROUND) - self._posed(SPREAD)
        measurable = self._mouth and self._mouth.is_slit and not self._is_drawn("aa")
        if self._mouth.rounding(change) > LEAST_ROUNDING if self._mouth and measurable else change.any():
            return Finding("round", "works", "The lips round." if measurable else "The mouth changes shape for OO.")
        return Finding("round", "fails", "The lips do not round: OO is as wide as EE.")

    def _blinks(self) -> Finding:
        if self._mapping.channels.isdisjoint(sides("eyeBlink")):
            return Finding("blink", "missing", "No blink is mapped, so the eyes stay open.")
        if not self._mapping.channels >= set(sides("eyeBlink")):
            return Finding("blink", "fails", "Only one eye blinks.")
        blink = self._posed({"eyeBlink": 1}) - self._rest
        if not blink.any():
            return Finding("blink", "fails", "The blink moves nothing.")
        if self._is_drawn("eyeBlinkLeft"):
            return Finding("blink", "works", "The eyes blink, by changing their texture or colour.")
        is_left = self._rest[0] > np.average(self._rest[0], weights=np.square(blink).sum(axis=0))
        shares = [closure(self._deformer, self._rest, blink * half) for half in (is_left, ~is_left)]
        if (least := min((share for share in shares if share is not None), default=None)) is None:
            return Finding("blink", "works", "The lids move, but no eyeballs were found for them to cover.")
        if least < SHUT:
            return Finding("blink", "fails", f"The lids cover only {least:.0%} of an eye in a blink.")
        return Finding("blink", "works", "The lids shut.")
