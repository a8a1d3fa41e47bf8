"""`lipwright evaluate`: the model's figures on a held-out split, computed from what an export would hold."""

import re
from collections.abc import Callable, Iterator, Sequence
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
from ...face.take import Animation, Take
from ...layers.generation import generate
from ...layers.performance import Performance
from ...models.draw import Draw
from ...models.performer import Performer
from ...models.speech import Speech
from ...progress import Progress, silently
from ...timing.rates import frame_count
from ..corpus.labels import phones_of, tracks_of
from ..corpus.phones import Phone
from ..corpus.sources import SUBJECTS, Source, Split, find_sources
from . import measures, paper, probes, references
from .baseline import RidgeBaseline
from .measures import Figures, MouthCurves
from .motion import motion_figures
from .references import AuditedWord, FilmedClip
from .transcripts import TranscriptEvaluator, Utterance

RATE = Fraction(60)
LAGS, WIDE_LAGS = np.arange(-60, 61, 5) / 1000, np.arange(-400, 401, 20) / 1000
OUT_OF_STEP = 0.2
"""Seconds. A clip whose best lag is longer probably has its picture out of sync with its audio."""
ACCENTED_STEP: dict[Split, int] = {"test": 10, "validation": 2}
"""The stride at which speechocean762's lines are sampled."""
INTRODUCTION, BREATH = 4, 0.3
"""Seconds of a chord before a line, and those at its end in which the lips may get ready."""
BASES = {
    "baseline": "ridge|tracked face",
    "independent": "film|travel|audited|correlation|best lag|clips out|acceleration|LVE|FDD|MVE",
    "made by a rule": "motion|rest|syllables|lip on teeth|least gap|.* worst (emotion|mix)|nearest emotions"
    "|seeds apart above|(wrongly )?closed with (text|changed)",
}
"""The prefixes of the figures of each kind. All other figures use the same aligner or rule as the training losses."""

MouthOf = Callable[[Recording, Sequence[Phone]], MouthCurves]


@dataclass(frozen=True, eq=False)
class HeldOutLine:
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
    baselines: bool = False,
) -> dict[str, float]:
    """Compute every figure.

    With a `puppet`, gaps are measured on its lips, scaled to the reference face's, and the figures for degraded audio
    are left out.
    """
    evaluator, everything = Evaluator(performer, puppet, work, progress), find_sources(data)
    sources = [source for source in everything if source.split == split]
    songs = sorted(data.glob("music/*.ogg")) if split == "test" else []
    read, acted, filmed, accented = (
        evaluator.lines([source for source in sources if source.corpus == corpus][::step])
        for corpus, step in (("librispeech", 1), ("cremad", 1), ("grid", 1), ("speechocean762", ACCENTED_STEP[split]))
    )
    film, words = references.film(data, split), references.audited(data, split)
    figures = [
        *against_references(evaluator.mouth_of, film, words),
        *evaluator.likeliest(film, filmed),
        *evaluator.gap_correlation(filmed),
        *evaluator.articulation(read, acted, accented),
        *(() if puppet else evaluator.degraded(read, songs)),
        *evaluator.effort([source for source in sources if source.corpus == "emodb"]),
        *evaluator.rest(songs, read),
        *evaluator.variety(read, filmed),
        *evaluator.emotions(read),
        *motion_figures(performer, film, progress),
    ]
    with_text = TranscriptEvaluator(performer, evaluator.mouth, progress)
    said = (
        [Utterance(x.source.text or "", x.recording, x.speech, x.phones) for x in xs] for xs in (read, acted, accented)
    )
    figures += [*with_text.figures(*said), *with_text.on_film(film, work)]
    if baselines:
        ridge = RidgeBaseline(everything, work, progress)
        tracks = tracks_of([line.source for line in filmed], work, RATE, progress)
        figures += [(f"ridge: {name}", value) for name, value in ridge_figures(ridge, film, words, filmed, tracks)]
        figures += [(f"tracked face: {name}", value) for name, value in tracked_figures(film, filmed, tracks)]
    return dict(figures)


def basis(name: str) -> str:
    """Say how far a figure of `evaluate` can be trusted."""
    return next((kind for kind, pattern in BASES.items() if re.match(pattern, name)), "trained for")


