"""Who speaks when, and to whom. Times are seconds of the scene."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..project import Line

LONG_SILENCE = 2.0
"""The seconds of silence after which a speaker who goes on begins a new turn."""


class Phrase(NamedTuple):
    start: float
    end: float
    speaker: str
    key: str
    """The seed of the listeners' responses. It stays the same when its line is moved or renamed."""
    addressee: str | None = None
    """The id of the last other speaker. At the scene's start, that of the first who answers."""
    opens_turn: bool = False


class Conversation:
    """The phrases of a scene's lines, in the order of their starts."""

    def __init__(self, lines: Iterable[Line]) -> None:
        spoken = sorted(phrase for line in lines for phrase in _phrases(line))
        addressee = next((phrase.speaker for phrase in spoken if phrase.speaker != spoken[0].speaker), None)
        self.phrases: list[Phrase] = []
        uses = Counter[str]()
        for phrase, last in zip(spoken, [None, *spoken], strict=False):
            if last and last.speaker != phrase.speaker:
                addressee = last.speaker
            goes_on = last and last.speaker == phrase.speaker and phrase.start - last.end < LONG_SILENCE
            uses[phrase.key] += 1  # A recording may be used again.
            key = f"{phrase.key} {uses[phrase.key]}"
            self.phrases.append(phrase._replace(key=key, addressee=addressee, opens_turn=not goes_on))
        self._starts, self._ends = np.array([phrase[:2] for phrase in spoken]).reshape(-1, 2).T

    def during(self, start: float, end: float) -> list[Phrase]:
        """List the phrases that overlap a range."""
        return [self.phrases[index] for index in np.flatnonzero((self._starts < end) & (self._ends > start))]

    def leading_to(self, start: float, end: float) -> list[Phrase]:
        """List the phrases that begin in a range, and the last one before it, or else the scene's first."""
        first, stop = np.searchsorted(self._starts, (start, end))
        return self.phrases[max(first - 1, 0) : max(stop, 1)]


def face_origin(line: Line) -> float:
    """Return scene time minus recording time, for a line's face."""
    return float(line.start or 0) - float(line.trim_start) - float(line.offset)


def spoken_spans(line: Line) -> np.ndarray:
    """Return the (N, 2) seconds of the recording at which the phrases within a line's trim start and end."""
    start, end = map(float, line.trim)
    spans = line.variant.generated.phrases if line.variant else np.array([[start, end]])
    return spans[np.searchsorted(spans[:, 1], start, "right") : np.searchsorted(spans[:, 0], end)].clip(start, end)


def _phrases(line: Line) -> Iterator[Phrase]:
    origin = face_origin(line)
    for start, end in spoken_spans(line).tolist():
        yield Phrase(origin + start, origin + end, line.speaker or "", f"{line.audio.file.digest} {round(end)}")
