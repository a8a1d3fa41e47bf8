"""Training the classifier: kernel ridge regression, solved exactly on a sample of the phrases (Nystrom's method)."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...emotion.classifier import CLASSES, EmotionClassifier, kernel, standardised
from ...emotion.features import features_of
from ...emotion.phrases import TICK, phrases
from ...errors import LipwrightError
from ...progress import Progress, silently
from .channels import ACTED_ROOM, Acoustics, Random, anywhere
from .corpus import ACTED, CALM, MARGIN, EmotionClip, as_lines, corpora, read_clips

CALM_CLIPS = {"voices": (1, 2), "common_voice": (64, 2), "grid": (10, 1)}
"""For each calm corpus, the most clips of a speaker, and the most phrases of a clip."""
CREMAD_COPIES, EMODB_COPIES = 4, 2
EXAMPLES, FOLDS = 1000, 6
CORPUS_WEIGHTS = {"cremad": 0.7, "emodb": 0.3}
"""EmoDB has more lines, but only seven training actors."""
NAMING_RIDGE, CALM_RIDGE = 0.4, 0.15
KEPT_CALM = 0.9
"""The fraction of unseen speakers' calm phrases, in random channels, that the threshold leaves neutral."""
SHORTEST_PART = 0.65


class LabelledPhrase(NamedTuple):
    features: np.ndarray
    corpus: str
    speaker: str
    sentence: str
    emotion: int
    channel: str


def train_classifier(data: Path, output: Path, progress: Progress = silently) -> dict[str, float]:
    """Write a classifier, and return its cross-validation figures over speakers and over sentences."""
    random = np.random.default_rng(0)
    classifier, figures = fit_classifier(list(_phrases(data, random, progress)), random)
    classifier.save(output)
    return figures


def fit_classifier(labelled: Sequence[LabelledPhrase], random: Random) -> tuple[EmotionClassifier, dict[str, float]]:
    features, corpus, speakers, sentences, emotions, channels = map(np.array, zip(*labelled, strict=True))
    acted, mean, spread = emotions != CALM, features.mean(0), features.std(0)
    features = standardised(features, mean, spread).astype(float)
    shares, recorded = _balanced(corpus, emotions), acted & (channels == "recorded")
    examples = features[random.choice(len(features), min(EXAMPLES, len(features)), False, shares / 2)]
    values, vectors = np.linalg.eigh(kernel(examples, examples))
    whitening = vectors / np.sqrt(np.maximum(values, 1e-4))
    basis = kernel(features, examples) @ whitening
    # All copies of a line together count as one, so that the ridge means the same however many are made.
    weights = shares * recorded.sum()

    def solved(rows: np.ndarray) -> np.ndarray:
        named = _ridge(basis, np.eye(len(CLASSES))[emotions] - 1 / len(CLASSES), weights * rows * acted, NAMING_RIDGE)
        return np.c_[named, _ridge(basis, 2.0 * acted - 1, weights * rows, CALM_RIDGE)]

    def held_out(groups: np.ndarray) -> np.ndarray:
        folds = np.array([zlib.crc32(group.encode()) % FOLDS for group in groups])
        return np.choose(folds[:, None], [basis @ solved(folds != fold) for fold in range(FOLDS)])

    unseen = {"actors": held_out(speakers), "sentences": held_out(np.where(acted, sentences, speakers))}
    threshold = np.quantile(unseen["actors"][~acted & (channels == "anywhere"), -1], KEPT_CALM)
    # Least squares seldom predicts a class as varied as fear. CREMA-D's many actors calibrate the bias.
    varied = recorded & (corpus == "cremad")
    bias = np.r_[_calibrated(unseen["actors"][varied, :-1], shares[varied]), -threshold]
    figures = {}
    for (group, scores), (name, title) in product(unseen.items(), ACTED.items()):
        rows = recorded & (corpus == name)
        biased, actual = scores[rows] + bias, emotions[rows]
        right = biased[:, :-1].argmax(1) == actual
        figures[f"{title}, unseen {group}: accuracy"] = np.average(right, weights=shares[rows])
        figures[f"{title}, unseen {group}: recall of fear"] = np.mean(right[actual == CLASSES.index("fear")])
        figures[f"{title}, unseen {group}: classified as emotional"] = np.mean(biased[:, -1] > 0)
    return EmotionClassifier(mean, spread, examples, whitening @ solved(np.ones(len(basis))), bias), figures


