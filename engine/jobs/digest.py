"""Hashing plain data. A path is hashed by its content."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np


def digest(value: object) -> str:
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
