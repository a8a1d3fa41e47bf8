"""A sheet with a row for each line."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path, PureWindowsPath

from .....assets import HEADS
from ....errors import LipwrightError, explain
from ....formats.common import workbook
from ....formats.common.spreadsheet import Record, heading, read_sheet
from ....project import Project
from ....system.log import LOG
from ....system.paths import FileFinder, folded
from ....timing.timecode import PATTERN, Timebase
from ... import sheet as batch_sheet
from ...control_columns import control_columns
from ...options import NUMBER, Options
from .dialogue import Dialogue, SourceLine
from .timecodes import first_frame

OPTIONS = ("character", "mapping", "style", "seed", "steps", "variation", "emotion", "channel", "range")
HEADINGS = {
    **{name: batch_sheet.HEADINGS[name] for name in ("audio", *OPTIONS)},
    "speaker": ("speaker", "who", "role", "actor"),
    "start": ("start", "starttime", "timecode", "tcin", "timein", "in", "tc", "time"),
    "name": ("name",),
}
CLOCK = re.compile(rf"(?:(?:(\d{{1,2}}):)?(\d{{1,3}}):)?({NUMBER}) ?s?")
HOURS = re.compile(r"0*[1-9]\d?:\d+:\d")


def read_scene_sheet(path: Path, options: Options) -> Dialogue:
    rows, locate = list(read_sheet(path, HEADINGS)), FileFinder(path.parent).find
    if path.suffix.lower() in workbook.EXTENSIONS:
        rows = _with_zero_seconds(rows)
    columns = control_columns(rows, path)
    drops = options.export.drop_frame or any(";" in row.cells.get("start", "") for row in rows)
    base = Timebase(options.export.fps or Project.rate, 0, drops)
    dialogue, typed_starts = Dialogue(drop_frame=base.drops), {}
    unread = dict.fromkeys(title for row in rows for title, _ in row.others if title not in columns)
    if unread and not any(row.cells.keys() & {"speaker", "character"} for row in rows):
        listed = ", ".join(f"'{title}'" for title in unread if heading(title) not in batch_sheet.TEXT_HEADINGS)
        if listed:
            LOG.warning(f"{path} has no column 'speaker', so one speaker says every line. It has {listed}.")
    speaker, has_speakers = "", any("speaker" in row.cells for row in rows)
    for row in rows:
        # A name is often written only where the speaker changes, or in a merged cell.
        speaker = row.cells.get("speaker", "" if "character" in row.cells and not has_speakers else speaker)
        try:
            line = _line(batch_sheet.with_set_cell(row, columns), speaker, options, base, locate)
        except (LipwrightError, OSError) as error:
            dialogue.skipped.append(f"Row {row.number} is left out. {explain(error)}")
            dialogue.unread.add(folded(PureWindowsPath(row.cells.get("audio", "")).name))
            continue
        dialogue.lines.append(line)
        speaker, typed_starts[line] = line.speaker, row.cells.get("start", "")
    # Clock times that all have an hour are times of day, as timecodes are.
    has_hours = all(HOURS.match(text) for text in typed_starts.values() if text)
    timecodes = {
        line: line.start
        for line, text in typed_starts.items()
        if line.start is not None and (has_hours or PATTERN.fullmatch(text))
    }
    if timecodes:
        dialogue.start_frame = first = first_frame(list(timecodes.values()), base)
        dialogue.lines = [
            replace(line, start=timecodes[line] - first / base.rate) if line in timecodes else line
            for line in dialogue.lines
        ]
    return dialogue


def names_speakers(path: Path) -> bool:
    """Tell whether a sheet gives speakers or starts, and no output files."""
    try:
        rows = read_sheet(path, {**HEADINGS, "output": batch_sheet.HEADINGS["output"]})
        used = {name for row in rows for name in row.cells}
    except (LipwrightError, OSError):
        return False
    return "output" not in used and bool(used & {"speaker", "start"})


def _with_zero_seconds(rows: list[Record]) -> list[Record]:
    """Add the seconds to a workbook's starts of the form H:MM, if at least as many were typed as H:MM:SS."""
    starts = [row.cells.get("start", "") for row in rows]
    is_short = [bool(re.fullmatch(r"\d+:\d\d", text)) for text in starts]
    # A typed 1:02.5 is read as 0:01:02.5, so its hour of 0 is no evidence.
    if sum(bool(HOURS.match(text) or re.fullmatch(r"0:\d\d:\d\d", text)) for text in starts) < sum(is_short):
        return rows
    return [
        row._replace(cells=row.cells | {"start": f"{text}:00"}) if short else row
        for row, text, short in zip(rows, starts, is_short, strict=True)
    ]


def _line(row: Record, speaker: str, options: Options, base: Timebase, locate: Callable[[str], Path]) -> SourceLine:
    cells = dict(row.cells)
    if row.fault or "audio" not in cells:
        raise LipwrightError(row.fault or "The audio cell is empty.")
    audio, start = locate(cells.pop("audio")), _start(cells.pop("start", ""), base)
    name, speaker, character = cells.pop("name", audio.stem), cells.pop("speaker", speaker), cells.get("character", "")
    is_rig = character.lower() in HEADS or re.search(r"[/\\]|\.\w{3,4}$", character) or locate(character).is_dir()
    if not speaker and character:  # In a script, the character is who speaks.
        speaker = locate(character).stem if is_rig else cells.pop("character")
    line = batch_sheet.other_cell(row, "line")  # A script has either the words or the line's number there.
    text = batch_sheet.other_cell(row, *batch_sheet.TEXT_HEADINGS) or ("" if line.isdigit() else line)
    options = options.updated(cells, locate)
    return SourceLine(name, audio, options, speaker, start, (options.export.start, options.export.end), text)


def _start(text: str, base: Timebase) -> Fraction | None:
    """Parse "62.5", "1:02,5" or a timecode, as seconds."""
    if PATTERN.fullmatch(text):
        return base.frame(text) / base.rate
    if match := CLOCK.fullmatch(text):
        return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + Fraction(match[3].replace(",", "."))
    if text:
        raise LipwrightError(f"A start is seconds, or a timecode such as 01:00:05:12, not '{text}'.")
    return None
