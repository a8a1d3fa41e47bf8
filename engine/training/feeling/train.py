"""Training the judge: kernel ridge regression, solved exactly on a sample of the phrases (Nystrom's method)."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...feeling.cues import cues_of
from ...feeling.judge import HEARD, Judge, likeness, standardised
from ...feeling.phrases import phrases
from ...progress import Progress, silently
from .channels import ACTED_ROOM, Channel, Random, anywhere
from .corpus import CALM, Clip, as_lines, corpora, read_clips

CALM_CLIPS = {"voices": (1, 2), "common_voice": (64, 2), "grid": (10, 1)}
"""For each calm corpus, the most clips of a speaker, and the most phrases of a clip."""
ACTED_COPIES = 4
EXAMPLES, FOLDS = 1000, 6
NAMING_RIDGE, CALM_RIDGE = 0.4, 0.06
KEPT_CALM = 0.9
"""The share of unseen speakers' calm phrases, recorded anywhere, that the threshold is set to leave neutral."""
SHORTEST_PART = 0.65


class Phrase(NamedTuple):
    cues: np.ndarray
    speaker: str
    sentence: str
    emotion: int
    channel: str


def train_judge(data: Path, output: Path, progress: Progress = silently) -> dict[str, float]:
    """Returns how it does on the training split's own speakers and sentences, each held out in turn."""
    random = np.random.default_rng(0)
    judge, figures = fit_judge(list(_phrases(data, random, progress)), random)
    judge.save(output)
    return figures


def fit_judge(heard: Sequence[Phrase], random: Random) -> tuple[Judge, dict[str, float]]:
    cues, speakers, sentences, emotions, channels = map(np.array, zip(*heard, strict=True))
    acted, mean, spread = emotions != CALM, cues.mean(0), cues.std(0)
    cues = standardised(cues, mean, spread).astype(float)
    shares = np.where(acted, 1 / acted.sum(), 1 / (~acted).sum())
    examples = cues[random.choice(len(cues), min(EXAMPLES, len(cues)), False, shares / 2)]
    values, vectors = np.linalg.eigh(likeness(examples, examples))
    whitening = vectors / np.sqrt(np.maximum(values, 1e-4))
    features = likeness(cues, examples) @ whitening
    # All copies of a line together count as one, so that the ridge means the same however many are made.
    weights = shares * np.sum(acted & (channels == "acted"))

    def solved(rows: np.ndarray) -> np.ndarray:
        named = _ridge(features, np.eye(len(HEARD))[emotions] - 1 / len(HEARD), weights * rows * acted, NAMING_RIDGE)
        return np.c_[named, _ridge(features, 2.0 * acted - 1, weights * rows, CALM_RIDGE)]

    def held_out(groups: np.ndarray) -> np.ndarray:
        folds = np.array([zlib.crc32(group.encode()) % FOLDS for group in groups])
        return np.choose(folds[:, None], [features @ solved(folds != fold) for fold in range(FOLDS)])

    unseen = {"actors": held_out(speakers), "sentences": held_out(np.where(acted, sentences, speakers))}
    threshold = np.quantile(unseen["actors"][~acted & (channels == "anywhere"), -1], KEPT_CALM)
    figures, plain = {}, acted & (channels == "acted")
    for name, scores in unseen.items():
        figures[f"named rightly, unseen {name}"] = np.mean(scores[plain, :-1].argmax(1) == emotions[plain])
        figures[f"heard as emotional, unseen {name}"] = np.mean(scores[plain, -1] > threshold)
    votes = whitening @ solved(np.ones(len(cues)))
    return Judge(mean, spread, examples, votes, np.r_[np.zeros(len(HEARD)), -threshold]), figures


def _ridge(features: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    rows = weights > 0
    weighted = features[rows].T * weights[rows]
    return np.linalg.solve(weighted @ features[rows] + ridge * np.eye(len(weighted)), weighted @ targets[rows])


def _phrases(data: Path, random: Random, progress: Progress) -> Iterator[Phrase]:
    """No calm line is heard as it was recorded: each first gets the acted lines' channel, and then their treatment."""
    sources = {name: [each for each in found if each.split == "train"] for name, found in corpora(data).items()}
    acted = read_clips(sources["cremad"], progress)
    studio = Channel.of([clip.samples for clip in acted], ACTED_ROOM)
    lines, homes = [(clip, ACTED_COPIES) for clip in acted], []
    for name, (each, most) in CALM_CLIPS.items():
        if clips := read_clips(sources.get(name, []), progress, each):
            homes.append(Channel.of([clip.samples for clip in clips[::2]], None))
            for cut in map(as_lines, clips):
                chosen = (cut[index] for index in random.permutation(len(cut))[:most])
                lines += [(c._replace(samples=homes[-1].imitating(studio, c.samples, random)), 1) for c in chosen]
    for number, (clip, copies) in enumerate(lines):
        progress("Recording lines anew", number / len(lines))
        yield from _phrase(clip, clip.samples, "acted", 1, random)
        for _ in range(copies):
            dry = studio.imitating(homes[0], clip.samples, random)
            yield from _phrase(clip, dry, "dry", SHORTEST_PART, random)
            for sound in (clip.samples, dry):
                yield from _phrase(clip, anywhere(sound, random), "anywhere", SHORTEST_PART, random)


def _phrase(clip: Clip, sound: np.ndarray, channel: str, shortest: float, random: Random) -> Iterator[Phrase]:
    """A part of the longest one, lest the acted lines be known by their twelve sentences."""
    whole = max(phrases(sound), key=len, default=range(0))
    length = round(len(whole) * random.uniform(shortest, 1))
    part = whole[random.integers(len(whole) - length + 1) :][:length]
    if part and (cues := cues_of(sound, part)) is not None:
        yield Phrase(cues, clip.speaker, clip.sentence or "", clip.emotion, channel)
