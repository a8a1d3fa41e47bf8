"""Telling a sheet's columns of controls from a script's own, such as "Set", "Effort" or "Confidence"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..direction.controls import find_control, similar_control
from ..errors import LipwrightError
from ..formats.common.spreadsheet import Record, heading
from ..system.log import LOG

SET_PREFIX = re.compile(r"^\W*set[\W_]+", re.IGNORECASE)


def control_columns(rows: Sequence[Record], sheet: Path) -> dict[str, str]:
    """Map each heading that sets controls to the text that makes its cells values of `--set`, such as "effort="."""
    cells = defaultdict(list)
    for row in rows:
        for title, cell in row.others:
            cells[title].append(cell)
    return {title: start for title in cells if (start := _start(title, cells[title], sheet)) is not None}


def _names_control(cell: str) -> bool:
    """Tell whether a cell is like "effort: 0.5", and not like "Kitchen: 2"."""
    return bool((match := re.match(r"([\w.]+)[\s:]+\W?\d", cell)) and find_control(match[1]))


def _start(title: str, cells: list[str], sheet: Path) -> str | None:
    if heading(title) == "set":
        return "" if any("=" in cell or _names_control(cell) for cell in cells) else None
    typed = SET_PREFIX.sub("", title)
    name, has_prefix = find_control(typed), typed != title
    if name and has_prefix:
        return f"{name}="
    if not any(re.match(r"\W*\d", cell) for cell in cells):  # Words, such as "yes" under "eye_contact".
        return None
    if name and re.search("[_.]", title):
        return f"{name}="
    if meant := similar_control(typed):
        if has_prefix:
            raise LipwrightError(f"In {sheet}, the column '{title}' names no control: did you mean 'set {meant}'?")
        LOG.warning(f"In {sheet}, the column '{title}' is ignored. To set the control, name the column 'set {meant}'.")
    return None
