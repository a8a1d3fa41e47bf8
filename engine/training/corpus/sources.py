"""The recordings of a data folder, with what is said in each and the split that it belongs to."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...errors import LipwrightError

Split = Literal["train", "validation", "test"]

SUBJECTS = ("s1", "s2", "s3", "s4", "s5", "s30", "s31", "s32")
"""The GRID speakers who become styles. The others are unseen: Test-B."""

LIBRISPEECH_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("908", "6829", "8230", "8455", "8463", "8555"), "test"),
    **dict.fromkeys(("7729", "8224"), "validation"),
}
UNHEARD = "it"
HELD_OUT: dict[int, Split] = {9: "test", 4: "validation"}

# A GRID clip's name spells its sentence, a character for each word.
GRID_WORDS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "bcdefghijklmnopqrstuvxy"} | {"a": "a.", "z": "zed"},
    dict(zip("z123456789", "zero one two three four five six seven eight nine".split(), strict=True)),  # noqa: SIM905
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)
CREMAD_LINES = {
    "DFA": "don't forget a jacket",
    "IEO": "it's eleven o'clock",
    "IOM": "i'm on my way to the meeting",
    "ITH": "i think i have a doctor's appointment",
    "ITS": "i think i've seen this before",
    "IWL": "i would like a new alarm clock",
    "IWW": "i wonder what this is about",
    "MTI": "maybe tomorrow it will be cold",
    "TAI": "the airplane is almost full",
    "TIE": "that is exactly what happened",
    "TSI": "the surface is slick",
    "WSI": "we'll stop in a couple of minutes",
}


@dataclass(frozen=True)
class Source:
    path: Path
    corpus: Literal["grid", "librispeech", "cremad", "voices"]
    speaker: str
    split: Split
    text: str | None = None

    @property
    def name(self) -> str:
        return f"{self.corpus}-{self.speaker}-{self.path.stem}"


def find_sources(data: Path) -> list[Source]:
    if not (data / "grid").is_dir() or not (data / "librispeech").is_dir():
        raise LipwrightError(f"{data} is not a data folder: it needs grid/ and librispeech/ (see docs/training.md).")
    return [
        *grid(data / "grid"),
        *librispeech(data / "librispeech"),
        *cremad(data / "cremad"),
        *voices(data / "voices"),
    ]


def training_film(data: Path) -> list[Source]:
    """GRID's training clips, for what needs no other corpus."""
    if not (clips := [clip for clip in grid(data / "grid") if clip.split == "train"]):
        raise LipwrightError(f"{data} is not a data folder: it needs grid/ (see docs/training.md).")
    return clips


def split_of(number: int) -> Split:
    """For a subject's lines, counted from 0."""
    return HELD_OUT.get(number % 10, "train")


def grid(folder: Path) -> Iterator[Source]:
    for speaker in sorted(folder.glob("s*/")):
        for number, path in enumerate(sorted(speaker.glob("*.mp4"))):
            split = split_of(number) if speaker.name in SUBJECTS else "test"
            text = " ".join(words[letter] for words, letter in zip(GRID_WORDS, path.stem, strict=True))
            yield Source(path, "grid", speaker.name, split, text)


def librispeech(folder: Path) -> Iterator[Source]:
    with (folder / "transcripts.tsv").open(encoding="utf-8", newline="") as file:
        for name, text in csv.reader(file, delimiter="\t"):
            speaker = name.split("-")[0]
            split = LIBRISPEECH_SPLITS.get(speaker, "train")
            yield Source(folder / speaker / f"{name}.opus", "librispeech", speaker, split, text)


def cremad(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("audio/*.opus")):
        actor, line, *_ = path.stem.split("_")
        yield Source(path, "cremad", actor, "test" if actor[-1] in "05" else "train", CREMAD_LINES[line])


def voices(folder: Path) -> Iterator[Source]:
    """These have no split of their own, so every tenth clip is held out, and one language altogether."""
    for number, path in enumerate(sorted(folder.rglob("*.opus"))):
        language = path.parent.name
        yield Source(path, "voices", language, "validation" if number % 10 == 4 or language == UNHEARD else "train")
