"""A folder with a recording for each line."""

import re
from pathlib import Path

from ...folder import recordings_in
from ...options import Options
from .dialogue import Dialogue, SourceLine


def read_folder(folder: Path, options: Options) -> Dialogue:
    """List the recordings in the order of the numbers in their names. A subfolder or a name gives the speaker."""
    paths = sorted(recordings_in(folder, avoided=set()), key=_order)
    subfolders = [path.parent.name if path.parent != folder else "" for path in paths]
    speakers = subfolders if len(set(subfolders)) > 1 else _named_speakers(paths)
    return Dialogue([SourceLine(path.stem, path, options, who) for path, who in zip(paths, speakers, strict=True)])


def _order(path: Path) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"[0-9]+", path.stem)], path.stem.casefold()


def _named_speakers(paths: list[Path]) -> list[str]:
    """Find the first word that differs between names, if it repeats as speakers' names do: "sc2_010_ann_hello"."""
    for words in zip(*(re.findall(r"[^\W\d_]+", path.stem) for path in paths), strict=False):
        if (count := len({word.casefold() for word in words})) > 1:
            is_exchange = len(paths) == 2 and all(_order(path)[0] for path in paths)
            return list(words) if count < len(paths) or is_exchange else [""] * len(paths)
    return [""] * len(paths)
