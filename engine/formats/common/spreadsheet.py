"""Tables as spreadsheets save them: any usual separator, titles above the header, padding and empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...errors import LipwrightError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Rows."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]


def heading(text: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text).casefold()


def read_table(
    path: Path, keys: Sequence[str], known: Collection[str], largest: int
) -> tuple[list[str], Iterator[Row]]:
    """The header and the filled rows below it. The header has one of the `keys`, and the most `known` headings."""
    if path.stat().st_size > largest:
        raise LipwrightError(f"{path} is larger than {largest // 10**6} MB, which is the most that is read.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LipwrightError(f"{path} is not text in UTF-8: save it from the spreadsheet as 'CSV UTF-8'.") from None

    top = text[: csv.field_size_limit()]
    candidates = [
        (len(headings.intersection(known)), row, separator)
        for separator in SEPARATORS
        for row in islice(_rows(top, separator, path, strict=False), HEADER_WITHIN)
        if (headings := set(map(heading, row.cells))).intersection(keys)
    ]
    if not candidates:
        raise LipwrightError(f"{path} needs a header row with a column named '{keys[0]}'.")
    _, header, separator = max(candidates, key=lambda candidate: candidate[0])
    # Strictly, or a stray quotation mark in one row would swallow the rows after it.
    rows = _rows(text, separator, path, strict=True)
    return header.cells, (row for row in rows if row.number > header.number and row.cells != header.cells)


def _rows(text: str, separator: str, path: Path, strict: bool) -> Iterator[Row]:
    records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, record in enumerate(records, 1):
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)
    except csv.Error:
        raise LipwrightError(
            f"In {path}, row {number + 1} has a quotation mark that does not enclose a whole cell."
        ) from None
