"""What is noted along a line without moving the face. Times are seconds of the recording."""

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
    """Something that followed a re-recording here, and that the animator should look at."""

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
    """False if the sound there does not bear the word out, so that its times are a guess."""

    def __post_init__(self) -> None:
        as_floats(self, "start", "end")
