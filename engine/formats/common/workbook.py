"""Excel and OpenDocument workbooks, as the text that a CSV of them would hold."""

import zipfile
from collections.abc import Iterator
from datetime import time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import LipwrightError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods")


def worksheets(path: Path, largest: int) -> dict[str, Iterator[list[str]]]:
    """Read the rows of each visible worksheet. A workbook may unpack to `largest` bytes."""
    from python_calamine import CalamineError, PasswordError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    try:
        with path.open("rb") as file:
            if zipfile.is_zipfile(file) and sum(part.file_size for part in zipfile.ZipFile(file).filelist) > largest:
                raise LipwrightError(f"{path} unpacks to over {largest // 10**6} MB, which is the most that is read.")
            file.seek(0)
            book = load_workbook(file)
        return {
            sheet.name: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        }
    except PasswordError:
        raise LipwrightError(f"{path} is protected by a password: save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LipwrightError(f"{path} could not be read as a workbook ({error}).") from None


def _rows(sheet: "CalamineSheet") -> Iterator[list[str]]:
    from python_calamine import CellError

    for row in sheet.iter_rows(preserve_errors=True):
        yield [cell.value if isinstance(cell, CellError) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    """Format a cell as it was typed. Spreadsheets read a range such as 1:04 as hours and minutes."""
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond)
    if isinstance(cell, timedelta) and not cell % timedelta(minutes=1):
        return "{}:{:02}".format(*divmod(cell // timedelta(minutes=1), 60))
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
