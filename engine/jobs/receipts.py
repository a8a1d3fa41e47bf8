"""Receipts: records of what each export was made from, which tell a batch what to skip and what it may replace.

Each output has its own receipt, so shards that share a folder share no file.
"""

import hashlib
import json
import os
import secrets
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from ..errors import LipwrightError
from ..face.puppet import Puppet
from ..formats import would_replace
from ..formats.common.caching import cached_on_first_argument
from ..formats.common.signature import checksum
from ..models.description import model_file
from ..system.files import has_content
from .digest import digest
from .job import Job

RECORDS = ".lipwright"
"""The subfolder of a batch's output that holds its receipts and reports."""


class Receipt(msgspec.Struct, frozen=True):
    """The record of one export. A later release computes different digests, but still uses the checksums."""

    version: int = 1
    inputs: str = ""
    model: str = ""
    files: tuple[str, ...] = ()
    checksums: tuple[int, ...] = ()
    """The CRC-32 of the export, or of each of its frames. Side files have none, since exports may share them."""
    source_path: str = ""
    """A digest of the path from the output's folder to the source."""
    source_id: str = ""
    """A digest of the source's content, or the id of a project's line."""
    warning: str | None = None
    """The line's warning, which a run that skips the line reports again."""


class Receipts:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._version = version("lipwright")
        self._digest_of_model = cache(lambda model, encoder: digest([model_file(model), encoder]))

    def inputs_of(self, job: Job, puppet: Puppet) -> str:
        """Hash every input except the model. It uses contents, since paths and dates differ between machines."""
        # Only the line's own part of a project is hashed, so that an edit to one line exports only that one again.
        source = [job.line.animation(), job.line.soundtrack] if job.line else job.source
        source = [job.track.inputs] if job.track else source
        choices = replace(job.options, character=None, mapping=None, model="", encoder=None, device="")
        return digest([self._version, source, choices, _digest_of_puppet(puppet)])

    def finished(self, job: Job, inputs: str) -> tuple[Path, ...]:
        """Return the job's files, if they all exist and were made from the same inputs by the same model."""
        receipt = self._read(job)
        files = tuple(self._output / name for name in receipt.files)
        is_current = (receipt.inputs, receipt.model) == (inputs, self._model(job))
        if not (is_current and all(map(has_content, files))):
            return ()
        if receipt.source_path != (source_path := self._source_path(job)):  # It has moved, and may change next.
            with suppress(OSError):
                self._write(job, msgspec.structs.replace(receipt, source_path=source_path))
        return files

    def check_replaceable(self, job: Job) -> None:
        """Refuse to overwrite a file, unless a batch made it from the same source and it was not edited."""
        receipt = self._read(job)
        files, written = (
            list(filter(has_content, would_replace(job.output, job.options.export))),
            set(receipt.checksums),
        )
        if not files:
            return
        if not written:
            problem = f"{files[0]} already exists, and no batch wrote it"
        elif not self._is_same_source(job, receipt):
            problem = f"{files[0]} was made from another source than {job.source}"
        elif edited := next((file for file in files if checksum(file) not in written), None):
            problem = f"{edited} is out of date, but has been edited"
        else:
            return
        raise LipwrightError(f"{problem}: move it, or force the batch.")

    def expect(self, job: Job, draft: Path) -> tuple[int, ...]:
        """Record that a draft is about to be moved into place, and return its checksums.

        If the process is then killed, the line is unfinished, and neither the old nor the new files count as edited.
        """
        earlier = self._read(job)
        kept = earlier.checksums if self._is_same_source(job, earlier) else ()
        new = tuple(map(checksum, would_replace(draft, job.options.export)))
        checksums = tuple(dict.fromkeys((*kept, *new)))
        self._write(job, Receipt(checksums=checksums, source_path=self._source_path(job), source_id=_source_id(job)))
        return new

    def warning(self, job: Job) -> str | None:
        return self._read(job).warning

    def issue(self, job: Job, inputs: str, files: tuple[Path, ...], new: tuple[int, ...], warning: str | None) -> None:
        """Record that the expected draft is in place. `new` is what `expect` returned."""
        receipt, names = self._read(job), tuple(map(self._name, files))
        # The frames outside a range are still an earlier run's.
        checksums = receipt.checksums if job.options.export.has_range else new
        done = msgspec.structs.replace(
            receipt, inputs=inputs, model=self._model(job), files=names, checksums=checksums, warning=warning
        )
        self._write(job, done)

    def _is_same_source(self, job: Job, receipt: Receipt) -> bool:
        """Tell whether the source has changed in place, or moved unchanged. The earliest receipts name none."""
        return receipt.source_path in ("", self._source_path(job)) or receipt.source_id == _source_id(job)

    def _source_path(self, job: Job) -> str:
        source, output = job.source.resolve(), self._output.resolve()
        # There is no relative path between two drives on Windows.
        path = Path(os.path.relpath(source, output)) if source.anchor == output.anchor else source
        return digest(path.as_posix())

    def _read(self, job: Job) -> Receipt:
        try:
            return msgspec.convert(json.loads(self._path(job).read_bytes()), Receipt)
        except (OSError, ValueError, RecursionError, msgspec.ValidationError):
            return Receipt()

    def _write(self, job: Job, receipt: Receipt) -> None:
        path = self._path(job)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Not by `replacing`, which waits for the disk, and refuses another user's file on a farm.
        draft = path.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_text(json.dumps(msgspec.structs.asdict(receipt)))
        draft.replace(path)

    def _model(self, job: Job) -> str:
        return self._digest_of_model(job.options.model, job.options.encoder) if job.needs_model else ""

    def _name(self, file: Path) -> str:
        return file.relative_to(self._output).as_posix()

    def _path(self, job: Job) -> Path:
        name = os.fsencode(self._name(job.output).casefold())
        return self._output / RECORDS / "receipts" / hashlib.sha256(name).hexdigest()[:32]


@cached_on_first_argument
def _digest_of_puppet(puppet: Puppet) -> str:
    return digest([puppet.character, puppet.mapping])


def _source_id(job: Job) -> str:
    return part.id if (part := job.line or job.track) else digest(job.source)
