"""The text by which a take records the model that made it."""

import hashlib
import os
from pathlib import Path

from .styles import shipped_models

CHECKSUM_DIGITS = 12


def model_id(path: Path) -> str:
    """Return NAME@CHECKSUM for a weights file. It holds no folder, since takes are passed on to other people."""
    name = path.stem if path in shipped_models().values() else os.fsencode(path.name).decode(errors="replace")
    with path.open("rb") as file:
        return f"{name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:CHECKSUM_DIGITS]}"
