"""`lipwright evaluate --live`: the accuracy and CPU cost of live lip-sync."""

import time
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import load_recording
from ...direction import Direction
from ...face.channels import SHAPES
from ...face.reference import lip_gap
from ...live import RATE
from ...live.follower import DELAY, STEP, Follower
from ...models.draw import Draw
from ...models.frames import HOP
from ...models.performer import Performer
from ...progress import Progress, silently
from ..corpus.labels import phones_of, tracks_of
from ..corpus.phones import Phone
from ..corpus.sources import SUBJECTS, Source, Split, find_sources
from . import measures, probes
from .evaluate import Evaluator, against_film, closed_and_open
from .measures import Figures, MouthCurves

PLAIN = Direction()
BLOCK = STEP * HOP
ALLOWED = 0.01
"""The seconds that each run of the model is assumed to take: a quarter of its step."""


def evaluate_live(
    data: Path, performer: Performer, work: Path, split: Split, seconds: float, progress: Progress = silently
) -> dict[str, float]:
    """Evaluate on `seconds` of each kind of speech and a tenth as much noise, since streaming is slow."""
    evaluator = LiveEvaluator(performer, seconds, work, progress)
    sources = [source for source in find_sources(data) if source.split == split]
    read = [source for source in sources if source.corpus == "librispeech" and phones_of(source, work)]
    filmed = [source for source in sources if source.corpus == "grid"]
    return dict(
        [
            *evaluator.articulation(read),
            *evaluator.gap_correlation("A", [source for source in filmed if source.speaker in SUBJECTS]),
            *evaluator.gap_correlation("B", [source for source in filmed if source.speaker not in SUBJECTS]),
            *evaluator.rest(),
            ("share of a core", evaluator.busy / evaluator.elapsed),
        ]
    )


class LiveEvaluator:
    def __init__(self, performer: Performer, seconds: float, work: Path, progress: Progress) -> None:
        self.performer, self.seconds, self.work, self.progress = performer, seconds, work, progress
        self.offline = Evaluator(performer, None, work, progress)
        self.busy = self.elapsed = 0.0

    def mouth(self, samples: np.ndarray, style: str | None = None, phones: Sequence[Phone] = ()) -> MouthCurves:
        """Stream the samples, and return each frame as it would be shown, with the `DELAY` removed."""
        follower, shown = Follower(self.performer, Draw(style)), list[np.ndarray]()
        sound = np.pad(samples, (0, round(DELAY * SAMPLE_RATE) + BLOCK))
        for elapsed in range(BLOCK, len(sound) + 1, BLOCK):
            began = time.process_time()
            follower.hear(sound[elapsed - BLOCK : elapsed])
            self.busy += time.process_time() - began
            while (due := len(shown) / RATE + DELAY) < (elapsed + BLOCK) / SAMPLE_RATE + ALLOWED:
                frame = follower.show(due).frame(PLAIN, RATE)
                shown.append(self.offline.puppet.curves(*frame.arguments)[0, : len(SHAPES)])
        self.elapsed += len(sound) / SAMPLE_RATE
        weights = np.array(shown)
        return MouthCurves(weights, lip_gap(weights), float(RATE), phones)

    def some(self, sources: Sequence[Source]) -> Iterator[tuple[Source, np.ndarray]]:
        """Yield clips from each speaker in turn, until they total `seconds`."""
        speakers = dict.fromkeys(source.speaker for source in sources)
        turns = zip_longest(*([source for source in sources if source.speaker == name] for name in speakers))
        elapsed = 0.0
        for source in (source for turn in turns for source in turn if source):
            if elapsed >= self.seconds:
                return
            self.progress(f"Following {source.corpus}", elapsed / self.seconds)
            recording = load_recording(source.path)
            elapsed += recording.duration
            yield source, recording.samples

    def articulation(self, read: Sequence[Source]) -> Figures:
        mouths = [self.mouth(samples, phones=phones_of(source, self.work)) for source, samples in self.some(read)]
        yield from closed_and_open("", mouths)
        yield "rounding", measures.rounding(mouths)

    def gap_correlation(self, name: str, filmed: Sequence[Source]) -> Figures:
        tracks, trials = tracks_of(filmed, self.work, RATE, self.progress), []
        for source, samples in self.some(filmed):
            style = self.offline.style_of(source.speaker)
            real = MouthCurves.of(tracks[source])
            trials.append((self.mouth(samples, style), real, measures.spoken_span(samples)))
        if trials:
            yield from ((f"{figure}, {name}", value) for figure, value in against_film(trials))

    def rest(self) -> Figures:
        for name, samples in probes.voiceless([]):
            yield f"rest in {name} (mm)", np.ptp(self.mouth(samples[: round(self.seconds * SAMPLE_RATE / 10)]).gap)
