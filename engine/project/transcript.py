"""Adding a transcript to a line."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..alignment.words import find_words
from ..errors import LipwrightError
from ..progress import Progress, silently
from .line import Line
from .marks import Word

if TYPE_CHECKING:
    from ..models.speech import Speech

LONGEST_TRANSCRIPT = 1_000_000
"""Characters, which is about twenty hours of speech."""


def transcribed(line: Line, text: str, speech: Speech, progress: Progress = silently) -> Line:
    """Align a transcript with a line's recording.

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
    if len(text) > LONGEST_TRANSCRIPT:
        raise LipwrightError(f"A line's transcript can hold {LONGEST_TRANSCRIPT:,} characters at most.")

    def seconds(frames: float) -> float:
        return round(min(max((frames - 0.5) / speech.rate, 0), float(speech.duration)), 4)

    found = find_words(text, speech.phones, progress)
    words = (Word(word.text, seconds(word.start), seconds(word.end), word.sure) for word in found)
    return replace(line, transcript=text, words=tuple(words))
