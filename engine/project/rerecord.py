"""Replacing a line's recording, and moving its edits so that they stay on their syllables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..alignment.steering import corrected
from ..alignment.time_warp import TimeWarp
from ..alignment.words import align
from ..face.channels import VISEMES, columns
from ..layers.generation import generate
from ..models.phones import PHONES_TO_VISEMES
from ..progress import Progress, silently
from .line import Line
from .marks import Doubt
from .media import Audio
from .transcript import align_line, frames_of, transcribed

if TYPE_CHECKING:
    from ..models.performer import Performer
    from ..models.speech import Speech

NEAR = 0.25
"""Seconds. Doubts closer together than this are merged."""
SYLLABLE = 0.15
SAME_LENGTH, SAME_SOUNDS = 0.06, 0.97
"""For a converted copy of a recording: the largest difference in seconds, and the least similarity of visemes."""


def rerecord(line: Line, audio: Audio, speech: Speech, performer: Performer, progress: Progress = silently) -> Line:
    """Replace a line's recording, and move its keys, events, markers and trim to the matching syllables.

    Each variant is generated again with its own name, style, seed and transcript. If the new audio is only a copy of
    the same recording, the variants are kept. The old file is not needed, since each variant stores its visemes.

    Args:
        line: The line with the old recording.
        audio: The new recording, as `Audio.of(recording)`.
        speech: The new recording, as `performer.listen(recording)`.
        performer: The model that generates the variants.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.

    Returns:
        The new line. Its `doubts` list the edits whose new times are uncertain.
    """
    spoken = corrected(speech, align(line.variant.transcript if line.variant else "", speech.phones, progress))
    after = spoken.phones @ PHONES_TO_VISEMES
    before = stored_visemes(line, speech.rate)
    if is_copy(line, audio, before, after):
        return line.with_audio(audio)

    # A recording that is nearer to the trim's length than to the old file's replaces only that part.
    is_pickup = audio.duration**2 < (line.trim[1] - line.trim_start) * line.audio.duration
    part = frames_of(line.trim, speech.rate) if is_pickup else slice(0, None)
    moved = warped(line, audio, before[part], after, (part.start, 0), speech.rate, progress)
    moved = transcribed(moved, line.transcript, speech, progress)
    doubts = {*moved.doubts, *_trim_doubts(line, before, moved, after, speech.rate)}
    moved = replace(moved, doubts=tuple(sorted(doubts)))
    with_text = cache(lambda text: corrected(speech, align_line(moved, text, speech, progress)))
    for variant in line.variants:
        draw, steered = variant.draw.within(performer.styles), with_text(variant.transcript)
        generated = generate(performer, steered, draw, moved.direction, progress)
        moved = moved.with_variant(replace(variant, draw=draw, generated=generated, transcript=steered.transcript))
    return moved


def stored_visemes(line: Line, rate: int, frames: slice = slice(None)) -> np.ndarray:
    """Return the chosen take's (T, VISEMES). With no take they are silence, which makes every edit a doubt."""
    if line.variant:
        return line.variant.generated.values[frames, columns(VISEMES)]
    return np.eye(len(VISEMES), dtype=np.float32)[np.zeros(int(line.audio.duration * rate) + 1, np.intp)[frames]]


def is_copy(line: Line, audio: Audio, before: np.ndarray, after: np.ndarray) -> bool:
    """Tell whether a recording is as long as a line's, and their visemes agree in every half second."""
    if not line.variant or abs(audio.duration - line.variant.generated.duration) > SAME_LENGTH:
        return False
    frames = min(len(before), len(after))
    similarity = np.sqrt(before[:frames] * after[:frames]).sum(axis=1)
    return all(part.mean() >= SAME_SOUNDS for part in np.array_split(similarity, max(frames // 25, 1)))


def warped(
    line: Line,
    audio: Audio,
    before: np.ndarray,
    after: np.ndarray,
    firsts: tuple[int, int],
    rate: int,
    progress: Progress,
) -> Line:
    """Move a line's edits to another recording, by the visemes of a part of each. Those begin at `firsts`."""
    warp = TimeWarp.between(before, after, progress)

    def move(time: float) -> float:
        return (warp.moved(time * rate - firsts[0]) + firsts[1]) / rate

    unsure = [(move(time), label) for time, label in _moments(line) if not warp.is_sure(time * rate - firsts[0])]
    moved = retimed(line, audio, move)
    return replace(moved, doubts=tuple(sorted({*moved.doubts, *_doubts(sorted(unsure))})))


def _moments(line: Line) -> Iterator[tuple[float, str]]:
    yield from line.direction.moments()
    yield from ((marker.time, f"marker {marker.name}".strip()) for marker in line.markers)
    yield from ((float(time), "trim") for time in (line.trim_start, line.trim_end) if time)


def retimed(line: Line, audio: Audio, move: Callable[[float], float]) -> Line:
    """Give a line another recording, and move its edits and its trim from each time `t` to `move(t)`."""
    moved = replace(
        line,
        audio=audio,
        direction=line.direction.retimed(move),
        markers=tuple(replace(marker, time=move(marker.time)) for marker in line.markers),
        doubts=tuple(replace(doubt, time=move(doubt.time)) for doubt in line.doubts),
    ).with_trim(line.trim_start and move(float(line.trim_start)), line.trim_end and move(float(line.trim_end)))
    return moved.with_start(line.start)


def _doubts(unsure: list[tuple[float, str]]) -> Iterator[Doubt]:
    starts = [index for index, (time, _) in enumerate(unsure) if not index or time - unsure[index - 1][0] > NEAR]
    for start, stop in zip(starts, [*starts[1:], len(unsure)], strict=False):
        (time, label), more = unsure[start], stop - start - 1
        things = f"{label} and {more} more" if more else label
        yield Doubt(time, f"Check the {things}: the sound here differs from the old recording.")


def _trim_doubts(old: Line, before: np.ndarray, new: Line, after: np.ndarray, rate: int) -> Iterator[Doubt]:
    """Yield a doubt where the trim hides more speech than before, since words added there would go unnoticed."""

    def hidden(line: Line, visemes: np.ndarray) -> np.ndarray:
        head, _, tail = np.split(1 - visemes[:, 0], [round(time * rate) for time in line.trim])
        return np.array([head.sum(), tail.sum()]) / rate

    for time, more in zip(new.trim, hidden(new, after) - hidden(old, before), strict=True):
        if more > SYLLABLE:
            yield Doubt(float(time), "Check the trim: it leaves out more speech than it did in the old recording.")
