"""The entry points for exporting and reading every format."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..audio.mix import Sound
from ..audio.soundtrack import Soundtrack
from ..errors import LipwrightError
from ..face.take import Animation, Take
from ..progress import Progress, silently
from ..system.log import LOG
from .common import sound
from .common.clip import Clip
from .common.signature import check_replaceable, sign
from .common.staging import Staging
from .options import ExportOptions
from .table import FORMATS, READABLE, SIGNED_EXTENSIONS, Format, format_of, is_take

if TYPE_CHECKING:
    import numpy as np

    from ..audio.recording import Recording
    from ..face.puppet import Puppet
    from .common.body import BodyMotion


def export(
    take: Animation,
    path: Path | str,
    puppet: Puppet | None = None,
    options: ExportOptions | None = None,
    recording: Recording | Sound | None = None,
    *,
    progress: Progress = silently,
    inputs: Iterable[Path] = (),
    force: bool = False,
    before_commit: Callable[[Path], None] = lambda draft: None,
    pictures: Callable[[Clip], Generator[np.ndarray, None, None]] | None = None,
) -> list[Path]:
    """Write a take in any of the export formats. Nothing changes on disk unless the whole export succeeds.

    Args:
        take: A `Take`, or the result of `Line.animation`.
        path: The file to write. Its extension chooses the format, unless `options.format` does.
        puppet: The character, from `load_puppet`. None uses the default head.
        options: The frame rate, range, units and so on. See `ExportOptions`.
        recording: The sound for an MP4 and for `options.audio`: from `load_recording`, `Line.soundtrack` or
            `Scene.sound`.
        progress: A function that receives the task's name and the fraction done.
        inputs: Other source files, such as a mapping's or a take's. Like the recording and the character, they are
            never overwritten.
        force: Whether to replace a 3D file or a video that Lipwright did not write, or that has been changed since.
        before_commit: A function that receives the finished export's temporary path, before it is moved into place.
        pictures: Draws an MP4's frames in place of the puppet alone, such as a scene's `Film(...).pictures`.

    Returns:
        The files written: first the export itself, then side files such as materials, textures and sound.

    Raises:
        LipwrightError: The format is unknown, the range has no frames, `options.audio` has no recording, a file may
            not be replaced, or writing fails.
        CancelledError: `progress` raised it.
    """
    path, puppet = Path(path), puppet or _default_puppet()
    if recording is not None and not isinstance(recording, Sound):
        recording = Soundtrack(recording.path, recording.channel)
    sources = [*inputs, puppet.character.source, recording.path if isinstance(recording, Soundtrack) else None]
    staging = Staging(path, filter(None, sources))
    form, clip = _plan(take, puppet, options or ExportOptions(), recording, staging, progress)
    if lacking := clip.keyed_shapes.difference(puppet.character.shape_names):
        LOG.warning(f"{puppet.character.name} has no shape '{min(lacking)}', so its keys are left out.")
    module, clip = form.load(), replace(clip, pictures=pictures)

    def check() -> None:
        staging.check(path)
        if not force:
            check_unforced(path, clip.options)

    try:
        check()
        with staging.opened():
            _check_room(_estimate(form, clip), staging)
            beside = [sound.write(clip)] if clip.options.audio else []
            module.write(clip, draft := staging.folder / path.name)
            if form.signed and not form.sequence:
                sign(draft)
            clip.report(1.0)
            check()  # Someone may have saved there meanwhile.
            before_commit(draft)
            written = staging.commit(stale=would_replace(path, clip.options) if form.sequence else ())
    except OSError as error:
        raise LipwrightError(f"{path} could not be written: {error.strerror or error}.") from error
    return sorted(written, key=lambda file: (file in beside, file != path, file.suffix != form.extension))


@cache
def _default_puppet() -> Puppet:
    from ..characters import load_puppet  # Loads the character readers, which listing the formats does not need.

    return load_puppet()


def estimate_size(take: Animation, puppet: Puppet, options: ExportOptions, path: Path = Path("take.fbx")) -> int | None:
    """Estimate an export's size in bytes. Return None for a format that is always small."""
    return _estimate(*_plan(take, puppet, options, None, Staging(path), silently))


def body_clips(puppet: Puppet, form: Format) -> list[str] | None:
    """List the animations in the character's file that an export in this format can lay the face over.

    Return None if the export is not that file with an animation added.
    """
    return form.load().body_clips(puppet.character) if "body_clip" in form.options else None


def own_body_clips(puppet: Puppet) -> dict[str, Callable[[Fraction], BodyMotion]]:
    """List the animations in the character's file, each with a function that evaluates it at a frame rate."""
    return {
        name: partial(form.load().body_motion, puppet.character, name)
        for form in FORMATS.values()
        for name in body_clips(puppet, form) or ()
    }


def would_replace(path: Path, options: ExportOptions) -> list[Path]:
    """List the existing files that an export would replace, except side files."""
    form = format_of(path, options.format)
    if form.sequence:
        return form.load().earlier_frames(path, options.settled(form))
    return [path] if path.exists() else []


def check_unforced(path: Path, options: ExportOptions) -> None:
    """Refuse an export that would replace a 3D file or a video which may be someone's work."""
    if format_of(path, options.format).signed or path.suffix.lower() in SIGNED_EXTENSIONS:
        check_replaceable(would_replace(path, options))


def read_take(path: Path | str) -> Take:
    """Read a take from a file.

    Channels that the file lacks are at rest. In JSON and CSV, curves that match no channel are logged as a warning.

    Args:
        path: A `.take`, an Audio2Face `.json` or `.csv`, or a Live Link Face `.csv`.

    Returns:
        The take, at the file's frame rate.

    Raises:
        LipwrightError: The file is missing, damaged, too long, of another format, or from a newer version.
    """
    path = Path(path)
    if not is_take(path):
        raise LipwrightError(f"{path} is not a take: takes are read from {', '.join(READABLE)} files.")
    try:
        return READABLE[path.suffix.lower()].load().read(path)
    except OSError as error:
        raise LipwrightError(f"{path} could not be read: {error.strerror or error}.") from error


def _plan(
    take: Animation,
    puppet: Puppet,
    options: ExportOptions,
    recording: Sound | None,
    staging: Staging,
    progress: Progress,
) -> tuple[Format, Clip]:
    form = format_of(staging.destination, options.format)
    asked, options = options, options.settled(form)
    rate = options.fps if options.fps and "fps" in form.options else take.rate
    frames = options.frames(take.duration, rate)
    return form, Clip(take, puppet, recording, options, asked, rate, frames, staging, progress)


def _estimate(form: Format, clip: Clip) -> int | None:
    estimate = getattr(form.load(), "estimate", None)
    return estimate(clip) if estimate else None


def _check_room(size: int | None, staging: Staging) -> None:
    free = shutil.disk_usage(staging.folder).free
    if size and size > free:
        raise LipwrightError(
            f"{staging.destination} needs about {size / 1e6:,.0f} MB, and its disk has {free / 1e6:,.0f} MB free."
        )
