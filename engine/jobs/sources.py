"""Telling sheets from takes, which share the extension .csv, and listing the lines of either as a batch."""

from pathlib import Path

from ..formats import is_take
from ..formats.common import spreadsheet
from ..formats.common.foreign import LARGEST_FILE
from .clashes import without_clashes
from .folder import folder_lines
from .job import BatchEntry, Job, check_is_folder_name, extension_of
from .options import Options
from .sheet import HEADINGS, sheet_lines

JSON_KEYS_WITHIN = 100_000
"""Bytes."""


def holds_take(path: Path) -> bool:
    """Tell by its content whether a file is a take, and not a sheet or a mapping with a take's extension."""
    if path.suffix.lower() == ".csv":
        return spreadsheet.has_column(path, ("jawopen", "blendshapesjawopen"), LARGEST_FILE)
    if path.suffix.lower() == ".json":
        with path.open("rb") as file:
            start = file.read(JSON_KEYS_WITHIN)
        return b'"facsNames"' in start or b'"weightMat"' in start
    return is_take(path)


def is_sheet(path: Path) -> bool:
    if path.suffix.lower() == ".csv":
        return spreadsheet.has_column(path, HEADINGS["audio"], LARGEST_FILE) and not holds_take(path)
    return path.suffix.lower() in spreadsheet.EXTENSIONS


def batch_lines(source: Path, output: Path, options: Options) -> list[BatchEntry]:
    """List the lines of a folder or a sheet, or the one line of a take."""
    if source.is_dir():
        return folder_lines(source, output, options)
    if not holds_take(source):
        return sheet_lines(source, output, options)
    check_is_folder_name(output)
    return without_clashes([Job(source, output / (source.stem + extension_of(options)), options, source.name)])
