"""Who speaks in each file of a folder, with what emotion, and whether it is held out."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...capture.pairing import performance_name
from ...direction import EMOTIONS
from ...direction.emotions import SYNONYMS
from ...errors import LipwrightError
from ...formats.common.spreadsheet import heading, read_sheet
from ..corpus.sources import Split, split_of

SHEET = "labels.csv"
COLUMNS = {
    "file": ("file", "filename", "path"),
    "subject": ("subject", "speaker", "actor"),
    "emotion": ("emotion",),
    "strength": ("strength", "intensity"),
    "split": ("split",),
}

MEANINGS = {heading(name): name for name in ("neutral", *EMOTIONS)} | SYNONYMS
SPLITS: dict[str, Split] = {"train": "train", "validation": "validation", "val": "validation", "test": "test"}


@dataclass(frozen=True)
class Label:
    subject: str
    emotion: str = "neutral"
    strength: float = 1
    split: Split | None = None
    """None leaves it to `Selection.split`."""

    @property
    def mix(self) -> dict[str, float]:
        return {} if self.emotion == "neutral" else {self.emotion: self.strength}


@dataclass(frozen=True)
class Selection:
    """The part of a folder that is used. Training and evaluation must be given the same."""

    clips: int | None = None
    """The most files of each subject, in order of name."""
    unseen: tuple[str, ...] = ()
    """Subjects who are kept for testing alone."""

    def __post_init__(self) -> None:
        if self.clips is not None and self.clips < 1:
            raise LipwrightError(f"Use 1 file of each subject or more, not {self.clips}.")

    def by_subject(self, labels: Mapping[Path, Label]) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for path in sorted(labels):
            files.setdefault(labels[path].subject, []).append(path)
        if strangers := set(map(style_name, self.unseen)) - files.keys():
            raise LipwrightError(f"There is no subject '{min(strangers)}': choose from {', '.join(files)}.")
        return {subject: paths[: self.clips] for subject, paths in files.items()}

    def is_unseen(self, label: Label) -> bool:
        return label.subject in map(style_name, self.unseen)

    def split(self, label: Label, number: int, published: Split | None = None) -> Split:
        """Choose the split of a subject's line, counted from 0 by `number`."""
        return "test" if self.is_unseen(label) else label.split or published or split_of(number)


def labelled(folder: Path, subjects: Mapping[Path, str]) -> dict[Path, Label]:
    """Label each file from the words in its path, unless the folder's sheet says otherwise."""
    labels = {}
    for path, subject in subjects.items():
        # A subject may be called Joy.
        name = path.relative_to(folder).with_suffix("").as_posix().replace(subject, "", 1)
        labels[path] = Label(style_name(subject), emotion_in(name) or "neutral")
    if (folder / SHEET).is_file():
        apply_sheet(folder / SHEET, labels)
    return labels


def style_name(subject: str) -> str:
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", subject).lower()).strip("_") or "own"


def emotion_in(name: str) -> str | None:
    """Return the last emotion that a name mentions."""
    words = re.findall(r"out.?of.?breath|[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return next((MEANINGS[word] for word in map(heading, reversed(words)) if word in MEANINGS), None)


def apply_sheet(sheet: Path, labels: dict[Path, Label]) -> None:
    named: dict[str, set[Path]] = {}
    for path in labels:
        for name in names_of(path.relative_to(sheet.parent)):
            named.setdefault(plain_path(name), set()).add(path)
    for number, row, fault, _ in read_sheet(sheet, COLUMNS):
        if fault:
            raise LipwrightError(f"In {sheet}, row {number}: {fault}")
        name = plain_path(row.get("file", ""))
        try:
            if not (paths := named.get(name) or named.get(re.sub(r"\.\w+$", "", name))):
                raise ValueError(f"'{row.get('file', '')}' is not a performance in {sheet.parent}")
            for path in paths:
                labels[path] = relabelled(labels[path], row)
        except ValueError as problem:
            raise LipwrightError(f"In {sheet}, row {number}: {problem}.") from None


def names_of(path: Path) -> Iterable[str]:
    """List what a sheet may call a capture: any of its files, with or without folders, or a folder that holds it."""
    stems = {path.with_suffix(""), path.with_name(performance_name(path))}
    return [*map(str, stems), *(stem.name for stem in stems), *map(str, path.parents[:-1])]


def plain_path(text: str) -> str:
    """Normalise a path's case, slashes and Unicode form."""
    return posixpath.normpath(unicodedata.normalize("NFC", text).replace("\\", "/")).casefold()


def strength_in(cell: str) -> float:
    with suppress(ValueError):
        if 0 <= (strength := float(cell.replace(",", "."))) <= 1:
            return strength
    raise ValueError(f"a strength goes from 0 to 1, and '{cell}' does not")


def relabelled(label: Label, row: Mapping[str, str]) -> Label:
    if "subject" in row:
        label = replace(label, subject=style_name(row["subject"]))
    if "emotion" in row:
        if heading(row["emotion"]) not in MEANINGS:
            raise ValueError(f"'{row['emotion']}' is not neutral or one of the emotions {', '.join(EMOTIONS)}")
        label = replace(label, emotion=MEANINGS[heading(row["emotion"])])
    if "strength" in row:
        label = replace(label, strength=strength_in(row["strength"]))
    if "split" in row:
        if heading(row["split"]) not in SPLITS:
            raise ValueError(f"the split is train, validation or test, not '{row['split']}'")
        label = replace(label, split=SPLITS[heading(row["split"])])
    return label
