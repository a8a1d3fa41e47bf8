"""A photograph as a subject that a take can drive."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from ...capture.crop import Crop
from ...capture.faces import chosen_face, find_faces
from ...capture.geometry import eye_span
from ...capture.opencv import cv2
from ...errors import LipwrightError
from ...face.channels import COLUMN, HEAD, columns, sides
from ...formats.common.movie import Colours
from ...models.devices import choose_device
from ...progress import Progress, silently
from ..drive import DrivingSignal
from .network import SHIPPED, PortraitNetwork, as_tensor, coefficients
from .photograph import read_photograph
from .warper import VIEW, HeadPose, Warper, view_of

RATE = Fraction(25)
LARGEST = (1920, 1920)
SMALLEST_FACE = 24
"""Pixels between the outer corners of the eyes."""
HEAD_RANGE = np.array([12.0, 8.0, 15.0])
"""The degrees of yaw, pitch and roll, either way from the photograph's own pose, that are followed exactly."""
SIDELONG = (10, 25), (1, 0.4)
"""Over these degrees of a photograph's own yaw, the range of yaw shrinks to this share."""
GIVE = 0.25
"""Past the range, a turn eases to a stop within this share more."""
HEAD_GAIN = np.array([1.55, 1.55, 1.02])
"""Gains on head angles. A warped face seems to turn less than it does, since its lighting and outline lag behind."""
SMILE_LIFT, SMILE_STEADYING = ((0.2, 1), (0, 3.8)), 0.5
"""A held smile makes the head seem bowed, so the chin rises by up to these degrees, smoothed over these seconds."""
CHUNK = 32
NO_CHANGE = 128


def within_range(rows: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Softly limit the head angles of (T, CHANNELS) rows to what a photograph can show."""
    rows, angles = rows.copy(), rows[:, columns(HEAD)]
    inside, give = np.clip(angles, -limits, limits), GIVE * limits
    rows[:, columns(HEAD)] = inside + give * np.tanh((angles - inside) / give)
    return rows


class Animator:
    """A renderer of one face in a picture."""

    def __init__(self, warper: Warper, network: PortraitNetwork) -> None:
        self.warper, self.network = warper, network
        self._device = next(network.parameters()).device
        placement = warper.rig.placement
        reference = view_of(placement, network.design.size).cut(warper.picture)
        self._reference = network.encode_reference(as_tensor(reference[None]).to(self._device))
        aside = np.degrees(np.arccos(min(np.hypot(*placement.axes[0, :2]) / placement.scale, 1)))
        self._limits = HEAD_RANGE * (np.interp(aside, *SIDELONG), 1, 1)
        # The network learned from blurred film, and washes out the lashes, lips and teeth of anything sharper.
        sharper = np.inf if warper.cartoon_eyes else placement.scale * VIEW / network.design.size
        self._strength = float(np.interp(sharper, (1.3, 2), (1, 0.15)))

    def poses(self, drive: DrivingSignal, numbers: range, rate: Fraction) -> list[HeadPose]:
        reach = math.ceil(SMILE_STEADYING * rate)
        rows = within_range(drive.values(range(numbers.start - reach, numbers.stop + reach), rate), self._limits)
        smile = uniform_filter1d(rows[:, columns(sides("mouthSmile"))].mean(1), 2 * reach + 1)
        rows[:, COLUMN["headPitch"]] += np.interp(smile, *SMILE_LIFT)
        rows[:, columns(HEAD)] *= HEAD_GAIN
        return [self.warper.pose(row) for row in rows[reach:-reach]]

    def frames(self, drive: DrivingSignal, numbers: range, rate: Fraction) -> Iterator[np.ndarray]:
        """Yield animated frames, which do not depend on the range asked for."""
        reach = self.network.reach
        for start in range(0, len(numbers), CHUNK):
            chunk = numbers[start : start + CHUNK]
            poses = self.poses(drive, range(chunk.start - reach, chunk.stop + reach), rate)
            views = [view_of(pose.placement, self.network.design.size) for pose in poses]
            residuals = self._residuals(poses, views)
            for index in range(reach, reach + len(chunk)):
                yield _with_residual(self.warper.whole(poses[index]), residuals[index], views[index])

    def _residuals(self, poses: Sequence[HeadPose], views: Sequence[Crop]) -> np.ndarray:
        close_ups = as_tensor(np.array(list(map(self.warper.close_up, poses, views))))
        given = coefficients(np.array([pose.row for pose in poses]))
        close_ups, given = (each[None].to(self._device) for each in (close_ups, given))
        levels = 255 * self._strength * self.network.residual(close_ups, given, self._reference)[0] + NO_CHANGE
        return levels.round().clamp(0, 255).to("cpu", torch.uint8).movedim(1, 3).contiguous().numpy()


def _with_residual(warped: np.ndarray, residual: np.ndarray, view: Crop) -> np.ndarray:
    """Add the network's residual to the warped portrait, which keeps the photograph's own fine detail."""
    layer = view.paste(np.full_like(warped, NO_CHANGE), residual, np.ones(residual.shape[:2]))
    return cv2.addWeighted(warped, 1, layer, 1, -NO_CHANGE)


class Portrait:
    """A `Subject`. `face` counts from 1 at the left, and a picture that is larger than `size` is shrunk to fit."""

    colours = Colours()

    def __init__(
        self,
        path: Path,
        face: int | None = None,
        *,
        rate: Fraction = RATE,
        size: tuple[int, int] = LARGEST,
        cartoon: bool = False,
        weights: Path = SHIPPED,
        device: str = "auto",
        progress: Progress = silently,
    ) -> None:
        self.path, self.rate = path, rate
        network = PortraitNetwork.load(weights).to(choose_device(device))
        progress(f"Finding the face in {path.name}", 0)
        picture = read_photograph(path, size)
        faces = find_faces(picture)
        chosen = chosen_face(faces, face, path)
        if eye_span(chosen.landmarks) < SMALLEST_FACE:
            raise LipwrightError(f"The face in {path} is too small to animate: crop closer, or ask for a larger size.")
        bystanders = [other.landmarks for other in faces if other is not chosen]
        self._animator = Animator(Warper(picture, chosen.landmarks, bystanders, cartoon), network)

    def frames(self, drive: DrivingSignal, numbers: range) -> Iterator[np.ndarray]:
        return self._animator.frames(drive, numbers, self.rate)
