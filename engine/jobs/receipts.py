"""Knowing which lines are finished, by what they were made from.

Each output has a receipt to itself, so shards that share a folder share no file. A receipt is written in place: one
that a kill cuts short cannot be read, and its line is done again.
"""

import hashlib
import json
import os
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from ..face.puppet import Puppet
from ..formats.common.kept import kept_with_first_argument
from ..models.styles import model_file
from .digest import digest
from .job import Job

RECORDS = ".lipwright"
"""The subfolder of a batch's output that holds its receipts and reports."""


class Receipt(msgspec.Struct, frozen=True):
    """A later Lipwright finds the digests different, but still needs the size."""

    version: int = 1
    inputs: str = ""
    model: str = ""
    files: tuple[str, ...] = ()
    size: int | None = None
    """Of the output as it was written. Unlike a date it survives copying, and it costs nothing to check."""


class Receipts:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._version = version("lipwright")
        self._digest_of_model = cache(lambda model, encoder: digest([model_file(model), encoder]))

    def inputs_of(self, job: Job, puppet: Puppet) -> str:
        """All but the model. It follows contents, not paths or dates, which differ between a farm's machines."""
        # A project's line goes by its own part of the project, so that an edit to one line exports that one again.
        source = [job.line.animation(), job.line.soundtrack] if job.line else job.source
        choices = replace(job.options, character=None, mapping=None, model="", encoder=None, device="")
        return digest([self._version, source, choices, _digest_of_puppet(puppet)])

    def finished(self, job: Job, inputs: str) -> tuple[Path, ...]:
        """The job's files, if they were made from the same inputs by the same model, and are all still there."""
        receipt = self._read(job)
        files = tuple(self._output / name for name in receipt.files)
        is_current = (receipt.inputs, receipt.model) == (inputs, self._model(job))
        return files if is_current and all(map(_size, files)) else ()

    def reason_to_keep(self, job: Job) -> str | None:
        """Why the file that is now at a job's output may be someone's work, as the rest of a sentence."""
        if not (size := _size(job.output)):
            return None
        if self._read(job).size not in (None, size):
            return "is out of date, but has been edited since a batch wrote it"
        # Among the recordings, a file of the same name may well be a transcript or a rig.
        if not self._path(job).exists() and job.output.parent.resolve() == job.source.parent.resolve():
            return "is in the way, and no batch wrote it"
        return None

    def issue(self, job: Job, inputs: str, files: tuple[Path, ...]) -> None:
        names = tuple(self._name(file) for file in files)
        self._write(job, Receipt(inputs=inputs, model=self._model(job), files=names, size=_size(job.output)))

    def withdraw(self, job: Job) -> None:
        """What is left says only that the output is a batch's."""
        self._write(job, Receipt())

    def _read(self, job: Job) -> Receipt:
        try:
            return msgspec.convert(json.loads(self._path(job).read_bytes()), Receipt)
        except (OSError, ValueError, RecursionError, msgspec.ValidationError):
            return Receipt()

    def _write(self, job: Job, receipt: Receipt) -> None:
        path = self._path(job)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # On a farm, it may be another user's.
        path.write_text(json.dumps(msgspec.structs.asdict(receipt)))

    def _model(self, job: Job) -> str:
        return self._digest_of_model(job.options.model, job.options.encoder) if job.needs_model else ""

    def _name(self, file: Path) -> str:
        return file.relative_to(self._output).as_posix()

    def _path(self, job: Job) -> Path:
        name = os.fsencode(self._name(job.output).casefold())
        return self._output / RECORDS / "receipts" / hashlib.sha256(name).hexdigest()[:32]


@kept_with_first_argument
def _digest_of_puppet(puppet: Puppet) -> str:
    return digest([puppet.character, puppet.mapping])


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except (OSError, ValueError):
        return None
