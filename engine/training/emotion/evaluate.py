"""Evaluating the classifier's keys on held-out speakers, with controls for recording conditions."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...emotion.classifier import CLASSES, EmotionClassifier
from ...emotion.proposal import curves_of, emotion_spans, score_phrases
from ...progress import Progress, silently
from ..corpus.sources import HELD_OUT_LANGUAGE, SUBJECTS
from ..evaluation.measures import Figures
from .channels import ACTED_ROOM, Acoustics, anywhere
from .corpus import CALM, EmotionClip, as_lines, corpora, read_clips

FRAME_RATE = 30
FAINT = 0.05
"""A frame whose emotions sum to less than this is neutral."""
CLIPS_EACH = 12


def evaluate_classifier(data: Path, classifier: EmotionClassifier, progress: Progress = silently) -> dict[str, float]:
    random, sources = np.random.default_rng(0), corpora(data)
    acted = read_clips([each for each in sources["cremad"] if each.split == "test"], progress)
    calm = {
        "LibriSpeech": read_clips([s for s in sources["librispeech"] if s.split == "test"], progress, CLIPS_EACH),
        "GRID": read_clips([each for each in sources["grid"] if each.speaker not in SUBJECTS], progress),
        "Common Voice": read_clips(
            [each for each in sources["common_voice"] if each.speaker == HELD_OUT_LANGUAGE], progress
        ),
    }
    cremad_channel = Acoustics.of([clip.samples for clip in acted], ACTED_ROOM)
    calm_channels = {
        name: Acoustics.of([clip.samples for clip in clips], None) for name, clips in calm.items() if clips
    }

    def remade(
        clips: Sequence[EmotionClip], change: Callable[..., np.ndarray], *channel: Acoustics
    ) -> list[EmotionClip]:
        return [clip._replace(samples=change(*channel, clip.samples, random)) for clip in clips]

    figures = dict(_confusion(classifier, acted, "CREMA-D"))
    figures |= _acted(classifier, acted, "CREMA-D")
    figures |= _acted(
        classifier, remade(acted, cremad_channel.imitating, calm_channels["LibriSpeech"]), "CREMA-D, as LibriSpeech"
    )
    figures |= _acted(classifier, remade(acted, anywhere), "CREMA-D, anywhere")
    for number, (name, calm_channel) in enumerate(calm_channels.items()):
        progress(f"Measuring {name}", number / len(calm_channels))
        matched = remade(
            [line for clip in calm[name] for line in as_lines(clip)], calm_channel.imitating, cremad_channel
        )
        figures[f"{name}: neutral frames"] = _neutral(classifier, calm[name])
        figures[f"{name}, as CREMA-D: neutral frames"] = _neutral(classifier, matched)
        figures[f"{name}, as CREMA-D, anywhere: neutral frames"] = _neutral(classifier, remade(matched, anywhere))
    emodb = read_clips([each for each in sources["emodb"] if each.split == "test"], progress)
    emotional = [clip for clip in emodb if clip.emotion != CALM]
    figures |= _confusion(classifier, emotional, "EmoDB")
    figures |= _acted(classifier, emotional, "EmoDB")
    figures |= _acted(classifier, remade(emotional, anywhere), "EmoDB, anywhere")
    figures["EmoDB: neutral frames"] = _neutral(classifier, [clip for clip in emodb if clip.emotion == CALM])
    return figures


def _mixes(classifier: EmotionClassifier, clip: EmotionClip) -> np.ndarray:
    """Return the (T, CLASSES) values of the keys that a clip gets."""
    duration = len(clip.samples) / SAMPLE_RATE
    times = np.arange(0, duration, 1 / FRAME_RATE)
    curves = curves_of(list(emotion_spans(*score_phrases(clip.samples, classifier))), duration)
    return np.stack([curves[name].at(times) if name in curves else 0 * times for name in CLASSES], 1)


def _neutral(classifier: EmotionClassifier, clips: Sequence[EmotionClip]) -> float:
    return float(np.mean(np.concatenate([_mixes(classifier, clip) for clip in clips]).sum(1) < FAINT))


def _named(classifier: EmotionClassifier, clip: EmotionClip) -> int:
    """Return the index of the most likely emotion, even if the line is classified as calm."""
    spans, scores = score_phrases(clip.samples, classifier)
    return int((np.diff(spans) * scores[:, :-1]).sum(0).argmax()) if len(spans) else CALM


def _confusion(classifier: EmotionClassifier, clips: Sequence[EmotionClip], title: str) -> Figures:
    named = [(clip.emotion, _named(classifier, clip)) for clip in clips]
    for actual, predicted in np.ndindex(len(CLASSES), len(CLASSES)):
        yield f"{title}: {CLASSES[actual]} classified as {CLASSES[predicted]} (lines)", named.count((actual, predicted))


def _acted(classifier: EmotionClassifier, clips: Sequence[EmotionClip], title: str) -> Figures:
    actual, totals = np.array([clip.emotion for clip in clips]), np.array([_mixes(classifier, c).sum(0) for c in clips])
    yield f"{title}: accuracy", float(np.mean([_named(classifier, clip) for clip in clips] == actual))
    yield f"{title}: given keys", float(totals.any(1).mean())
    yield f"{title}: given the right keys", float(np.mean(totals.any(1) & (totals.argmax(1) == actual)))
