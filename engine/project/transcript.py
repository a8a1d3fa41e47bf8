"""Adding a transcript to a line."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from ..alignment.words import Alignment, align
from ..progress import Progress, silently
from ..timing.rates import frame_count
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
    return replace(line, transcript=text, words=timed_words(align_line(line, text, speech, progress), speech))


def align_line(line: Line, text: str, speech: Speech, progress: Progress) -> Alignment:
    """Align a text with a line's whole recording, or with its trim alone if the words are found elsewhere too.

    A transcript may go on outside the trim, and a long recording may hold another reading of the same words.
    """
    whole = align(text, speech.phones, progress)
    if line.trim == (0, line.audio.duration):
        return whole
    part, frames = align_in_trim(line, text, speech, progress), frames_of(line.trim, speech.rate)
    pairs = zip(whole.words, part.words, strict=True)
    agrees = all(one.sure and one.start < other.end and other.start < one.end for one, other in pairs if other.sure)
    is_inside = any(word.sure and frames.start < word.end and word.start < frames.stop for word in whole.words)
    return whole if agrees and is_inside else part


def align_in_trim(line: Line, text: str, speech: Speech, progress: Progress) -> Alignment:
    frames = frames_of(line.trim, speech.rate)
    return align(text, speech.phones[frames], progress).delayed(frames.start)


def frames_of(trim: tuple[Fraction, Fraction], rate: int) -> slice:
    stop = frame_count(trim[1], Fraction(rate))
    return slice(min(round(trim[0] * rate), stop - 1), stop)


def timed_words(alignment: Alignment, speech: Speech) -> tuple[Word, ...]:
    """Return an alignment's words, with their times in seconds of the recording."""

    def seconds(frames: float) -> float:
        return round(min(max((frames - 0.5) / speech.rate, 0), float(speech.duration)), 4)

    return tuple(Word(word.text, seconds(word.start), seconds(word.end), word.sure) for word in alignment.words)
