"""Reading the lines of a scene from a production's files. There is one module for each kind of source."""

from pathlib import Path

from ....audio import RECORDING_EXTENSIONS
from ....errors import LipwrightError
from ....formats.common import spreadsheet
from ....progress import Progress
from ....system.files import check_exist
from ...options import Options
from .dialogue import Dialogue, SourceLine
from .folder import read_folder
from .recording import SUBTITLE_EXTENSIONS, read_recording, recording_of
from .sheet import names_speakers, read_scene_sheet
from .timeline import read_timeline

__all__ = ["EXTENSIONS", "Dialogue", "SourceLine", "is_scene_source", "read_dialogue"]

EXTENSIONS = frozenset((*spreadsheet.EXTENSIONS, *SUBTITLE_EXTENSIONS, ".otio"))
"""The files that can only be a scene's source. A folder or a recording can be one too."""


def is_scene_source(path: Path) -> bool:
    """Tell whether a file is subtitles, a cut, or a sheet that is meant as a scene and not as a batch."""
    suffix = path.suffix.lower()
    return names_speakers(path) if suffix in spreadsheet.EXTENSIONS else suffix in EXTENSIONS


def read_dialogue(source: Path, options: Options, subtitles: Path | None, progress: Progress) -> Dialogue:
    """List a source's lines. `options` apply wherever the source gives none."""
    suffix = source.suffix.lower()
    check_exist(source, subtitles)
    if source.is_file() and suffix in RECORDING_EXTENSIONS:
        return read_recording(source, subtitles, options, progress)
    if subtitles:
        raise LipwrightError(f"Subtitles divide one long recording, and {source} is not a recording.")
    if source.is_dir():
        return read_folder(source, options)
    if suffix in SUBTITLE_EXTENSIONS:
        return read_recording(recording_of(source), source, options, progress)
    if suffix == ".otio":
        return read_timeline(source, options)
    if suffix in spreadsheet.EXTENSIONS:
        return read_scene_sheet(source, options)
    raise LipwrightError(
        f"A scene comes from a sheet, a folder, a recording, subtitles or an .otio file, not {source}."
    )
