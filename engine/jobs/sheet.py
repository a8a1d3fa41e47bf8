"""The lines of a sheet: a row each, with its audio, its output's name and any options of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from ..errors import LipwrightError, explain
from ..formats import FORMATS, format_of
from ..formats.common.spreadsheet import Record, heading, read_sheet
from ..project import Project
from ..project.file import is_project
from ..system.paths import FileFinder, portable
from .clashes import without_clashes
from .control_columns import control_columns
from .job import DEFAULT_FORMAT, BatchEntry, Job, Outcome, check_is_folder_name, extension_of
from .options import SETTINGS, Options
from .projects import line_job, opened

HEADINGS = {
    "audio": ("audio", "audiofile", "audiopath", "recording", "source", "input", "file", "filename"),
    "output": ("output", "outputname", "outputfile", "outputpath", "out", "name"),
    **{name: (heading(name),) for name in SETTINGS if name not in ("set", "text")},
    "fps": ("fps", "framerate"),
    "emotion": ("emotion", "emotions"),
    "line": ("projectline",),  # Scripts have a column "line" for the text.
}
"""The accepted headings of each column, in order of preference. For "set", see `control_columns`."""
TEXT_HEADINGS = ("text", "transcript", "dialogue", "dialog")
"""These are read from a row's other cells, since a script's text may hold line breaks."""


def sheet_lines(sheet: Path, output: Path, options: Options) -> list[BatchEntry]:
    """List a sheet's lines. `options` apply where a cell is empty."""
    check_is_folder_name(output)
    locate, projects = FileFinder(sheet.parent).find, cache(opened)
    rows = list(read_sheet(sheet, HEADINGS))
    columns = control_columns(rows, sheet)
    lines = [_line(with_set_cell(row, columns), locate, output, options, projects) for row in rows]
    if not lines:
        raise LipwrightError(f"{sheet} has no rows below its header.")
    return without_clashes(lines, inputs=[sheet])


def with_set_cell(row: Record, columns: dict[str, str]) -> Record:
    """Join a row's cells of controls into one value of the option "set"."""
    text = "+".join(columns[title] + cell for title, cell in row.others if title in columns)
    return row._replace(cells=row.cells | {"set": text}) if text else row


def other_cell(row: Record, *headings: str) -> str:
    """Return a row's first filled cell under any of these headings, which are not among `HEADINGS`."""
    cells = {heading(title): cell for title, cell in row.others}
    return next(filter(None, map(cells.get, headings)), "")


def _line(
    row: Record, locate: Callable[[str], Path], output: Path, options: Options, projects: Callable[[Path], Project]
) -> BatchEntry:
    label, cells, source = f"row {row.number}", dict(row.cells), None
    if row.fault or "audio" not in cells:
        return Outcome(label, "failed", error=row.fault or "The audio cell is empty.")
    try:
        source, name = locate(cells.pop("audio")), cells.pop("output", None)
        # A script's text is no reason to refuse a project, whose takes are finished.
        if (text := other_cell(row, *TEXT_HEADINGS)) and not is_project(source):
            cells["text"] = text
        options = options.updated(cells, locate)
        form = options.export.format
        name, form = _named(name, form, "format" in cells) if name else (source.stem + extension_of(options), form)
        export = replace(options.export, format=form or DEFAULT_FORMAT)
        job = Job(source, output / name, replace(options, export=export), label)
        return line_job(job, projects(source)) if is_project(source) else job
    except (LipwrightError, OSError) as error:
        return Outcome(label, "failed", source, error=explain(error))


def _named(text: str, chosen: str | None, chosen_in_row: bool) -> tuple[str, str]:
    """Return an output's path in the batch's folder, and its format: the row's, the name's, or else the batch's."""
    name = PurePosixPath(portable(text))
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
