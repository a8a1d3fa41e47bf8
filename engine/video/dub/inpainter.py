"""Inpainting one frame's mouth from a person's references, at the footage's own resolution."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...capture.opencv import cv2
from .canvas import CANVAS, fields, outline, resized, sampled, size_of, stretches, warped
from .face_track import TrackedFace
from .jaw import move_jaw
from .network import WINDOW, Drawing, DubBatch, plain_mix
from .references import SURROUNDINGS, Mouths, nearest, traits

TURN_AWAY = (50, 65)
"""Degrees from the camera over which the dub fades out, since the tracker only guesses at lips in profile."""
FAINT = 0.04
"""A reference whose weight is below this everywhere is not worth warping at full size."""


@dataclass(frozen=True, eq=False)
class Inpainter:
    bank: Mouths
    """The references, at the network's resolution."""
    sharp: np.ndarray
    """The same references' pixels, at the footage's resolution."""
    model: Callable[[DubBatch], Drawing]
    model_share: float
    """The weight of the model's output, against the plain mix of the references."""
    width: int
    device: torch.device

    @cached_property
    def _traits(self) -> np.ndarray:
        return traits(self.bank.measures, self.bank.turns)

    def dubbed(self, picture: np.ndarray, tracked: TrackedFace, driving: np.ndarray) -> np.ndarray:
        """Dub a picture in place. `driving` is (WINDOW, MEASURES), centred on this frame."""
        strength = np.interp(np.abs(tracked.turn).max(), TURN_AWAY, (1, 0))
        if not strength:
            return picture
        points = tracked.points + strength * (tracked.speaking(driving[WINDOW // 2]) - tracked.points)
        move_jaw(picture, tracked.points, points, tracked.scale)
        crop, size = tracked.crop(CANVAS), size_of(self.width)
        target = crop.place(points)
        chosen, shares = nearest(self._traits, traits(driving[WINDOW // 2], tracked.turn))
        references = self.bank[chosen]
        warps, masks = fields(target, references.points), outline(target, size)
        pictures = crop.resized(size).cut(picture) / 255, masks, warped(references.pixels, warps, size) / 255
        scene = DubBatch(
            *(self._batch(each).movedim(-1, -3).contiguous() for each in pictures),
            *map(self._batch, (shares, stretches(target, references.points), driving)),
        )
        with torch.inference_mode():
            parts = zip(plain_mix(scene), self.model(scene), strict=True)
            weights, residual = _weights_and_residual(scene, Drawing(*(a.lerp(b, self.model_share) for a, b in parts)))

        full = size_of(round(self.sharp.shape[2] * CANVAS[0] / SURROUNDINGS[0]))
        hole = strength * resized(masks[..., 0], full)
        left, top, across, down = cv2.boundingRect(np.uint8(hole > 0))
        box = np.s_[top : top + max(down, 1), left : left + max(across, 1)]
        mouth = cv2.resize(residual, full, interpolation=cv2.INTER_CUBIC)[box]
        for index in np.flatnonzero(weights.any((1, 2, 3))):
            sharp = sampled(self.sharp[chosen[index]], cv2.resize(warps[index], full)[box], cv2.INTER_CUBIC)
            mouth += sharp * cv2.resize(weights[index], full)[box]
        return crop.resized(full).part(*box).paste(picture, cv2.convertScaleAbs(np.maximum(mouth, 0)), hole[box])

    def _batch(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values[None], dtype=torch.float32, device=self.device)


def _weights_and_residual(scene: DubBatch, drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
    """Split the network's mouth into a weight map for each reference and a residual to add to their sum.

    The strongest reference gets more weight than the network gave it, since mixing several blurs fine detail. The
    residual makes up the difference at the network's resolution.
    """
    mouth, mixing, gains = (each[0] for each in drawing)
    leading = mixing.square() / mixing.square().sum(0).clamp(min=1e-12) * mixing.sum(0)
    weights = (leading * ((leading * scene.hole[0]).amax((1, 2), keepdim=True) > FAINT))[:, None] * gains
    residual = 255 * (mouth - (weights * scene.references[0]).sum(0))
    return weights.movedim(1, -1).contiguous().cpu().numpy(), residual.movedim(0, -1).contiguous().cpu().numpy()
