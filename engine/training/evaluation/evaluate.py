"""`lipwright evaluate`: every figure of the model, on a held-out split, through the path that exports take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import Recording, load_recording
from ...characters import load_puppet
from ...direction import EMOTIONS, Direction
from ...face.channels import COLUMN, SHAPES
from ...face.difference import diversity
from ...face.puppet import Puppet
from ...face.reference import lip_gap
from ...face.take import Animation
from ...layers.generation import generate
from ...layers.performance import Performance
from ...models.draw import Draw
from ...models.performer import Performer, Speech
from ...progress import Progress, silently
from ...timing import frame_count
from ..corpus.labels import phones_of, tracks_of
from ..corpus.phones import Phone
from ..corpus.sources import SUBJECTS, Source, Split, find_sources
from . import measures, paper, probes
from .agreement import agreement
from .measures import Mouth

RATE = Fraction(60)
LAGS, WIDE_LAGS = np.arange(-60, 61, 5) / 1000, np.arange(-400, 401, 20) / 1000
OUT_OF_STEP = 0.2
"""Seconds. A clip whose best lag is longer probably has its picture out of step with its sound."""

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True, eq=False)
class Line:
    source: Source
    recording: Recording
    speech: Speech
    phones: list[Phone]


def evaluate(
    data: Path,
    performer: Performer,
    work: Path,
    split: Split = "test",
    progress: Progress = silently,
    puppet: Puppet | None = None,
    teacher: Performer | None = None,
) -> dict[str, float]:
    """With a `puppet`, gaps are those of its own lips, and not of the reference face. Hardships are left out."""
    bench = Bench(performer, puppet, work, progress)
    held_out = [source for source in find_sources(data) if source.split != "train"]
    sources = [source for source in held_out if source.split == split]
    untranscribed = [source for source in held_out if source.corpus == "voices"]
    songs = sorted(data.glob("music/*.ogg")) if split == "test" else []
    read, acted, filmed = (
        bench.lines([source for source in sources if source.corpus == corpus])
        for corpus in ("librispeech", "cremad", "grid")
    )
    return dict(
        [
            *bench.articulation(read, acted),
            *(() if puppet else bench.hardship(read, songs)),
            *bench.rest(songs),
            *bench.likeness(filmed),
            *bench.variety(read, filmed),
            *bench.emotions(read),
            *(agreement(performer, teacher, untranscribed + [a.source for a in acted], progress) if teacher else ()),
        ]
    )


class Bench:
    def __init__(self, performer: Performer, puppet: Puppet | None, work: Path, progress: Progress) -> None:
        self.performer, self.own_puppet, self.work, self.progress = performer, puppet, work, progress
        self.puppet = puppet or load_puppet()
        self.styles = [style.name for style in performer.styles]

    def lines(self, sources: Sequence[Source]) -> list[Line]:
        lines = []
        for index, source in enumerate(sources):
            self.progress(f"Listening to {source.corpus}", index / len(sources))
            phones = phones_of(source, self.work)
            if phones or source.corpus == "grid":
                recording = load_recording(source.path)
                lines.append(Line(source, recording, self.performer.listen(recording), phones))
        return lines

    def mouth(self, take: Animation, phones: Sequence[Phone] = (), rate: Fraction = RATE) -> Mouth:
        frames = range(frame_count(take.duration, rate))
        weights = self.puppet.curves(take, frames, rate)[:, : len(SHAPES)]
        gap = self.puppet.lip_gap(self.puppet.pose(take, frames, rate)) if self.own_puppet else lip_gap(weights)
        return Mouth(weights, gap, float(rate), phones)

    def perform(
        self, lines: Sequence[Line], style: str | None = None, seed: int = 0, rate: Fraction = RATE
    ) -> list[Mouth]:
        mouths = []
        for index, line in enumerate(lines):
            self.progress(f"Measuring {style or self.styles[0]}", index / len(lines))
            mouths.append(self.mouth(self.performer.perform(line.speech, style, seed), line.phones, rate))
        return mouths

    def perform_sound(self, samples: np.ndarray, phones: Sequence[Phone] = ()) -> Mouth:
        recording = Recording(Path(), None, samples.astype(np.float32), Fraction(len(samples), SAMPLE_RATE))
        return self.mouth(self.performer.perform(self.performer.listen(recording, self.progress)), phones)

    def articulation(self, read: Sequence[Line], acted: Sequence[Line]) -> Figures:
        mouths = self.perform(read)
        yield from closed_and_open("", mouths)
        yield "rounding", measures.rounding(mouths)
        yield "lip on teeth", measures.lip_on_teeth(mouths, COLUMN["mouthRollLower"])
        yield "least gap (mm)", min(mouth.gap.min() for mouth in mouths)
        yield from closed_and_open(" at 24 fps", self.perform(read, rate=Fraction(24)))
        if acted:
            yield from closed_and_open(" in acted emotion", self.perform(acted))

    def hardship(self, read: Sequence[Line], songs: Sequence[Path]) -> Figures:
        random = np.random.default_rng(0)
        for name, harden in probes.hardships(songs, random).items():
            mouths = []
            for line in read:
                samples = harden(line.recording.samples)
                scale = len(samples) / len(line.recording.samples)
                phones = [Phone(phone.name, scale * phone.start, scale * phone.end) for phone in line.phones]
                mouths.append(self.perform_sound(samples, phones))
            yield from closed_and_open(f" {name}", mouths)
        joined = probes.joined([(line.recording.samples, line.phones) for line in read], random)
        yield from closed_and_open(" in one long file", [self.perform_sound(*joined)])

    def rest(self, songs: Sequence[Path]) -> Figures:
        for name, samples in probes.voiceless(songs):
            yield f"rest in {name} (mm)", np.ptp(self.perform_sound(samples).gap)

    def likeness(self, filmed: Sequence[Line]) -> Figures:
        tracks = tracks_of([line.source for line in filmed], self.work, RATE, self.progress)
        for name, seen in (("A", True), ("B", False)):
            trials = []
            for line in filmed:
                if (line.source.speaker in SUBJECTS) == seen:
                    style = self.style_of(line.source.speaker)
                    weights = tracks[line.source][SHAPES]
                    real = Mouth(weights, lip_gap(weights), float(RATE))
                    trials.append((self.perform([line], style)[0], real, measures.spoken_span(line.recording.samples)))
            if trials:
                yield from ((f"{figure}, {name}", value) for figure, value in against_film(trials))

    def style_of(self, speaker: str) -> str:
        """The shipped styles are in the order of their subjects, and a user's are named after theirs."""
        shipped = dict(zip(SUBJECTS, self.styles, strict=False))
        return speaker if speaker in self.styles else shipped.get(speaker, self.styles[0])

    def variety(self, read: Sequence[Line], filmed: Sequence[Line]) -> Figures:
        styled = [self.perform(read, style) for style in self.styles]
        yield "closed in the worst style", min(map(measures.closed, styled))
        yield "open in the worst style", min(map(measures.opened, styled))
        reseeded = self.perform(read, seed=1)
        yield "seeds apart (mm)", mean_apart(styled[0], reseeded)
        pairs = zip(styled[0], reseeded, strict=True)
        upper = [diversity([one.weights[::6], other.weights[::6]], "upper_face") for one, other in pairs]
        yield "seeds apart above the mouth (mm)", float(np.mean(upper))
        if len(styled) == 1:
            return
        yield "nearest styles apart (mm)", min(mean_apart(*pair) for pair in combinations(styled, 2))
        unseen = [line for line in filmed if line.source.speaker not in SUBJECTS] or filmed[::6]
        by_line = zip(*(self.perform(unseen, style) for style in self.styles), strict=True)
        yield from paper.diversity([paper.reference_face(mouth.weights) for mouth in line] for line in by_line).items()

    def emotions(self, read: Sequence[Line]) -> Figures:
        variants = [generate(self.performer, line.speech, Draw()) for line in read]

        def feeling(mix: dict[str, float]) -> list[Mouth]:
            self.progress(f"Measuring {next(iter(mix))}", EMOTIONS.index(next(iter(mix))) / len(EMOTIONS))
            direction = Direction().with_emotions(mix)
            pairs = zip(variants, read, strict=True)
            return [self.mouth(Performance(variant, direction), line.phones) for variant, line in pairs]

        alone = [feeling({name: 1}) for name in EMOTIONS]
        mixed = [feeling(dict.fromkeys(names, 1)) for names in (*pairwise(EMOTIONS), EMOTIONS)]
        for kind, felt in (("emotion", alone), ("mix of emotions", mixed)):
            yield f"closed in the worst {kind}", min(map(measures.closed, felt))
            yield f"open in the worst {kind}", min(map(measures.opened, felt))
        yield "least gap in any emotion (mm)", min(mouth.gap.min() for mouths in alone + mixed for mouth in mouths)
        faces = [np.concatenate([mouth.weights for mouth in mouths]).mean(axis=0) for mouths in alone]
        yield "nearest emotions apart", min(float(np.linalg.norm(a - b)) for a, b in combinations(faces, 2))


