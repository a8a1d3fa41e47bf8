"""The lines of a folder tree: each recording becomes a file of the same name, in the same subfolder."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..audio import RECORDING_EXTENSIONS
from ..errors import LipwrightError
from ..formats.common.signature import is_ours
from .clashes import without_clashes
from .job import BatchEntry, Job, check_is_folder_name, extension_of
from .options import Options


def folder_lines(folder: Path, output: Path, options: Options) -> list[BatchEntry]:
    check_is_folder_name(output)
    extension = extension_of(options)
    # A run's outputs must not become inputs of the next run, or of a shard that starts later.
    in_place = output.resolve() == folder.resolve()
    if in_place and extension in RECORDING_EXTENSIONS:
        raise LipwrightError(f"Videos written into {folder} would be read as recordings: choose another folder.")
    found = recordings_in(folder, avoided={output.resolve()})
    names = [path.relative_to(folder) for path in found if not (in_place and is_ours(path))]
    if not names:
        raise LipwrightError(f"{folder} holds no sound or video files.")

    # Recordings that differ only in their extensions keep them: take.wav.fbx and take.mov.fbx.
    uses = Counter(_stem(name).casefold() for name in names)
    stems = {name: _stem(name) if uses[_stem(name).casefold()] == 1 else str(name) for name in names}
    return without_clashes(
        [Job(folder / name, output / (stem + extension), options, name.as_posix()) for name, stem in stems.items()]
    )


def _stem(name: Path) -> str:
    return str(name.with_suffix(""))


def recordings_in(folder: Path, avoided: set[Path]) -> Iterator[Path]:
    """Yield a tree's recordings in the same order on every system, since shards on several machines divide them."""
    avoided = avoided | {folder.resolve()}  # Links are followed, but not in a loop.
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if path.resolve() not in avoided:
                yield from recordings_in(path, avoided)
        elif path.suffix.lower() in RECORDING_EXTENSIONS:
            yield path