def _balanced(corpus: np.ndarray, emotions: np.ndarray) -> np.ndarray:
    """Weight the phrases so that the calm ones sum to 1, as the others do, and a corpus's emotions count alike."""
    shares = np.full(len(emotions), 1 / np.sum(emotions == CALM))
    for (name, weight), emotion in product(CORPUS_WEIGHTS.items(), range(len(CLASSES))):
        rows = (corpus == name) & (emotions == emotion)
        if not rows.any():
            raise LipwrightError(f"{ACTED[name]}'s training lines hold no {CLASSES[emotion]}.")
        shares[rows] = weight / len(CLASSES) / rows.sum()
    return shares


def _calibrated(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Find the bias with which every class is predicted equally often."""
    bias = np.zeros(len(CLASSES))
    for _ in range(200):
        named = np.bincount((scores + bias).argmax(1), weights, len(CLASSES)) / weights.sum()
        bias += 0.1 * (1 / len(CLASSES) - named)
    return bias


def _ridge(features: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    rows = weights > 0
    weighted = features[rows].T * weights[rows]
    return np.linalg.solve(weighted @ features[rows] + ridge * np.eye(len(weighted)), weighted @ targets[rows])


def _phrases(data: Path, random: Random, progress: Progress) -> Iterator[LabelledPhrase]:
    """Yield augmented phrases. Every other corpus first gets CREMA-D's channel, and then the same treatment."""
    sources = {name: [each for each in found if each.split == "train"] for name, found in corpora(data).items()}
    acted = read_clips(sources["cremad"], progress)
    cremad_channel = Acoustics.of([clip.samples for clip in acted], ACTED_ROOM)
    lines, calm_channels = [(clip, CREMAD_COPIES) for clip in acted], []
    for name, (each, most) in CALM_CLIPS.items():
        if clips := read_clips(sources.get(name, []), progress, each):
            calm_channels.append(Acoustics.of([clip.samples for clip in clips[::2]], None))
            for cut in map(as_lines, clips):
                chosen = (cut[index] for index in random.permutation(len(cut))[:most])
                lines += [
                    (c._replace(samples=calm_channels[-1].imitating(cremad_channel, c.samples, random)), 1)
                    for c in chosen
                ]
    emodb = read_clips(sources["emodb"], progress)
    emodb_channel = Acoustics.of([clip.samples for clip in emodb[::2]], None)
    for clip in emodb:
        # Its own channel gives no label away, since its calm lines were recorded there too.
        yield from _phrase(clip, clip.samples, "recorded", 1, random)
        sound = emodb_channel.imitating(cremad_channel, np.pad(clip.samples, MARGIN * TICK), random)
        lines.append((clip._replace(samples=sound), 1 if clip.emotion == CALM else EMODB_COPIES))
    for number, (clip, copies) in enumerate(lines):
        progress("Augmenting", number / len(lines))
        yield from _phrase(clip, clip.samples, "recorded" if clip.corpus == "cremad" else "studio", 1, random)
        for _ in range(copies):
            dry = cremad_channel.imitating(calm_channels[0], clip.samples, random)
            yield from _phrase(clip, dry, "dry", SHORTEST_PART, random)
            for sound in (clip.samples, dry):
                yield from _phrase(clip, anywhere(sound, random), "anywhere", SHORTEST_PART, random)


def _phrase(
    clip: EmotionClip, sound: np.ndarray, channel: str, shortest: float, random: Random
) -> Iterator[LabelledPhrase]:
    """Yield a random part of the longest phrase, so that acted lines cannot be recognised by their twelve sentences."""
    whole = max(phrases(sound), key=len, default=range(0))
    length = round(len(whole) * random.uniform(shortest, 1))
    part = whole[random.integers(len(whole) - length + 1) :][:length]
    if part and (features := features_of(sound, part)) is not None:
        yield LabelledPhrase(features, clip.corpus, clip.speaker, clip.sentence, clip.emotion, channel)
