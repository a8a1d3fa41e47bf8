"""The recordings of a data folder, with what is said in each and the split that it belongs to."""

import csv
from collections.abc import Iterator, Sequence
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
LANGUAGE_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("it", "pl", "tr", "vi", "zh-HK"), "test"),
    **dict.fromkeys(("nl", "fa"), "validation"),
}
EMODB_SPLITS: dict[str, Split] = {"03": "test", "16": "test", "08": "validation"}
HELD_OUT_LANGUAGE = "it"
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
EMODB_EMOTIONS = dict(zip("WFAENLT", ("anger", "joy", "fear", "disgust", "neutral", "boredom", "sadness"), strict=True))
CREMAD_EMOTIONS = {"ANG": "anger", "HAP": "joy", "FEA": "fear", "DIS": "disgust", "NEU": "neutral", "SAD": "sadness"}


@dataclass(frozen=True)
class Source:
    path: Path
    corpus: Literal["grid", "librispeech", "cremad", "voices", "languages", "emodb", "speechocean762"]
    speaker: str
    split: Split
    text: str | None = None
    language: str = "en"
    emotion: str | None = None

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
        *languages(data / "languages"),
        *emodb(data / "emodb"),
        *speechocean(data / "speechocean762"),
    ]


def training_film(data: Path) -> list[Source]:
    """List GRID's training clips, for training that needs no other corpus."""
    if not (clips := [clip for clip in grid(data / "grid") if clip.split == "train"]):
        raise LipwrightError(f"{data} is not a data folder: it needs grid/ (see docs/training.md).")
    return clips


def split_of(number: int) -> Split:
    """Return the split of a subject's line, counted from 0."""
    return HELD_OUT.get(number % 10, "train")


def grid(folder: Path) -> Iterator[Source]:
    for speaker in sorted(folder.glob("s*/")):
        for number, path in enumerate(sorted(speaker.glob("*.mp4"))):
            split = split_of(number) if speaker.name in SUBJECTS else "test"
            text = " ".join(words[letter] for words, letter in zip(GRID_WORDS, path.stem, strict=True))
            yield Source(path, "grid", speaker.name, split, text)


def librispeech(folder: Path) -> Iterator[Source]:
    for row in table(folder / "transcripts.tsv", ("name", "text")):
        speaker = row["name"].split("-")[0]
        split = LIBRISPEECH_SPLITS.get(speaker, "train")
        yield Source(folder / speaker / f"{row['name']}.opus", "librispeech", speaker, split, row["text"])


def cremad(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("audio/*.opus")):
        actor, line, emotion, *_ = path.stem.split("_")
        split: Split = "test" if actor[-1] in "05" else "train"
        yield Source(path, "cremad", actor, split, CREMAD_LINES[line], emotion=CREMAD_EMOTIONS[emotion])


def voices(folder: Path) -> Iterator[Source]:
    """Yield clips that have no split of their own, holding out every tenth and one whole language."""
    for number, path in enumerate(sorted(folder.rglob("*.opus"))):
        language = path.parent.name
        split: Split = "validation" if number % 10 == 4 or language == HELD_OUT_LANGUAGE else "train"
        yield Source(path, "voices", language, split, language="en" if language == "librispeech" else language)


def languages(folder: Path) -> Iterator[Source]:
    for row in table(folder / "transcripts.tsv"):
        language = row["clip"].split("/")[0]
        path, split = folder / f"{row['clip']}.opus", LANGUAGE_SPLITS.get(language, "train")
        yield Source(path, "languages", f"{language}-{row['speaker']}", split, row["text"], language)


def emodb(folder: Path) -> Iterator[Source]:
    """Yield EmoDB's lines. They are cut off at 2 s, so they get no text."""
    for path in sorted(folder.glob("*.opus")):
        actor, emotion = path.stem[:2], EMODB_EMOTIONS[path.stem[5]]
        yield Source(path, "emodb", actor, EMODB_SPLITS.get(actor, "train"), None, "de", emotion)


def speechocean(folder: Path) -> Iterator[Source]:
    """Yield speechocean762's lines. Its training speakers whose number ends in 4 are for validation."""
    for part in ("train", "test"):
        texts = {row["name"]: row["text"] for row in table(folder / part / "text", ("name", "text"))}
        for row in table(folder / part / "wav.scp", ("name", "file")):
            path = folder / row["file"]
            speaker = path.parent.name.removeprefix("SPEAKER")
            split: Split = "test" if part == "test" else "validation" if speaker.endswith("4") else "train"
            yield Source(path, "speechocean762", speaker, split, texts[row["name"]].lower())


def table(path: Path, columns: Sequence[str] | None = None) -> list[dict[str, str]]:
    """Read tab-separated rows, whose first is the header unless `columns` are given. A missing file has none."""
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, columns, delimiter="\t", quoting=csv.QUOTE_NONE))
