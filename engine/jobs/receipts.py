"""Knowing which lines are finished, by what they were made from.

Each output has a receipt to itself, so shards that share a folder share no file. A receipt is written in place: one
that a kill cuts short cannot be read, and its line is done again.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from ..errors import LipwrightError
from ..face.puppet import Puppet
from ..formats import would_replace
from ..formats.common.kept import kept_with_first_argument
from ..models.styles import model_file
from .digest import digest
from .job import Job

RECORDS = ".lipwright"
"""The subfolder of a batch's output that holds its receipts and reports."""


class Receipt(msgspec.Struct, frozen=True):
    """A later Lipwright finds the digests different, but still needs the checksums."""

    version: int = 1
    inputs: str = ""
    model: str = ""
    files: tuple[str, ...] = ()
    checksums: tuple[int, ...] = ()
    """The CRC-32 of the export, or of each of its frames. Side files have none, since exports may share them."""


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
        return files if is_current and all(map(_has_content, files)) else ()

    def check_replaceable(self, job: Job) -> None:
        """Refuse to write over what may be someone's work."""
        written = set(self._read(job).checksums)
        # Among the recordings, a file of the same name may well be a transcript or a rig.
        is_foreign = not self._path(job).exists() and job.output.parent.resolve() == job.source.parent.resolve()
        for file in filter(_has_content, would_replace(job.output, job.options.export)):
            if is_foreign:
                raise LipwrightError(f"{file} is in the way, and no batch wrote it: move it, or force the batch.")
            if written and _checksum(file) not in written:
                raise LipwrightError(f"{file} is out of date, but has been edited: move it, or force the batch.")

    @contextmanager
    def withdrawn(self, job: Job) -> Iterator[None]:
        """While a job's files are replaced, so that a kill cannot leave the old receipt vouching for the new files."""
        earlier = self._read(job)
        self._write(job, Receipt())  # It still says that the output is a batch's.
        try:
            yield
        except Exception:  # An export that fails or is cancelled changes nothing.
            with suppress(OSError):
                self._write(job, earlier)
            raise

    def issue(self, job: Job, inputs: str, files: tuple[Path, ...]) -> None:
        names = tuple(map(self._name, files))
        checksums = tuple(map(_checksum, would_replace(job.output, job.options.export)))
        self._write(job, Receipt(inputs=inputs, model=self._model(job), files=names, checksums=checksums))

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


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum
