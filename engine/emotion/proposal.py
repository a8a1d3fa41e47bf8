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
"""Seconds: an emotion's rise before its phrase, its fall after, and the longest pause that it is kept through."""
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
    """A keyed curve for each emotion that is heard. A calm voice gives none."""
    spans, scores = score_phrases(recording.samples, classifier or EmotionClassifier.load(), progress)
    return curves_of(list(emotion_spans(spans, scores)), len(recording.samples) / SAMPLE_RATE)


def with_heard(direction: Direction, curves: Mapping[str, Curve]) -> Direction:
    """The curves, for those emotions that the direction leaves at 0."""
    for name in sorted(curves.keys() - direction.curves.get("control", {}).keys()):
        direction = direction.with_curve(name, curves[name])
    return direction


def score_phrases(
    samples: np.ndarray, classifier: EmotionClassifier, progress: Progress = silently
) -> tuple[np.ndarray, np.ndarray]:
    """Each voiced phrase's start and end in seconds, and its scores."""
    spans, features = [], []
    for phrase in phrases(samples):
        progress("Listening for emotion", phrase.start / TICKS * SAMPLE_RATE / len(samples))
        if (found := features_of(samples, phrase)) is not None:
            spans.append((phrase.start / TICKS, phrase.stop / TICKS))
            features.append(found)
    return np.reshape(spans, (-1, 2)), classifier.scores(np.reshape(features, (-1, len(classifier.mean))))


def emotion_spans(spans: np.ndarray, scores: np.ndarray) -> Iterator[EmotionSpan]:
    """One phrase is weak evidence, so its neighbours have a say, and the more so the sooner they follow."""
    lengths, nearness = np.diff(spans), 0.6 * np.exp(spans[:-1, 1:] - spans[1:, :1])
    own = lengths * np.c_[scores, np.ones(len(scores))]
    pooled = own.copy()
    pooled[1:] += nearness * own[:-1]
    pooled[:-1] += nearness * own[1:]
    for (start, end), (*named, emotional) in zip(spans, pooled[:, :-1] / pooled[:, -1:], strict=True):
        if emotional > 0:
            odds = softmax(SHARPNESS * np.array(named))
            sureness = smoothstep(emotional / 0.4) * smoothstep((odds.max() - 0.2) / 0.4)
            yield EmotionSpan(start, end, CLASSES[odds.argmax()], round(FAINTEST + (FULLEST - FAINTEST) * sureness, 1))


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
        if earlier and earlier[-1].time >= fresh[0].time:  # It returns before it has gone: both fades meet halfway.
            fresh[0] = Key((earlier[-2].time + fresh[1].time) / 2, earlier.pop().value)
        earlier += (Key(round(min(max(key.time, 0), duration), 2), key.value) for key in fresh)
    return {name: Curve(tuple(each)) for name, each in keys.items()}


def _keys(run: Sequence[EmotionSpan], opens: bool, closes: bool) -> list[Key]:
    """An emotion that opens or closes the line is there from its first frame, or to its last."""
    first, last = run[0], run[-1]
    changes = [Key((new.start + new.end) / 2, new.amount) for old, new in pairwise(run) if new.amount != old.amount]
    inside = [Key(first.start, first.amount), *changes, Key(last.end, last.amount)]
    return [Key(first.start - ONSET, 0)] * (not opens) + inside + [Key(last.end + RELEASE, 0)] * (not closes)
