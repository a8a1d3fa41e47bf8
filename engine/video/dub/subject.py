"""Footage as a subject that a take can drive."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from ...capture.faces import follow
from ...capture.footage import Footage
from ...errors import LipwrightError
from ...models.devices import choose_device
from ...models.parallel import parallel_map
from ...progress import Progress, silently
from ..drive import DrivingSignal
from .canvas import CANVAS
from .face_track import FaceTrack, TrackedFace
from .inpainter import Inpainter
from .mouth import MouthModel, asked_measures
from .network import SHIPPED, WINDOW, WINDOW_RATE, DubNetwork
from .references import Mouths, covering, cut_out, traits
from .synthetic_references import synthetic_references

LEAST_SEARCHED = 20
"""Seconds of footage that are searched for references, however short the speech."""
OVERSAMPLING, FINEST = 1.2, 6.0
"""References are resampled three times, so they are kept finer than they were filmed: up to this many pixels a mm."""
NETWORK_SHARE = (1.5, 2.5), (1, 0.3)
"""The network washes out sharp lips and teeth, so it counts for less in footage that is this many times finer."""
CHUNK = 64
"""Frames of the take that are evaluated together."""
AT_ONCE = 4
"""The frames that are processed in parallel."""


def back_and_forth(number: int, count: int) -> int:
    """Map a frame's number to one of `count` frames that play forwards, then backwards, and so on."""
    return count - 1 - abs(number % (2 * count - 2) - (count - 1)) if count > 1 else 0


class Dubbing:
    """A `Subject`. `face` counts from 1 at the left. Only as much is tracked as `seconds` of speech could need."""

    def __init__(
        self,
        path: Path,
        face: int | None = None,
        *,
        seconds: float | Fraction | None = None,
        weights: Path = SHIPPED,
        device: str = "auto",
        progress: Progress = silently,
    ) -> None:
        self.path, self.footage = path, Footage(path)
        self.rate, self.colours = self.footage.rate, self.footage.colours
        self.device = choose_device(device)
        self.network = DubNetwork.load(weights).to(self.device)
        self._most = None if seconds is None else math.ceil(max(seconds, LEAST_SEARCHED) * self.rate)
        self.track = FaceTrack(follow(self._pictures(progress), face, path), float(self.rate))
        if not self.track.sampled:
            within = f"the first {len(self.track) / float(self.rate):.0f} s of " * (len(self.track) == self._most)
            raise LipwrightError(f"No face was found in {within}{path}.")
        progress("Choosing references", 0)
        self.mouth = MouthModel.fitted(self.track.shapes(), self.network.usual_moves.cpu().numpy())
        self.inpainter = self._inpainter(progress)

    def frames(self, drive: DrivingSignal, numbers: range) -> Iterator[np.ndarray]:
        """Yield dubbed frames, which do not depend on the range asked for. A frame without the face is unchanged."""
        shown = (back_and_forth(number, len(self.track)) for number in numbers)
        waiting = zip(self._filmed(shown), self._driving(drive, numbers), strict=True)

        def dubbed(frame: tuple[tuple[np.ndarray, TrackedFace | None], np.ndarray]) -> np.ndarray:
            (picture, tracked), driving = frame
            return self.inpainter.dubbed(picture, tracked, driving) if tracked else picture

        # The next batch is submitted before the last is collected, so that no core waits for the video's codec.
        begun: Iterator[np.ndarray] = iter(())
        while some := list(itertools.islice(waiting, AT_ONCE)):
            earlier, begun = begun, parallel_map(dubbed, some, self.device)
            yield from earlier
        yield from begun

    def _pictures(self, progress: Progress) -> Iterator[np.ndarray]:
        expected = min(self.footage.seconds * self.rate or math.inf, self._most or math.inf)
        for number, picture in enumerate(itertools.islice(Footage(self.path, quick=True), self._most)):
            progress(f"Tracking {self.path.name}", min(number / expected, 1))
            yield picture

    def _inpainter(self, progress: Progress) -> Inpainter:
        sampled = np.array(self.track.sampled)
        tracked_faces = filter(None, self.track.tracked_faces(self.mouth, sampled))
        measures, turns, scales = map(
            np.array, zip(*((s.measures, s.turn, s.scale) for s in tracked_faces), strict=True)
        )
        chosen, design = sampled[covering(traits(measures, turns))].tolist(), self.network.design
        densities = design.density, float(np.clip(OVERSAMPLING * np.percentile(scales, 90), design.density, FINEST))
        seen = partial(self.tracked_frames, task="Choosing references", progress=progress)
        frames = itertools.chain(
            seen(chosen), synthetic_references(measures[:, 0], lambda index: next(seen([sampled[index]])))
        )
        cuttings = [[cut_out(*frame, density) for density in densities] for frame in frames]
        bank, sharp = map(Mouths.of, zip(*cuttings, strict=True))
        share = float(np.interp(np.median(scales) * CANVAS[0] / design.width, *NETWORK_SHARE))
        return Inpainter(bank, sharp.pixels, self.network, share, design.width, self.device)

    def _filmed(self, numbers: Iterator[int]) -> Iterator[tuple[np.ndarray, TrackedFace | None]]:
        for_pictures, for_tracked_faces = itertools.tee(numbers)
        return zip(
            self.footage.frames(for_pictures), self.track.tracked_faces(self.mouth, for_tracked_faces), strict=True
        )

    def tracked_frames(
        self, numbers: Sequence[int], task: str, progress: Progress
    ) -> Iterator[tuple[np.ndarray, TrackedFace]]:
        for done, (picture, tracked) in enumerate(self._filmed(iter(numbers))):
            progress(task, done / len(numbers))
            if tracked:
                yield picture, tracked

    def _driving(self, drive: DrivingSignal, numbers: range) -> Iterator[np.ndarray]:
        offsets = np.round((np.arange(WINDOW) - WINDOW // 2) * float(self.rate) / WINDOW_RATE).astype(int)
        for start in range(0, len(numbers), CHUNK):
            chunk = numbers[start : start + CHUNK]
            measures = asked_measures(
                drive.values(range(chunk.start + offsets[0], chunk.stop + offsets[-1]), self.rate)
            )
            yield from measures[np.arange(len(chunk))[:, None] + offsets - offsets[0]]