def against_references(mouth_of: MouthOf, film: Sequence[FilmedClip], words: Sequence[AuditedWord]) -> Figures:
    if film:
        mouths = [mouth_of(clip.recording, ()) for clip in film]
        yield "film", float(np.mean([measures.film(mouth, *clip) for mouth, clip in zip(mouths, film, strict=True)]))
        yield "travel on film (mm)", median_travel(mouths, film)
    if mouths := [mouth_of(*word) for word in words]:
        yield "audited closed", measures.closed_after_vowels(mouths)
        yield "audited wrongly closed", measures.wrongly_closed(mouths)
        if any(np.ptp(mouth.width) for mouth in mouths):
            yield "audited rounding", measures.rounding(mouths)


def median_travel(mouths: Sequence[MouthCurves], film: Sequence[FilmedClip]) -> float:
    spans = [measures.spoken_span(clip.recording.samples) for clip in film]
    return float(np.median(list(map(measures.travel, mouths, spans))))


def by_test_set(filmed: Sequence[HeldOutLine]) -> Iterator[tuple[str, list[HeldOutLine]]]:
    """Yield GRID's Test-A, which is the subjects' own lines, and Test-B, which is other speakers'."""
    for name, seen in (("A", True), ("B", False)):
        if lines := [line for line in filmed if (line.source.speaker in SUBJECTS) == seen]:
            yield name, lines


def ridge_figures(
    ridge: RidgeBaseline,
    film: Sequence[FilmedClip],
    words: Sequence[AuditedWord],
    filmed: Sequence[HeldOutLine],
    tracks: dict[Source, Take],
) -> Figures:
    yield from against_references(ridge.mouth, film, words)
    for name, lines in by_test_set(filmed):
        scores = [measures.film(ridge.mouth(line.recording), line.recording, tracks[line.source]) for line in lines]
        yield f"correlation, {name}", float(np.mean(scores))


def tracked_figures(film: Sequence[FilmedClip], filmed: Sequence[HeldOutLine], tracks: dict[Source, Take]) -> Figures:
    if film:
        yield "travel on film (mm)", median_travel([MouthCurves.of(clip.track) for clip in film], film)
    mouths = [MouthCurves.of(tracks[line.source], line.phones) for line in filmed if line.phones]
    yield from closed_and_open(" on GRID", mouths)
    yield "rounding on GRID", measures.rounding(mouths)


