"""Tables as spreadsheets save them: any usual separator, titles above the header, padding and empty rows."""

import csv
import difflib
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from ...errors import LipwrightError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Rows."""
LARGEST_SHEET = 100_000_000
UNREADABLE = "\N{REPLACEMENT CHARACTER}"
RESAVE = "save it from the spreadsheet as 'CSV UTF-8'"


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]


class Record(NamedTuple):
    number: int
    cells: dict[str, str]
    """Those that are filled, by their columns' names."""
    fault: str | None
    """Why the row cannot be trusted, as a sentence."""


def heading(text: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text).casefold()


def read_sheet(path: Path, spellings: Mapping[str, Sequence[str]]) -> Iterator[Record]:
    """The rows of a sheet that a person typed. Columns that are not in `spellings` are their own, and are ignored.

    `spellings` has the headings that each column may go by, best first. The first column must be there.
    """
    known = [spelling for column in spellings.values() for spelling in column]
    header, rows = read_table(path, next(iter(spellings.values())), known, LARGEST_SHEET)
    columns = _columns(header, spellings, path)
    for number, row in rows:
        cells = {name: row[index] for name, index in columns.items() if index < len(row) and row[index]}
        text, fault = "".join(cells.values()), None
        if len(row) > len(header):
            fault = "There are more cells than headings: head every column, and quote any text that has commas."
        elif UNREADABLE in text:
            fault = f"The sheet is not text in UTF-8: {RESAVE}."
        elif re.search(r"[\x00-\x1f]", text):
            fault = "A cell holds a line break or another control character."
        yield Record(number, cells, fault)


def read_table(
    path: Path, keys: Sequence[str], known: Collection[str], largest: int
) -> tuple[list[str], Iterator[Row]]:
    """The header and the filled rows below it. The header has one of the `keys`, and the most `known` headings."""
    check_size(path, largest)
    with _opened(path) as file:
        top = file.read(csv.field_size_limit())
    if "\0" in top:  # A workbook, or Excel's "Unicode Text".
        raise LipwrightError(f"{path} is not text in UTF-8: {RESAVE}.")
    candidates = [
        (len(headings.intersection(known)), row, separator)
        for separator in SEPARATORS
        for row in islice(_rows(io.StringIO(top), separator, path, strict=False), HEADER_WITHIN)
        if (headings := set(map(heading, row.cells))).intersection(keys)
    ]
    if not candidates:
        raise LipwrightError(f"{path} needs a header row with a column named '{keys[0]}'.")
    _, header, separator = max(candidates, key=lambda candidate: candidate[0])

    def below_header() -> Iterator[Row]:
        with _opened(path) as file:
            # Strictly, or a stray quotation mark in one row would swallow the rows after it.
            rows = _rows(file, separator, path, strict=True)
            yield from (row for row in rows if row.number > header.number and row.cells != header.cells)

    return header.cells, below_header()


def check_size(path: Path, largest: int) -> None:
    if path.stat().st_size > largest:
        raise LipwrightError(f"{path} is larger than {largest // 10**6} MB, which is the most that is read.")


def _opened(path: Path) -> TextIO:
    """Excel's plain "CSV" is not UTF-8, which does no harm where its curly quotes are in a column that is ignored."""
    return path.open(encoding="utf-8-sig", errors="replace")


def _rows(lines: Iterable[str], separator: str, path: Path, strict: bool) -> Iterator[Row]:
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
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


def _columns(header: list[str], spellings: Mapping[str, Sequence[str]], path: Path) -> dict[str, int]:
    headings = [heading(cell) for cell in header]
    columns = {}
    for name, choices in spellings.items():
        if spelling := next((choice for choice in choices if choice in headings), None):
            if headings.count(spelling) > 1:
                raise LipwrightError(f"{path} has more than one column named '{spelling}'.")
            columns[name] = headings.index(spelling)
    absent = [choices[0] for name, choices in spellings.items() if name not in columns]
    for index, typed in enumerate(headings):
        # A slip is about as long as what was meant: "Character name" is a column of the user's own.
        alike = [name for name in absent if abs(len(name) - len(typed)) <= 1]
        if index not in columns.values() and (meant := difflib.get_close_matches(typed, alike, 1, 0.8)):
            raise LipwrightError(
                f"In {path}, the column '{header[index]}' looks like a slip for '{meant[0]}': correct it, or rename it."
            )
    return columns
