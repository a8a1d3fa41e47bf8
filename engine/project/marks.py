"""Markers, words and doubts, which do not move the face. Times are seconds of the recording."""

from dataclasses import dataclass

from ..direction.curve import as_floats


@dataclass(frozen=True, order=True)
class Marker:
    time: float
    name: str = ""

    def __post_init__(self) -> None:
        as_floats(self, "time")


@dataclass(frozen=True, order=True)
class Doubt:
    """An edit that was moved to a new recording with low confidence, and that the animator should check."""

    time: float
    reason: str

    def __post_init__(self) -> None:
        as_floats(self, "time")


@dataclass(frozen=True)
class Word:
    text: str
    """As the transcript has it, with its punctuation."""
    start: float
    end: float
    sure: bool = True
    """False if the sound there does not match the word, so that its times are a guess and it steers no take."""

    def __post_init__(self) -> None:
        as_floats(self, "start", "end")