class Evaluator:
    def __init__(self, performer: Performer, puppet: Puppet | None, work: Path, progress: Progress) -> None:
        self.performer, self.own_puppet, self.work, self.progress = performer, puppet, work, progress
        self.puppet = puppet or load_puppet()
        self.styles = [style.name for style in performer.styles]

    def lines(self, sources: Sequence[Source]) -> list[HeldOutLine]:
        lines = []
        for index, source in enumerate(sources):
            self.progress(f"Analysing {source.corpus}", index / len(sources))
            phones = phones_of(source, self.work)
            if phones or source.corpus == "grid":
                recording = load_recording(source.path)
                lines.append(HeldOutLine(source, recording, self.performer.listen(recording), phones))
        return lines

    def mouth(self, take: Animation, phones: Sequence[Phone] = (), rate: Fraction = RATE) -> MouthCurves:
        frames = range(frame_count(take.duration, rate))
        weights = self.puppet.curves(take, frames, rate)[:, : len(SHAPES)]
        if self.own_puppet:
            gap = self.puppet.lip_gap(self.puppet.pose(take, frames, rate)) / self.puppet.mouth_scale
        else:
            gap = lip_gap(weights)
        return MouthCurves(weights, gap, float(rate), phones)

    def perform(
        self, lines: Sequence[HeldOutLine], style: str | None = None, seed: int = 0, rate: Fraction = RATE
    ) -> list[MouthCurves]:
        mouths = []
        for index, line in enumerate(lines):
            self.progress(f"Measuring {style or self.styles[0]}", index / len(lines))
            mouths.append(self.mouth(self.performer.perform(line.speech, style, seed), line.phones, rate))
        return mouths

    def mouth_of_samples(self, samples: np.ndarray, phones: Sequence[Phone] = ()) -> MouthCurves:
        duration = Fraction(len(samples), SAMPLE_RATE)
        return self.mouth_of(Recording(Path(), None, samples.astype(np.float32), duration), phones)

    def mouth_of(self, recording: Recording, phones: Sequence[Phone] = ()) -> MouthCurves:
        return self.mouth(self.performer.perform(self.performer.listen(recording, self.progress)), phones)

    def likeliest(self, film: Sequence[FilmedClip], filmed: Sequence[HeldOutLine]) -> Figures:
        def score(speech: Speech, recording: Recording, track: Take, style: str | None = None) -> float:
            take = Performance(generate(self.performer, speech, Draw(style, variation=0)), Direction())
            return measures.film(self.mouth(take), recording, track)

        if scores := [score(self.performer.listen(clip.recording), *clip) for clip in film]:
            yield "film at variation 0", float(np.mean(scores))
        tracks = tracks_of([line.source for line in filmed], self.work, RATE, self.progress)
        for name, lines in by_test_set(filmed):
            scores = [score(x.speech, x.recording, tracks[x.source], self.style_of(x.source.speaker)) for x in lines]
            yield f"correlation at variation 0, {name}", float(np.mean(scores))

    def effort(self, acted: Sequence[Source]) -> Figures:
        """Compare each actor's angry and neutral readings of a sentence, which the start of a file's name tells."""

        def travel(source: Source, level: float) -> float:
            samples = load_recording(source.path).samples
            return measures.travel(
                self.mouth_of_samples(samples * level / samples.std()), measures.spoken_span(samples)
            )

        calm = {source.path.stem[:5]: travel(source, 0.1) for source in acted if source.emotion == "neutral"}
        if angry := [source for source in acted if source.emotion == "anger" and source.path.stem[:5] in calm]:
            for name, level in (("effort", 0.1), ("effort with the shout 30 dB quieter", 0.1 * 10**-1.5)):
                yield name, float(np.median([travel(source, level) / calm[source.path.stem[:5]] for source in angry]))

    def articulation(
        self, read: Sequence[HeldOutLine], acted: Sequence[HeldOutLine], accented: Sequence[HeldOutLine]
    ) -> Figures:
        mouths = self.perform(read)
        yield from closed_and_open("", mouths)
        yield "rounding", measures.rounding(mouths)
        yield "lip on teeth", measures.lip_on_teeth(mouths, COLUMN["mouthRollLower"])
        yield "least gap (mm)", min(mouth.gap.min() for mouth in mouths)
        yield from closed_and_open(" at 24 fps", self.perform(read, rate=Fraction(24)))
        if acted:
            yield from closed_and_open(" in acted emotion", self.perform(acted))
        if accented:
            mouths = self.perform(accented)
            yield from closed_and_open(" with an accent", mouths)
            yield "closed with an accent, in longer phones", measures.closed(map(measures.without_shortest, mouths))

    def degraded(self, read: Sequence[HeldOutLine], songs: Sequence[Path]) -> Figures:
        random = np.random.default_rng(0)
        for name, degrade in probes.degradations(songs, random).items():
            mouths = []
            for line in read:
                samples = degrade(line.recording.samples)
                scale = len(samples) / len(line.recording.samples)
                phones = [Phone(phone.name, scale * phone.start, scale * phone.end) for phone in line.phones]
                mouths.append(self.mouth_of_samples(samples, phones))
            yield from closed_and_open(f" {name}", mouths)
        joined = probes.joined([(line.recording.samples, line.phones) for line in read], random)
        yield from closed_and_open(" in one long file", [self.mouth_of_samples(*joined)])

    def rest(self, songs: Sequence[Path], read: Sequence[HeldOutLine]) -> Figures:
        for name, samples in probes.voiceless(songs):
            yield f"rest in {name} (mm)", np.ptp(self.mouth_of_samples(samples).gap)
        mouths = [self.mouth_of_samples(probes.introduced(line.recording.samples, INTRODUCTION)) for line in read[::20]]
        yield "rest just before speech (mm)", max(np.ptp(x.gap[x.between(0, INTRODUCTION - BREATH)]) for x in mouths)

    def gap_correlation(self, filmed: Sequence[HeldOutLine]) -> Figures:
        tracks = tracks_of([line.source for line in filmed], self.work, RATE, self.progress)
        for name, lines in by_test_set(filmed):
            trials = [
                (
                    self.perform([line], self.style_of(line.source.speaker))[0],
                    MouthCurves.of(tracks[line.source]),
                    measures.spoken_span(line.recording.samples),
                )
                for line in lines
            ]
            yield from ((f"{figure}, {name}", value) for figure, value in against_film(trials))

    def style_of(self, speaker: str) -> str:
        """Name a speaker's style.

        The shipped styles are in the order of `SUBJECTS`, and a user's are named after their speakers.
        """
        shipped = dict(zip(SUBJECTS, self.styles, strict=False))
        return speaker if speaker in self.styles else shipped.get(speaker, self.styles[0])

    def variety(self, read: Sequence[HeldOutLine], filmed: Sequence[HeldOutLine]) -> Figures:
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

    def emotions(self, read: Sequence[HeldOutLine]) -> Figures:
        variants = [generate(self.performer, line.speech, Draw()) for line in read]

        def mouths_with(mix: dict[str, float]) -> list[MouthCurves]:
            self.progress(f"Measuring {next(iter(mix))}", EMOTIONS.index(next(iter(mix))) / len(EMOTIONS))
            direction = Direction().with_emotions(mix)
            pairs = zip(variants, read, strict=True)
            return [self.mouth(Performance(variant, direction), line.phones) for variant, line in pairs]

        alone = [mouths_with({name: 1}) for name in EMOTIONS]
        mixed = [mouths_with(dict.fromkeys(names, 1)) for names in (*pairwise(EMOTIONS), EMOTIONS)]
        for kind, emotional in (("emotion", alone), ("mix of emotions", mixed)):
            yield f"closed in the worst {kind}", min(map(measures.closed, emotional))
            yield f"open in the worst {kind}", min(map(measures.opened, emotional))
        yield "least gap in any emotion (mm)", min(mouth.gap.min() for mouths in alone + mixed for mouth in mouths)
        faces = [np.concatenate([mouth.weights for mouth in mouths]).mean(axis=0) for mouths in alone]
        yield "nearest emotions apart", min(float(np.linalg.norm(a - b)) for a, b in combinations(faces, 2))


