"""The corpora that the shipped models are made from: where each comes from, its licence, and its checksum."""

import hashlib
from pathlib import Path
from typing import NamedTuple


class Corpus(NamedTuple):
    source: str
    licence: str
    files: str
    """A glob pattern, relative to the corpus's folder."""
    checksum: str
    """The checksum of the copy that the shipped weights were trained on."""


MANIFEST = {
    "grid": Corpus("GRID, Zenodo record 3625687", "CC BY 4.0", "s*/*.mp4", "23f27d06c5a4c0a2"),
    "librispeech": Corpus("LibriSpeech's test-clean", "CC BY 4.0", "*/*.opus", "dabb0a7150aebdd3"),
    "voices": Corpus("LibriSpeech and Mozilla Common Voice", "CC BY 4.0 and CC0", "**/*.opus", "1885d6e678e2e63c"),
    "languages": Corpus(
        "github.com/omnilingo/rsample-100-cv-corpus-6.1-2020-12-11", "CC0", "*/*.opus", "1ceeaac3558cac26"
    ),
    "speechocean762": Corpus(
        "github.com/jimbozhang/speechocean762", "Free for commercial use", "WAVE/*/*.WAV", "8f0054e6dd11aba1"
    ),
    "cremad": Corpus("CREMA-D", "ODbL 1.0 and DbCL 1.0", "audio/*.opus", "cb0d02bf890cc2ba"),
    "emodb": Corpus("Berlin EmoDB", "CC0", "*.opus", "1f0625fc70ef113d"),
    # These two only choose among checkpoints.
    "film": Corpus("Footage of natural speech, tracked", "Various", "*.take", "e541ab9d9c595cdb"),
    "audited": Corpus("VoxAngeles", "CC BY-NC 4.0", "*/*.opus", "44db80336b0c6747"),
}
"""The corpora, by the name of their folder."""


def missing_corpora(data: Path) -> list[str]:
    absent = {name: corpus for name, corpus in MANIFEST.items() if not any((data / name).glob(corpus.files))}
    return [f"{data / name / corpus.files} ({corpus.source})" for name, corpus in absent.items()]


def checksums(data: Path) -> dict[str, str]:
    """Digest the names and contents of each corpus's recordings, and of the tables that describe them."""
    found = {}
    for name, corpus in MANIFEST.items():
        digest, folder = hashlib.sha256(), data / name
        files = {path.relative_to(folder).as_posix() for each in (corpus.files, "*.tsv") for path in folder.glob(each)}
        for file in sorted(files):
            digest.update(file.encode() + (folder / file).read_bytes())
        found[name] = digest.hexdigest()[:16]
    return found
