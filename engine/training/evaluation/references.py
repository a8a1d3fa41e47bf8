"""The two sets that nothing is trained on: film of natural speech, and phones that phoneticians have audited."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...audio.recording import Recording, load_recording
from ...face.take import Take
from ...formats import read_take
from ..corpus.phones import Phone
from ..corpus.sources import Split, table

VALIDATION_LANGUAGES = 14
PHONE_OF_KIND = {
    "bilabial": "M", "labial": "F", "lingual": "T", "open": "AA", "rounded": "UW", "spread": "IY", "vowel": "AH"
}  # fmt: skip
"""A phone that represents each kind in the metrics."""


class FilmedClip(NamedTuple):
    recording: Recording
    track: Take


class AuditedWord(NamedTuple):
    recording: Recording
    phones: list[Phone]


def film(data: Path, split: Split) -> list[FilmedClip]:
    paths = [data / "film" / row["clip"] for row in table(data / "film" / "clips.tsv") if row["split"] == split]
    return [
        FilmedClip(load_recording(path.with_suffix(".opus")), read_take(path.with_suffix(".take"))) for path in paths
    ]


def audited(data: Path, split: Split) -> list[AuditedWord]:
    rows = table(data / "audited" / "phones.tsv")
    validating = sorted({row["clip"].split("/")[0] for row in rows})[:VALIDATION_LANGUAGES]
    return [
        AuditedWord(
            load_recording(data / "audited" / f"{clip}.opus"),
            [Phone(PHONE_OF_KIND[row["kind"]], float(row["start"]), float(row["end"])) for row in phones],
        )
        for clip, phones in groupby(rows, lambda row: row["clip"])
        if (clip.split("/")[0] in validating) == (split == "validation")
    ]
