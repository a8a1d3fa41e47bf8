"""Knowing which lines are finished, by what they were made from.

Each output has a receipt to itself, so shards that share a folder share no file, and a kill loses one line at most.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..face.puppet import Puppet
from ..files import replacing
from ..models.styles import OFFLINE_MODEL, model_file
from .job import Job
from .studio import KEPT_CHARACTERS

RECORDS = ".lipwright"
"""The subfolder of a batch's output that holds its receipts and reports."""


class Receipts:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._version = version("lipwright")
        self._stand_in = model_file(OFFLINE_MODEL)
        self._digest_of_file = cache(digest)
        self._digest_of_puppet = lru_cache(KEPT_CHARACTERS)(lambda puppet: digest([puppet.character, puppet.mapping]))

    def fingerprint(self, job: Job, puppet: Puppet) -> str:
        """It follows contents, not paths or dates, which differ between checkouts and between a farm's machines."""
        options = job.options
        made_from: list[object]
        if job.line:  # Its own part of the project, so that an edit to one line exports that one again.
            made_from = [job.line.animation(), job.line.soundtrack]
        else:
            made_from = [job.source, *map(self._digest_of_file, (model_file(options.model), options.encoder))]
        choices = replace(options, character=None, mapping=None, model="", encoder=None, device="")
        return digest([self._version, made_from, choices, self._digest_of_puppet(puppet)])

    def of_stand_in(self, fingerprint: str) -> str:
        """That of the same line, where the compact model performed it for want of a download."""
        return digest([fingerprint, self._digest_of_file(self._stand_in)])

    def finished(self, job: Job, fingerprint: str) -> tuple[Path, ...]:
        """The job's files, if they were made from the same inputs and are all still there."""
        try:
            receipt = json.loads(self._path(job).read_bytes())
            files = tuple(self._output / name for name in receipt["files"])
            return files if receipt["fingerprint"] == fingerprint and all(file.stat().st_size for file in files) else ()
        except (OSError, ValueError, LookupError, TypeError):
            return ()

    def has_one_for(self, job: Job) -> bool:
        return self._path(job).exists()

    def issue(self, job: Job, fingerprint: str, files: tuple[Path, ...]) -> None:
        with replacing(self._path(job)) as draft:
            draft.write_text(json.dumps({"fingerprint": fingerprint, "files": [self._name(file) for file in files]}))

    def _name(self, file: Path) -> str:
        return file.relative_to(self._output).as_posix()

    def _path(self, job: Job) -> Path:
        return self._output / RECORDS / "receipts" / digest(self._name(job.output).casefold())[:32]


def digest(value: object) -> str:
    """A hash of plain data, in which a path stands for what it holds."""
    hashed = hashlib.sha256()
    for piece in _pieces(value):
        hashed.update(piece)
    return hashed.hexdigest()


def _pieces(value: object) -> Iterator[bytes]:
    if is_dataclass(value):
        yield from _pieces([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, dict):
        yield from _pieces(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in (len(value), *value):
            yield from _pieces(item)
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, Path) and value.is_dir():
        yield from _pieces({path.name: path for path in sorted(value.glob("[!.]*")) if path.is_file()})
    elif isinstance(value, Path) and value.is_file():
        with value.open("rb") as file:
            yield hashlib.file_digest(file, "sha256").digest()
    else:
        yield f"{value!a},".encode()
