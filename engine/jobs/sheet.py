"""The lines of a CSV sheet: a row each, with its audio, its output's name and any options of its own."""

import difflib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from ..errors import LipwrightError
from ..formats import FORMATS, format_of
from ..formats.common.spreadsheet import Row, heading, read_table
from ..project import Project
from ..project.file import is_project
from .clashes import without_clashes
from .job import DEFAULT_FORMAT, Job, Line, Outcome
from .options import SETTINGS, Options
from .projects import line_job, opened

LARGEST_SHEET = 100_000_000

HEADINGS = {name: (heading(name),) for name in SETTINGS} | {
    "audio": ("audio", "audiofile", "audiopath", "recording", "source", "input", "file", "filename"),
    "output": ("output", "outputname", "outputfile", "outputpath", "out", "name"),
    "fps": ("fps", "framerate"),
    "emotion": ("emotion", "emotions"),
    "line": ("projectline",),  # Scripts have a column "line" for the text.
}
"""What each column may be called, best first."""


def sheet_lines(sheet: Path, output: Path, options: Options) -> list[Line]:
    """`options` hold wherever a cell is empty."""
    known = [spelling for spellings in HEADINGS.values() for spelling in spellings]
    header, rows = read_table(sheet, HEADINGS["audio"], known, LARGEST_SHEET)
    columns = _columns(header, sheet)
    projects = cache(opened)
    lines = [_line(row, len(header), columns, sheet, output, options, projects) for row in rows]
    if not lines:
        raise LipwrightError(f"{sheet} has no rows below its header.")
    return without_clashes(lines, inputs=[sheet])


def _columns(header: list[str], sheet: Path) -> dict[str, int]:
    """Where each column that we know is. The others, such as the script's text, are the user's own."""
    headings = [heading(cell) for cell in header]
    columns = {}
    for name, spellings in HEADINGS.items():
        if spelling := next((spelling for spelling in spellings if spelling in headings), None):
            if headings.count(spelling) > 1:
                raise LipwrightError(f"{sheet} has more than one column named '{spelling}'.")
            columns[name] = headings.index(spelling)
    absent = [spellings[0] for name, spellings in HEADINGS.items() if name not in columns]
    for index, cell in enumerate(header):
        if index not in columns.values() and (meant := difflib.get_close_matches(heading(cell), absent, 1, 0.8)):
            raise LipwrightError(
                f"In {sheet}, the column '{cell}' looks like a slip for '{meant[0]}': correct it, or rename it."
            )
    return columns


def _line(
    row: Row,
    width: int,
    columns: dict[str, int],
    sheet: Path,
    output: Path,
    options: Options,
    projects: Callable[[Path], Project],
) -> Line:
    def locate(text: str) -> Path:
        return sheet.parent / _portable(text)

    label = f"row {row.number}"
    cells = {name: row.cells[index] for name, index in columns.items() if index < len(row.cells) and row.cells[index]}
    source = None
    try:
        if any(re.search(r"[\x00-\x1f]", cell) for cell in cells.values()):
            raise LipwrightError("A cell holds a line break or another control character.")
        if len(row.cells) > width:
            raise LipwrightError("There are more cells than headings: put quotation marks around text with commas.")
        if "audio" not in cells:
            raise LipwrightError("The audio cell is empty.")
        source = locate(cells.pop("audio"))
        name = cells.pop("output", None)
        options = options.updated(cells, locate)
        name, form = _named(name, options.export.format, "format" in cells) if name else _unnamed(source, options)
        job = Job(source, output / name, replace(options, export=replace(options.export, format=form)), label)
        return line_job(job, projects(source)) if is_project(source) else job
    except LipwrightError as error:
        return Outcome(label, "failed", source, error=str(error))


def _portable(text: str) -> PurePosixPath:
    """Sheets made on Windows are run on farms that are not, some of them in an ASCII locale."""
    return PurePosixPath(os.fsdecode(text.replace("\\", "/").encode()))


def _unnamed(source: Path, options: Options) -> tuple[str, str]:
    form = FORMATS[options.export.format or DEFAULT_FORMAT]
    return source.stem + form.extension, form.name


def _named(text: str, chosen: str | None, chosen_in_row: bool) -> tuple[str, str]:
    """An output's path within the batch's folder, and its format: the row's, the name's, or else the batch's."""
    name = _portable(text)
    if name.is_absolute() or ":" in text or ".." in name.parts:
        raise LipwrightError(f"The output '{text}' must be a name inside the output folder, such as act1/line.fbx.")
    if not name.name or text.endswith(("/", "\\")) or any(part.startswith(".") for part in name.parts):
        raise LipwrightError(f"The output '{text}' must be the name of a file, and not a hidden one.")
    fitting = [form.name for form in FORMATS.values() if form.extension == name.suffix.lower()]
    if fitting:
        return str(name), chosen if chosen and (chosen_in_row or chosen in fitting) else fitting[0]
    # With no format chosen, "line.gltf" is refused, while the end of "scene.010" is only part of a name.
    form = format_of(Path(name), chosen or (None if name.suffix[1:].isalpha() else DEFAULT_FORMAT))
    return f"{name}{form.extension}", form.name
