"""Adding a transcript to a line."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..alignment.words import Alignment, align
from ..progress import Progress, silently
from .line import Line
from .marks import Word

if TYPE_CHECKING:
    from ..models.speech import Speech


def transcribed(line: Line, text: str, speech: Speech, progress: Progress = silently) -> Line:
    """Align a transcript with a line's recording. Its takes do not change: `steered` makes one follow the words.

    Args:
        line: The line.
        text: What is said, as plain text, a script or subtitles. Speakers' names and stage directions are skipped.
        speech: The line's recording, as `performer.listen(recording)`.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.

    Returns:
        The line with its `transcript` and `words`. Each word has `text`, and `start` and `end` in seconds of the
        recording. Its `sure` is False if the sound does not match it.

    Raises:
        LipwrightError: The text has over a million characters, or is far longer than the recording.
    """
    return replace(line, transcript=text, words=timed_words(align(text, speech.phones, progress), speech))


def timed_words(alignment: Alignment, speech: Speech) -> tuple[Word, ...]:
    """Return an alignment's words, with their times in seconds of the recording."""

    def seconds(frames: float) -> float:
        return round(min(max((frames - 0.5) / speech.rate, 0), float(speech.duration)), 4)

    return tuple(Word(word.text, seconds(word.start), seconds(word.end), word.sure) for word in alignment.words)