def closed_and_open(condition: str, mouths: Sequence[Mouth]) -> Figures:
    yield f"closed{condition}", measures.closed(mouths)
    yield f"open{condition}", measures.opened(mouths)
    yield f"syllables{condition}", measures.syllables(mouths)


def mean_apart(some: Sequence[Mouth], others: Sequence[Mouth]) -> float:
    return float(np.mean(list(map(measures.apart, some, others))))


def against_film(trials: Sequence[tuple[Mouth, Mouth, tuple[float, float]]]) -> Figures:
    """Each trial is our mouth, the filmed one, and when it speaks."""
    by_lag = [np.mean([measures.likeness(*trial, lag) for trial in trials]) for lag in LAGS]
    yield "likeness", float(by_lag[len(LAGS) // 2])
    yield "best lag (ms)", 1000 * LAGS[np.argmax(by_lag)]
    best = [max(WIDE_LAGS, key=partial(measures.likeness, *trial)) for trial in trials]
    in_step = [measures.likeness(*trial) for trial, lag in zip(trials, best, strict=True) if abs(lag) <= OUT_OF_STEP]
    yield "clips out of step", len(trials) - len(in_step)
    yield "likeness in the others", float(np.mean(in_step)) if in_step else np.nan
    ours, theirs = np.mean([[measures.acceleration(mouth, span) for mouth in pair] for *pair, span in trials], axis=0)
    yield "acceleration over the filmed", ours / theirs
    yield from paper.reference_accuracy((mouth.weights, real.weights) for mouth, real, _ in trials).items()
