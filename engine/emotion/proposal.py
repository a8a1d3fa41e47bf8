"""Emotion keys for a recording, as few as an animator would set."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..audio import SAMPLE_RATE
from ..audio.recording import Recording
from ..direction import Curve, Direction, Key
from ..direction.curve import smoothstep
from ..progress import Progress, silently
from .classifier import CLASSES, EmotionClassifier
from .features import features_of
from .phrases import TICKS, phrases

ONSET, RELEASE, HOLD = 0.4, 0.7, 1.5
"""Seconds: an emotion's fade-in before its phrase, its fade-out after, and the longest pause that it holds through."""
FAINTEST, FULLEST = 0.4, 0.9
SHARPNESS = 5
"""Turns the classifier's scores into log-odds that are about right for unseen actors."""


class EmotionSpan(NamedTuple):
    start: float
    end: float
    emotion: str
    amount: float


def hear_emotions(
    recording: Recording, progress: Progress = silently, classifier: EmotionClassifier | None = None
) -> dict[str, Curve]:
    """Detect anger, disgust, fear, joy and sadness in a voice. This needs no speech model.

    Args:
        recording: The audio, from `load_recording`.
        progress: Called with a task's name and the fraction done. It may raise `CancelledError` to stop.
        classifier: A classifier to use in place of the shipped one.

    Returns:
        A keyed curve from 0 to 1 for each emotion found, by name, to pass to `with_heard`. A calm voice gives none.
    """
    spans, scores = score_phrases(recording.samples, classifier or EmotionClassifier.load(), progress)
    return curves_of(list(emotion_spans(spans, scores)), len(recording.samples) / SAMPLE_RATE)


def with_heard(direction: Direction, curves: Mapping[str, Curve]) -> Direction:
    """Add detected emotions to a direction, without replacing any that it already sets.

    Args:
        direction: The direction, which is not changed.
        curves: Curves by emotion, from `hear_emotions`.

    Returns:
        A direction with the curves of those emotions that `direction` leaves at 0.
    """
    for name in sorted(curves.keys() - direction.curves.get("control", {}).keys()):
        direction = direction.with_curve(name, curves[name])
    return direction


def score_phrases(
    samples: np.ndarray, classifier: EmotionClassifier, progress: Progress = silently
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (N, 2) start and end of each voiced phrase in seconds, and its scores."""
    spans, features = [], []
    for phrase in phrases(samples):
        progress("Detecting emotions", phrase.start / TICKS * SAMPLE_RATE / len(samples))
        if (found := features_of(samples, phrase)) is not None:
            spans.append((phrase.start / TICKS, phrase.stop / TICKS))
            features.append(found)
    return np.reshape(spans, (-1, 2)), classifier.scores(np.reshape(features, (-1, len(classifier.mean))))


def emotion_spans(spans: np.ndarray, scores: np.ndarray) -> Iterator[EmotionSpan]:
    """Yield the emotional phrases.

    One phrase is weak evidence, so its scores are averaged with its neighbours', weighted by their nearness.
    """
    lengths, nearness = np.diff(spans), 0.6 * np.exp(spans[:-1, 1:] - spans[1:, :1])
    own = lengths * np.c_[scores, np.ones(len(scores))]
    pooled = own.copy()
    pooled[1:] += nearness * own[:-1]
    pooled[:-1] += nearness * own[1:]
    for (start, end), (*named, emotional) in zip(spans, pooled[:, :-1] / pooled[:, -1:], strict=True):
        if emotional > 0:
            odds = softmax(SHARPNESS * np.array(named))
            confidence = smoothstep(emotional / 0.4) * smoothstep((odds.max() - 0.2) / 0.4)
            yield EmotionSpan(
                start, end, CLASSES[odds.argmax()], round(FAINTEST + (FULLEST - FAINTEST) * confidence, 1)
            )


def curves_of(emotional: Sequence[EmotionSpan], duration: float) -> dict[str, Curve]:
    runs: list[list[EmotionSpan]] = []
    for span in emotional:
        if not (runs and runs[-1][-1].emotion == span.emotion and span.start - runs[-1][-1].end < HOLD):
            runs.append([])
        runs[-1].append(span)
    keys: dict[str, list[Key]] = {}
    for run in runs:
        earlier = keys.setdefault(run[0].emotion, [])
        fresh = _keys(run, run is runs[0] and run[0].start < HOLD, run is runs[-1] and duration - run[-1].end < HOLD)
        if (
            earlier and earlier[-1].time >= fresh[0].time
        ):  # The fade-out and the next fade-in overlap: join them halfway.
            fresh[0] = Key((earlier[-2].time + fresh[1].time) / 2, earlier.pop().value)
        earlier += (Key(round(min(max(key.time, 0), duration), 2), key.value) for key in fresh)
    return {name: Curve(tuple(each)) for name, each in keys.items()}


def _keys(run: Sequence[EmotionSpan], opens: bool, closes: bool) -> list[Key]:
    """Key one run of an emotion. It has no fade-in if it `opens` the line, and no fade-out if it `closes` it."""
    first, last = run[0], run[-1]
    changes = [Key((new.start + new.end) / 2, new.amount) for old, new in pairwise(run) if new.amount != old.amount]
    inside = [Key(first.start, first.amount), *changes, Key(last.end, last.amount)]
    return [Key(first.start - ONSET, 0)] * (not opens) + inside + [Key(last.end + RELEASE, 0)] * (not closes)
