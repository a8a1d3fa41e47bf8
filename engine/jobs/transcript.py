"""The option "text": a transcript's words, or the file that holds them."""

import os
from collections.abc import Callable
from pathlib import Path

from ..errors import LipwrightError
from ..formats.common.spreadsheet import check_size, text_encoding

TEXT_FILES = (".txt", ".lab", ".srt", ".vtt", ".sbv", ".md", ".fountain")
DOCUMENTS = (".doc", ".docx", ".odt", ".rtf", ".pdf", ".fdx")
LARGEST_FILE = 4_000_000


def parse_text(text: str, locate: Callable[[str], Path]) -> dict[str, str | Path]:
    """Tell a file's name from words. A missing file with no space in its name is a mistake, and not a sentence."""
    suffix = Path(text).suffix.lower()
    is_name = suffix in TEXT_FILES + DOCUMENTS and " " not in text
    path = locate(text) if suffix or "/" in text else None
    if not (path and (is_name or os.path.isfile(path))):  # noqa: PTH113 (`Path` raises for a name that is too long.)
        return {"text": text}
    if suffix in DOCUMENTS:
        raise LipwrightError(f"{path} is not plain text: save its words as a .txt file.")
    return {"text": path}


def read_transcript(text: str | Path) -> str:
    if isinstance(text, str):
        return text
    check_size(text, LARGEST_FILE)
    words = text.read_text(text_encoding(text), "replace")
    if "\0" in words:
        raise LipwrightError(f"{text} is not plain text: save its words as a .txt file.")
    return words
