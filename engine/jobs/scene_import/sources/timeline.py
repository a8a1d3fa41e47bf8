"""An editor's cut, as OpenTimelineIO: each audio track is a speaker, and each of its clips is a line."""

import re
from fractions import Fraction
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from ....errors import LipwrightError
from ....formats.common.spreadsheet import LARGEST_SHEET, check_size
from ....system.paths import FileFinder, portable
from ....timing.rates import FASTEST_RATE, parse_rate
from ....timing.timecode import Timebase
from ...options import Options
from .dialogue import Dialogue, SourceLine, seconds

NOT_DIALOGUE = re.compile(
    r"(?<![a-z])(music|mx|score|s?fx|effects|foley|ambi[ae]nce|amb|atmos)(?![a-z])", re.IGNORECASE
)
"""In the name of a track that holds no voice."""


def read_timeline(path: Path, options: Options) -> Dialogue:
    try:
        import opentimelineio as otio
    except ModuleNotFoundError as error:
        raise LipwrightError(f"{path} needs the package OpenTimelineIO, which needs Python 3.13 or older.") from error

    check_size(path, LARGEST_SHEET)
    try:
        read = otio.core.deserialize_json_from_string(path.read_text("utf-8-sig"))
        timelines = list(read) if isinstance(read, otio.schema.SerializableCollection) else [read]
        if len(timelines) != 1 or not isinstance(timelines[0], otio.schema.Timeline):
            raise LipwrightError(f"{path} must hold exactly one timeline.")
        return _dialogue(timelines[0], FileFinder(path.parent), options)
    except (otio.exceptions.OTIOError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise LipwrightError(f"{path} is damaged, or is not an OpenTimelineIO file.") from error


def _dialogue(timeline: Any, finder: FileFinder, options: Options) -> Dialogue:
    dialogue, seen = Dialogue(), set()
    for number, track in enumerate(timeline.audio_tracks(), 1):
        for clip in track.find_clips():
            try:
                line = _line(clip, timeline.tracks, track.name.strip() or f"Track {number}", finder, options)
            except LipwrightError as error:
                dialogue.skipped.append(f"The clip '{clip.name}' is left out. {error}")
                continue
            if line and (key := (line.audio, line.start, line.trim)) not in seen:  # Stereo may be on two tracks.
                seen.add(key)
                dialogue.lines.append(line)
    dialogue.lines.sort(key=lambda line: line.start or 0)
    dialogue.length, start = seconds(timeline.duration().to_seconds()), timeline.global_start_time
    rates = [time.rate for time in (start, timeline.duration()) if time is not None and 1 < time.rate <= FASTEST_RATE]
    dialogue.rate = parse_rate(rates[0]) if rates else None
    if start is not None and (rate := dialogue.rate or options.export.fps):
        base = Timebase(rate, max(round(start.to_seconds() * rate), 0), options.export.drop_frame)
        dialogue.start_frame = base.at_rate(options.export.fps or rate).start_frame
    return dialogue


def _line(clip: Any, root: Any, speaker: str, finder: FileFinder, options: Options) -> SourceLine | None:
    """Return the part of a clip that is heard through the tracks and nested cuts that hold it, if any."""
    from opentimelineio.schema import TimeEffect, Track

    items = [clip]
    while items[-1].parent() is not root:
        items.append(items[-1].parent())
    if any(isinstance(item, Track) and NOT_DIALOGUE.search(item.name) for item in items):
        return None
    spans = [item.transformed_time_range(item.trimmed_range(), root) for item in items]
    start = max(seconds(span.start_time.to_seconds()) for span in spans)
    end = min(seconds(span.end_time_exclusive().to_seconds()) for span in spans)
    if start >= end or not all(item.enabled for item in items):
        return None
    retimes = (effect for item in items for effect in item.effects if isinstance(effect, TimeEffect))
    if any(getattr(effect, "time_scalar", None) != 1 for effect in retimes):  # A speed ramp has no scalar.
        raise LipwrightError("Its speed is changed: render it to a new file first.")
    if not (url := getattr(clip.media_reference, "target_url", "")):
        raise LipwrightError("It has no media.")
    available, audio = clip.media_reference.available_range, _located(url, finder)
    into = clip.trimmed_range().start_time.to_seconds() - (available.start_time.to_seconds() if available else 0)
    first = max(seconds(into) + start - seconds(spans[0].start_time.to_seconds()), Fraction(0))
    return SourceLine(audio.stem, audio, options, speaker, start, (first, first + end - start))


def _located(url: str, finder: FileFinder) -> Path:
    """Find a clip's media where the editor had it, or else by the end of its path, from the cut's own folder."""
    text = re.sub(r"^/(?=[a-zA-Z]:)", "", unquote(urlsplit(url).path)) if "://" in url else url
    parts = PurePosixPath(portable(text)).parts
    # A path that starts with two slashes would make Windows contact another machine.
    tails = (str(PurePosixPath(*parts[first:])) for first in range(text.startswith(("//", "\\\\")), len(parts)))
    paths = [finder.find(spelling) for tail in tails for spelling in (tail, unquote(tail))]
    return next((path for path in paths if path.is_file()), finder.find(parts[-1] if parts else ""))
