"""Asking before a dialog writes over files."""

from itertools import filterfalse
from pathlib import Path

from ....engine.formats.common.signature import is_replaceable
from ....engine.formats.table import SIGNED_EXTENSIONS


def replacing_question(files: list[Path]) -> str | None:
    """Word the question, if there are files to ask about. It reads them, so call it on a worker."""
    if not files:
        return None
    others = f" and {len(files) - 1:,} more" if files[1:] else ""
    question = f"Replace {files[0].name}{others} in {files[0].parent}?"
    signed = (file for file in files if file.is_file() and file.suffix.lower() in SIGNED_EXTENSIONS)
    if theirs := next(filterfalse(is_replaceable, signed), None):
        return f"{question} {theirs.name} is not a file that Lipwright wrote, or has been changed since."
    return question
