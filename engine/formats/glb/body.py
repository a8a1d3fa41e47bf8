"""An animation of the character's own file, which a line can be laid over."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ...characters import limits
from ...characters.assembly import unique
from ...characters.gltf import arrays
from ...characters.gltf.document import GltfDocument
from ...face.character import Character
from ..common.cubic import HermiteCurve
from ..common.source import body_clip_times, check_body_clip, reading_body_clip

LATE_START = 0.1
"""Seconds. A clip whose first key is later than this begins there. Blender puts frame 1 a frame after 0."""
WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}
"""The numbers in an element of each path's output accessor."""


def animations(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the file's animations by name. One that has no name goes by its number, from 1."""
    found = document.get("animations")
    found = [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
    names = unique(str(each.get("name") or number) for number, each in enumerate(found, 1))
    return dict(zip(names, found, strict=True))


def clip_names(document: dict[str, Any]) -> list[str]:
    """Name the animations that animate something. Converters from FBX keep an empty "Take 001"."""
    return [name for name, animation in animations(document).items() if animation.get("channels")]


class GltfBodyClip:
    def __init__(
        self,
        source: GltfDocument,
        character: Character,
        name: str,
        rate: Fraction,
        at_least: int,
        part: range | None = None,
    ) -> None:
        """Open a clip, to be evaluated on its frames within `part`, and on `at_least` as many."""
        check_body_clip(character, name, clip_names(source.json))
        self._source, self._reading = source, partial(reading_body_clip, character, name)
        with self._reading():
            animation = animations(source.json)[name]
            self.channels = [(dict(c["target"]), animation["samplers"][c["sampler"]]) for c in animation["channels"]]
            times = np.array([self._read(sampler["input"], 1)[[0, -1], 0] for _, sampler in self.channels])
        start = times.min() if times.min() > LATE_START else 0
        self.seconds = start + body_clip_times(name, times.max() - start, rate, at_least, part)
        self.is_retimed = bool(start or part)
        """Whether its keys are at other times in the export, so that its samplers cannot be shared."""

    def values(self, node: int, path: str, targets: int | None = None) -> np.ndarray | None:
        """Evaluate a node's property on every frame, as (T, N) values. Return None if it is not animated.

        Weights are padded with zeros to the number of `targets`, since a follower's derived shapes are not in the file.
        """
        for target, sampler in self.channels:
            if (target.get("node"), target.get("path")) == (node, path):
                with self._reading():
                    values = self._evaluate(sampler, path)
                    if path == "rotation":
                        values /= np.linalg.norm(values, axis=1, keepdims=True)
                    return np.pad(values, ((0, 0), (0, targets - values.shape[1]))) if targets else values
        return None

    def _evaluate(self, sampler: dict[str, Any], path: str) -> np.ndarray:
        times, kind = self._read(sampler["input"], 1)[:, 0], sampler.get("interpolation")
        values = self._read(sampler["output"], WIDTHS[path])
        width = -1 if path == "weights" else WIDTHS[path]
        if kind == "CUBICSPLINE":
            values = values.reshape(len(times), 3, width)
            return HermiteCurve(times, values[:, 1], values[:, ::2]).at(self.seconds)
        values = values.reshape(len(times), width)
        if path == "rotation":
            # A quaternion and its negative are one rotation. Choose the one that is nearer to the key before.
            values[1:] *= np.cumprod(np.where((values[:-1] * values[1:]).sum(axis=1) < 0, -1, 1))[:, None]
            if kind != "STEP":
                return _slerp(values, np.interp(self.seconds, times, np.arange(len(times))))
        return HermiteCurve(times, values).at(self.seconds, held=kind == "STEP")

    def _read(self, accessor: int, width: int) -> np.ndarray:
        limits.OFFSETS.check(count := self._source.gltf.accessors[accessor].count)
        values = arrays.read(self._source, accessor, width, np.arange(count)).astype(np.float64)
        if not np.isfinite(values).all():
            raise ValueError("a key is not a number")
        return values


def _slerp(rotations: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Interpolate (K, 4) rotations at (T,) fractional indices."""
    share, first, last = (
        indices[:, None] % 1,
        rotations[indices.astype(np.intp)],
        rotations[np.ceil(indices).astype(np.intp)],
    )
    angle = np.arccos((first * last).sum(axis=1, keepdims=True).clip(-1, 1)) / np.pi
    return (first * (1 - share) * np.sinc((1 - share) * angle) + last * share * np.sinc(share * angle)) / np.sinc(angle)
