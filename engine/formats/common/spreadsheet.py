"""Tables as spreadsheets save them: any usual encoding and separator, titles above the header, and empty rows."""

import csv
import difflib
import io
import locale
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ...audio.dictionary import dictionary
from ...errors import LipwrightError
from ...system.log import LOG
from . import workbook

EXTENSIONS = (*workbook.EXTENSIONS, ".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
CODE_PAGES = ("cp1252", "cp1251", "cp932", "gb18030", "big5", "cp949")
"""A few accents cannot tell Latin code pages apart, so the other Latin ones are tried only if the system uses them."""
HEADER_WITHIN = 50
"""The number of filled rows that are searched for the header."""
LARGEST_SHEET = 100_000_000
UNREADABLE = "\N{REPLACEMENT CHARACTER}"
RESAVE = "save it from the spreadsheet as .xlsx or 'CSV UTF-8'"
FORMULA_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
FILE_NAME = re.compile(r".+\.(?:[a-z]\w{2,3}|lipwright)", re.IGNORECASE)
IN_POINTS = {"in", "start", "tcin", "timein"}
"""Beside one of these headings, "out" is the end of a cue."""


class Row(NamedTuple):
    number: int
    """The row number that a spreadsheet shows."""
    cells: list[str]


class Record(NamedTuple):
    number: int
    cells: dict[str, str]
    """The filled cells, by column name."""
    fault: str | None
    """Why the row cannot be trusted, as a sentence."""
    others: list[tuple[str, str]]
    """The heading and the text of each filled cell in the other columns."""


class NoHeaderError(LipwrightError):
    def __init__(self, path: Path, key: str) -> None:
        super().__init__(f"{path} needs a header row with a column named '{key}'.")


def heading(text: str) -> str:
    """Strip a column's name of its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text).casefold()


def read_sheet(path: Path, spellings: Mapping[str, Sequence[str]]) -> Iterator[Record]:
    """Read the rows of a sheet that a person typed, ignoring columns that are not in `spellings`.

    `spellings` lists each column's accepted headings, best first. Its first column is required.
    """
    known = [spelling for column in spellings.values() for spelling in column]
    header, rows = read_table(path, next(iter(spellings.values())), known, LARGEST_SHEET)
    columns = _columns(header, spellings, path)
    unknown = [index for index in range(len(header)) if index not in columns.values()]
    for number, row in rows:
        cells = {name: row[index] for name, index in columns.items() if index < len(row) and row[index]}
        text, fault = "".join(cells.values()), None
        if len(row) > len(header) and not _is_workbook(path):
            fault = "There are more cells than headings: give every column a heading, and quote text with commas."
        elif UNREADABLE in text:
            fault = f"A cell has letters that could not be read: {RESAVE}."
        elif re.search(r"[\x00-\x1f]", text):
            fault = "A cell holds a line break or another control character."
        elif error := next(filter(FORMULA_ERROR.fullmatch, cells.values()), None):
            fault = f"A cell's formula gives the error {error}."
        others = [(header[index], row[index]) for index in unknown if index < len(row) and row[index]]
        yield Record(number, cells, fault, others)


def read_table(
    path: Path, keys: Sequence[str], known: Collection[str], largest: int
) -> tuple[list[str], Iterator[Row]]:
    """Read the header and the filled rows below it. The header has one of the `keys`, and the most `known` headings."""
    check_size(path, largest)
    header, rows = _worksheet(path, keys, known, largest) if _is_workbook(path) else _text_table(path, keys, known)
    return header.cells, (row for row in rows if row.number > header.number and row.cells != header.cells)


def has_column(path: Path, keys: Sequence[str], largest: int) -> bool:
    """Tell whether a table has a header with one of the `keys`."""
    try:
        read_table(path, keys, keys, largest)
    except NoHeaderError:
        return False
    return True


def check_size(path: Path, largest: int) -> None:
    if path.stat().st_size > largest:
        raise LipwrightError(f"{path} is larger than {largest // 10**6} MB, which is the most that is read.")


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in workbook.EXTENSIONS


def _worksheet(path: Path, keys: Sequence[str], known: Collection[str], largest: int) -> tuple[Row, Iterator[Row]]:
    """Find the one worksheet that has a header, and return that and all its rows."""
    tables = {}
    for name, records in workbook.worksheets(path, largest).items():
        rows = _filled(records)
        top = list(islice(rows, HEADER_WITHIN))
        if headers := [row for row in top if _header_score(row, keys, known)]:
            tables[name] = max(headers, key=lambda row: _header_score(row, keys, known)), chain(top, rows)
    if not tables:
        raise NoHeaderError(path, keys[0])
    tables = {name: table for name, table in tables.items() if not _is_title(table[0], keys)} or tables
    if len(tables) > 1:
        raise LipwrightError(f"{path} has lines on the worksheets {', '.join(tables)}: hide all but one.")
    return tables.popitem()[1]


def _text_table(path: Path, keys: Sequence[str], known: Collection[str]) -> tuple[Row, Iterator[Row]]:
    """Find the separator that gives the best header, and return that header and all the rows."""
    encoding = text_encoding(path)
    with path.open(encoding=encoding, errors="replace") as file:
        top = file.read(csv.field_size_limit())
    if "\0" in top:
        raise LipwrightError(f"{path} is not text: {RESAVE}.")
    candidates = [
        (score, row, separator)
        for separator in SEPARATORS
        for row in islice(_rows(io.StringIO(top), separator, path, strict=False), HEADER_WITHIN)
        if (score := _header_score(row, keys, known))
    ]
    if not candidates:
        raise NoHeaderError(path, keys[0])
    _, header, separator = max(candidates, key=lambda candidate: candidate[0])

    def rows() -> Iterator[Row]:
        if encoding not in UNICODE:
            LOG.warning(f"{path} is not Unicode, and is read as {encoding}. If names come out wrong, {RESAVE}.")
        with path.open(encoding=encoding, errors="replace") as file:
            # Strictly, or a stray quotation mark in one row would swallow the rows after it.
            yield from _rows(file, separator, path, strict=True)

    return header, rows()


def text_encoding(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    allowed = [*UNICODE, *CODE_PAGES, *([locale.getencoding()] if sys.platform == "win32" else [])]
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=allowed, compat_names=False)
    return found["encoding"] or "utf-8-sig"  # It names none for text with many control characters.


def _header_score(row: Row, keys: Sequence[str], known: Collection[str]) -> tuple[int, ...]:
    """Rank a row as a header, against titles and data that happen to hold a key. One with no key scores ()."""
    headings = set(map(heading, row.cells))
    if headings.isdisjoint(keys):
        return ()
    best_key = min(keys.index(key) for key in headings.intersection(keys))
    return not _is_title(row, keys), len(headings.intersection(known)), -best_key, len(headings)


def _is_title(row: Row, keys: Sequence[str]) -> bool:
    """Tell whether a row with a key is a title, as "File:,Episode 4" is, or names a file, as no header does."""
    pairs = zip(row.cells, row.cells[1:], strict=False)
    is_label = any(heading(cell) in keys and cell.endswith(":") and not after.endswith(":") for cell, after in pairs)
    return is_label or any(map(FILE_NAME.fullmatch, row.cells))


def _rows(lines: Iterable[str], separator: str, path: Path, strict: bool) -> Iterator[Row]:
    number = 0

    def records() -> Iterator[list[str]]:
        nonlocal number
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            number += 1
            yield record

    try:
        yield from _filled(records())
    except csv.Error:
        raise LipwrightError(
            f"In {path}, row {number + 1} has a quotation mark that does not enclose a whole cell."
        ) from None


def _filled(records: Iterable[list[str]]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        cells = [cell.strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _columns(header: list[str], spellings: Mapping[str, Sequence[str]], path: Path) -> dict[str, int]:
    headings = [heading(cell) for cell in header]
    if "out" in headings and IN_POINTS.intersection(headings):
        LOG.warning(f"The in and out times in {path} are ignored: a column 'range' exports part of a recording.")
        headings = ["" if name == "out" else name for name in headings]
    columns = {}
    for name, choices in spellings.items():
        if spelling := next((choice for choice in choices if choice in headings), None):
            if headings.count(spelling) > 1:
                raise LipwrightError(f"{path} has more than one column named '{spelling}'.")
            columns[name] = headings.index(spelling)
    absent = [choices[0] for name, choices in spellings.items() if name not in columns]
    for index, cell in enumerate(header):
        if index not in columns.values() and (meant := _misspelt(cell, absent)):
            raise LipwrightError(
                f"In {path}, the column '{cell}' looks like a misspelling of '{meant}': correct it, or rename it."
            )
    return columns


def _misspelt(cell: str, names: Sequence[str]) -> str | None:
    """Return the name that a heading misspells, if any. Real words, such as "Speed", are the user's own columns."""
    typed, words = heading(cell), re.findall(r"[^\W_]+", cell.lower())
    # A misspelling is about as long as the intended name.
    alike = [name for name in names if abs(len(name) - len(typed)) <= 1]
    if not (meant := difflib.get_close_matches(typed, alike, 1, 0.8)):
        return None
    differs_in_number = typed.rstrip("s") == meant[0].rstrip("s")
    return meant[0] if differs_in_number or not all(word in dictionary() for word in words) else None