def closed_and_open(condition: str, mouths: Sequence[MouthCurves]) -> Figures:
    yield f"closed{condition}", measures.closed(mouths)
    yield f"wrongly closed{condition}", measures.wrongly_closed(mouths)
    yield f"open{condition}", measures.opened(mouths)
    yield f"syllables{condition}", measures.syllables(mouths)


def mean_apart(some: Sequence[MouthCurves], others: Sequence[MouthCurves]) -> float:
    return float(np.mean(list(map(measures.apart, some, others))))


def against_film(trials: Sequence[tuple[MouthCurves, MouthCurves, tuple[float, float]]]) -> Figures:
    """Compare with footage. Each trial is the generated mouth, the tracked one, and the span of speech in seconds."""
    by_lag = [np.mean([measures.gap_correlation(*trial, lag) for trial in trials]) for lag in LAGS]
    yield "correlation", float(by_lag[len(LAGS) // 2])
    yield "best lag (ms)", 1000 * LAGS[np.argmax(by_lag)]
    best = [max(WIDE_LAGS, key=partial(measures.gap_correlation, *trial)) for trial in trials]
    in_step = [
        measures.gap_correlation(*trial) for trial, lag in zip(trials, best, strict=True) if abs(lag) <= OUT_OF_STEP
    ]
    yield "clips out of step", len(trials) - len(in_step)
    yield "correlation in the others", float(np.mean(in_step)) if in_step else np.nan
    ours, theirs = np.mean([[measures.acceleration(mouth, span) for mouth in pair] for *pair, span in trials], axis=0)
    yield "acceleration over the filmed", ours / theirs
    yield from paper.reference_accuracy((mouth.weights, real.weights) for mouth, real, _ in trials).items()
