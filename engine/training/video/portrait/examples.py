"""Training examples: one frame of footage as the portrait, its warps to other frames, and those frames as targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....capture.crop import Crop
from ....capture.footage import Footage
from ....capture.tracker import Y_UP
from ....face.channels import COLUMN, HEAD, columns
from ....face.reference import lip_gap
from ....progress import Progress
from ....video.portrait.teeth import bite_of
from ....video.portrait.warper import HeadPose, Warper, placed_in, view_of
from ....video.rig import Placement, blinked
from ...corpus.labels import detections_of, tracks_of
from ...corpus.sources import Source

PORTRAITS, EXAMPLES = 4, 8
"""For each decoded clip: the frames that serve as portraits, and the examples made from each."""
SYNTHETIC_TURN = np.array([18.0, 12.0, 10.0])
BITES = np.stack(np.meshgrid(np.arange(-3, 3.1, 1.5), np.arange(-4.5, 4.6, 1.5)), 2).reshape(-1, 2)
"""The offsets in millimetres that are tried for a filmed speaker's upper and lower teeth."""
MIRROR = np.array([-1, 1, -1])


@dataclass(frozen=True, eq=False)
class TrackedClip:
    source: Source
    rows: np.ndarray
    """The tracked take, on the clip's own frames."""

    @property
    def head_variance(self) -> float:
        return float(self.rows[:, columns(HEAD)].var(0).sum())


class PortraitExample(NamedTuple):
    reference: np.ndarray
    close_ups: np.ndarray
    real: np.ndarray
    rows: np.ndarray


def tracked_clips(sources: Sequence[Source], work: Path, progress: Progress) -> list[TrackedClip]:
    """Track the clips, and keep those in which the face is never lost."""
    takes = tracks_of(sources, work, Fraction(50), progress)
    found = ((source, detections_of(source, work)) for source in sources)
    whole = ((source, seen) for source, seen in found if len(seen.times) == round(seen.duration * seen.rate))
    return [TrackedClip(source, takes[source].at(seen.times)) for source, seen in whole]


def filmed(source: Source, work: Path) -> tuple[list[np.ndarray], np.ndarray]:
    """Return a clip's pictures and their landmarks."""
    landmarks = detections_of(source, work).landmarks * Y_UP
    return list(Footage(source.path).frames(range(len(landmarks)))), landmarks


def examples_of(
    clip: TrackedClip, work: Path, size: int, frames: int, turned: float, random: np.random.Generator
) -> Iterator[PortraitExample]:
    """Yield runs of `frames` frames. `turned` is the fraction of portraits that get a synthetic turn first."""
    pictures, landmarks = filmed(clip.source, work)
    gap, blink = np.maximum(lip_gap(clip.rows), 0), clip.rows[:, COLUMN["eyeBlinkLeft"]]
    # Portraits mostly have open eyes and closed lips, and the opposite is what the network must add.
    posing = (0.3 + (gap < 2)) * (1.01 - blink) ** 4
    importance = (1 + np.minimum(gap, 10) / 3 + 12 * blink**2)[frames // 2 :][: len(gap) - frames + 1]
    for posed in random.choice(len(gap), PORTRAITS, p=posing / posing.sum()):
        warper = Warper(pictures[posed], landmarks[posed])
        if random.random() < turned:
            placement = warper.rig.placement.turned(SYNTHETIC_TURN * random.uniform(-1, 1, 3))
            picture = warper.warped(HeadPose(warper.rig.seen, placement, clip.rows[posed], np.zeros(2)))
            moved = placement.to_picture(warper.rig.seen)
            moved[:, :2] = warper.bust.landmarks(warper.rig.seen, placement)[:, :2]
            warper = Warper(picture, moved)
        for first in random.choice(len(importance), max(EXAMPLES // frames, 2), p=importance / importance.sum()):
            run = slice(first, first + frames)
            poses = [_filmed_pose(warper, *frame) for frame in zip(landmarks[run], clip.rows[run], strict=True)]
            yield _example(warper, poses, pictures[run], size, random)


def _filmed_pose(warper: Warper, landmarks: np.ndarray, row: np.ndarray) -> HeadPose:
    placement, row = Placement.fitted(landmarks, warper.rig.seen), row.copy()
    row[columns(HEAD)] = warper.rig.placement.angles_to(placement)
    # The tracker's lids follow the start of a blink, but never quite meet.
    return HeadPose(blinked(placement.to_head(landmarks), row**3), placement, row, bite_of(row))


def _example(
    warper: Warper,
    poses: Sequence[HeadPose],
    frames: Sequence[np.ndarray],
    size: int,
    random: np.random.Generator,
) -> PortraitExample:
    """Make an example with a random affine distortion, mirrored half the time, to vary the eight training faces."""
    lens = np.diag(np.exp(random.uniform(-0.1, 0.1, 2))) + random.uniform(-0.05, 0.05, (2, 2))
    shift = size * ((0.5, 0.5) - lens @ (0.5, 0.5) + random.uniform(-0.03, 0.03, 2))

    def view(placement: Placement) -> Crop:
        return Crop(np.c_[lens, shift] @ np.r_[view_of(placement, size).matrix, [(0, 0, 1)]], (size, size))

    views = [view(pose.placement) for pose in poses]
    real = np.array(list(map(Crop.cut, views, frames)))
    # If the drawn teeth were in the wrong place, the network would learn to erase them.
    offset = BITES[np.argmin(sum(map(partial(_misfits, warper), poses, views, real)))]
    poses = [pose._replace(bite=pose.bite + offset) for pose in poses]
    reference = view(warper.rig.placement).cut(warper.picture)
    close_ups, rows = np.array(list(map(warper.close_up, poses, views))), np.array([each.row for each in poses])
    if random.random() < 0.5:
        reference, close_ups, real = (np.flip(each, -2) for each in (reference, close_ups, real))
        rows[:, columns(HEAD)] *= MIRROR
    return PortraitExample(reference, close_ups, real, rows)


def _misfits(warper: Warper, pose: HeadPose, view: Crop, real: np.ndarray) -> np.ndarray:
    """Return the error between the drawn mouth's brightness and the filmed one's, for each of `BITES`."""
    mouth = warper.teeth.mouth(real, pose.points, placed_in(view, pose.placement))
    opening = mouth.opening()
    errors = warper.teeth.inside(mouth, pose.bite + BITES)[0][..., 1] - real[mouth.box][..., 1]
    errors -= 0.7 * (errors * opening).sum((1, 2), keepdims=True) / (opening.sum() + 1)
    return (errors**2 * opening).sum((1, 2)) + 30 * np.square(BITES).sum(1)
