"""Preventing the lines of a batch from overwriting each other's files."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ..formats.common.signature import is_ours
from .job import BatchEntry, Job


def without_clashes(lines: Sequence[BatchEntry], inputs: Sequence[Path] = ()) -> list[BatchEntry]:
    """Mark as failed each line that would overwrite an input, or an earlier line's output."""
    jobs = [line for line in lines if isinstance(line, Job)]
    named = {*inputs, *(path for job in jobs for path in job.options.files), *(line.source for line in lines)}
    read = {_identity(path) for path in named if path}
    outputs: dict[str, Job] = {}
    sounds: dict[str, Job] = {}

    def clash(job: Job) -> str | None:
        output, sound = _identity(job.output), _identity(job.output.with_suffix(".wav"))
        if output in read:
            return f"{job.output} is one of this batch's inputs."
        if (earlier := outputs.setdefault(output, job)) is not job:
            return f"{job.output} would write over the output of {earlier.label}."
        if not job.options.export.audio:
            return None
        # An input WAV is at risk only if an earlier export wrote it: an export replaces no other WAV, and never its
        # own source or its project's files.
        if (
            sound in read
            and sound != _identity(job.source)
            and not (job.line or job.track)
            and is_ours(job.output.with_suffix(".wav"))
        ):
            return f"The audio beside {job.output} would write over one of this batch's inputs."
        if _sound(earlier := sounds.setdefault(sound, job)) != _sound(job):
            return f"The audio beside {job.output} would write over that of {earlier.label}."
        return None

    return [
        line.outcome("failed", error=error) if isinstance(line, Job) and (error := clash(line)) else line
        for line in lines
    ]


def _identity(path: Path) -> str:
    """Return a key that is equal for names of one file on any system, since exports are copied between systems."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def _sound(job: Job) -> tuple[object, ...]:
    return (
        job.source,
        job.line and job.line.soundtrack,
        job.options.channel,
        job.options.export.start,
        job.options.export.end,
    )
