"""Tables as spreadsheets save them: any usual separator, titles above the header, padding and empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import LipwrightError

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


def read_table(path: Path, keys: Collection[str], largest: int) -> tuple[list[str], Iterator[Row]]:
    """The header, which is the first row with one of the `keys` as a heading, and the filled rows below it."""
    if path.stat().st_size > largest:
        raise LipwrightError(f"{path} is larger than {largest // 10**6} MB, which is the most that is read.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LipwrightError(f"{path} is not text in UTF-8: save it from the spreadsheet as 'CSV UTF-8'.") from None

    tables = []
    for separator in SEPARATORS:
        rows = _rows(text, separator, path)
        try:
            tables.append((next(row for row in islice(rows, HEADER_WITHIN) if _has_key(row, keys)), rows))
        except (StopIteration, LipwrightError):
            continue
    if not tables:
        raise LipwrightError(f"{path} needs a header row with a column named '{next(iter(keys))}'.")
    header, rows = max(tables, key=lambda table: len(table[0].cells))
    return header.cells, (row for row in rows if row.cells != header.cells)


def _has_key(row: Row, keys: Collection[str]) -> bool:
    return any(heading(cell) in keys for cell in row.cells)


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    # Strictly, or a stray quotation mark in one row would swallow the rows after it.
    records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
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
