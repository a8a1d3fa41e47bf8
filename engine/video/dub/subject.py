"""Footage as a subject that a take can drive."""

import copy
import itertools
import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ...capture.faces import follow
from ...capture.footage import Footage
from ...errors import LipwrightError
from ...models.devices import choose_device
from ...models.parallel import side_by_side
from ...progress import Progress, silently
from ..drive import Drive
from .face_track import STUDIED, Sight, Trail
from .inpainter import Painter
from .mouth import Mouth, asked_measures
from .network import SHIPPED, WINDOW, WINDOW_RATE, Network
from .references import Mouths, covering, cut_out, traits
from .synthetic_references import stand_ins

LEAST_STUDY = 20
"""Seconds of footage that are searched for references, however short the speech."""
OVERSAMPLING, FINEST = 1.2, 6.0
"""References are resampled three times, so they are kept finer than they were filmed: up to this many pixels a mm."""
ADAPTING_STEPS = 1200
SPEAKING = 3.0
"""Millimetres by which lips must part for footage to show speech."""
CHUNK = 64
"""Frames of the take that are evaluated together."""
AT_ONCE = 4
"""Frames that are handed to the cores together."""


def back_and_forth(number: int, count: int) -> int:
    """Which of `count` frames shows at a frame's number, when they play forwards, then backwards, and so on."""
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
        self._device = choose_device(device)
        self.network = Network.load(weights).to(self._device)
        self._most = None if seconds is None else math.ceil(max(seconds, LEAST_STUDY) * self.rate)
        self.trail = Trail(follow(self._pictures(progress), face, path), float(self.rate))
        if not self.trail.studied:
            within = f"the first {len(self.trail) / float(self.rate):.0f} s of " * (len(self.trail) == self._most)
            raise LipwrightError(f"No face was found in {within}{path}.")
        progress("Choosing references", 0)
        self.mouth = Mouth.fitted(self.trail.shapes(), self.network.usual_moves.cpu().numpy())
        self.painter = self._painter(progress)

    def frames(self, drive: Drive, numbers: range) -> Iterator[np.ndarray]:
        """A frame is the same whatever range it is asked for in. One without the face is the footage's own."""
        shown = (back_and_forth(number, len(self.trail)) for number in numbers)
        waiting = zip(self._filmed(shown), self._driving(drive, numbers), strict=True)

        def dubbed(frame: tuple[tuple[np.ndarray, Sight | None], np.ndarray]) -> np.ndarray:
            (picture, sight), driving = frame
            return self.painter.dubbed(picture, sight, driving) if sight else picture

        # The next few are handed over before the last few are collected, so that no core waits for the video's codec.
        begun: Iterator[np.ndarray] = iter(())
        while some := list(itertools.islice(waiting, AT_ONCE)):
            earlier, begun = begun, side_by_side(dubbed, some, self._device)
            yield from earlier
        yield from begun

    def adapted(self, steps: int = ADAPTING_STEPS, progress: Progress = silently) -> "Dubbing":
        """A copy whose network has been tuned on this footage."""
        from ...training.fit import fit
        from ...training.video.dub.examples import Person
        from ...training.video.dub.stages import Adapting

        numbers = range(self.trail.studied[0], len(self.trail), max(round(self.rate / WINDOW_RATE), 1))[:STUDIED]
        frames = self._seen(numbers, "Reading the mouth", progress)
        mouths = Mouths.of(cut_out(*frame, self.network.design.density) for frame in frames)
        if np.ptp(np.percentile(mouths.measures[:, 0], (3, 97))) < SPEAKING:
            raise LipwrightError(f"The face in {self.path} does not speak, so there is nothing to adapt to.")
        tuned = copy.copy(self)
        with tempfile.TemporaryDirectory() as folder, torch.device(self._device), torch.random.fork_rng([]):
            torch.manual_seed(0)
            lesson = Adapting(copy.deepcopy(self.network).requires_grad_(), Person(mouths))
            tuned.network = fit(lesson, steps, Path(folder, "checkpoint.pt"), progress)
        tuned.painter = replace(self.painter, model=tuned.network)
        return tuned

    def _pictures(self, progress: Progress) -> Iterator[np.ndarray]:
        expected = min(self.footage.seconds * self.rate or math.inf, self._most or math.inf)
        for number, picture in enumerate(itertools.islice(Footage(self.path, quick=True), self._most)):
            progress(f"Tracking {self.path.name}", min(number / expected, 1))
            yield picture

    def _painter(self, progress: Progress) -> Painter:
        studied = np.array(self.trail.studied)
        sights = filter(None, self.trail.sights(self.mouth, studied))
        measures, turns, scales = map(np.array, zip(*((s.measures, s.turn, s.scale) for s in sights), strict=True))
        chosen, design = studied[covering(traits(measures, turns))].tolist(), self.network.design
        densities = design.density, float(np.clip(OVERSAMPLING * np.percentile(scales, 90), design.density, FINEST))
        seen = partial(self._seen, task="Choosing references", progress=progress)
        frames = itertools.chain(seen(chosen), stand_ins(measures[:, 0], lambda index: next(seen([studied[index]]))))
        cuttings = [[cut_out(*frame, density) for density in densities] for frame in frames]
        bank, sharp = map(Mouths.of, zip(*cuttings, strict=True))
        return Painter(bank, sharp.pixels, self.network, design.width, self._device)

    def _filmed(self, numbers: Iterator[int]) -> Iterator[tuple[np.ndarray, Sight | None]]:
        for_pictures, for_sights = itertools.tee(numbers)
        return zip(self.footage.frames(for_pictures), self.trail.sights(self.mouth, for_sights), strict=True)

    def _seen(self, numbers: Sequence[int], task: str, progress: Progress) -> Iterator[tuple[np.ndarray, Sight]]:
        for done, (picture, sight) in enumerate(self._filmed(iter(numbers))):
            progress(task, done / len(numbers))
            if sight:
                yield picture, sight

    def _driving(self, drive: Drive, numbers: range) -> Iterator[np.ndarray]:
        offsets = np.round((np.arange(WINDOW) - WINDOW // 2) * float(self.rate) / WINDOW_RATE).astype(int)
        for start in range(0, len(numbers), CHUNK):
            chunk = numbers[start : start + CHUNK]
            measures = asked_measures(
                drive.values(range(chunk.start + offsets[0], chunk.stop + offsets[-1]), self.rate)
            )
            yield from measures[np.arange(len(chunk))[:, None] + offsets - offsets[0]]
