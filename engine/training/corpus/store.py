"""The training audio on disk: all clips end to end in one memory-mapped file, which other arrays are aligned with."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ...models.frames import HOP
from ...system.files import replacing


class Entry(msgspec.Struct, frozen=True):
    """A clip's place in the store, and what is known of it."""

    name: str
    group: str
    """A filmed subject or a corpus. The clips of a group lie together."""
    words: tuple[tuple[str, ...], ...] = ()
    """The phones of each word, if it has a text that is yet to be aligned."""
    emotion: str | None = None
    trimmed: int = 0
    """The frames of silence that were cut from its start."""
    first: int = 0
    frames: int = 0

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.frames)


@dataclass(frozen=True, eq=False)
class Store:
    folder: Path
    entries: list[Entry]
    sound: np.ndarray
    """(T, HOP) float16. Every clip has a standard deviation of 1."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        entries = msgspec.json.decode((folder / "clips.json").read_bytes(), type=list[Entry])
        return cls(folder, entries, np.memmap(folder / "sound.float16", np.float16, "c").reshape(-1, HOP))

    @classmethod
    def write(cls, folder: Path, clips: Iterable[tuple[Entry, np.ndarray]]) -> Self:
        entries, first = [], 0
        with replacing(folder / "sound.float16") as draft, draft.open("wb") as file:
            for entry, samples in clips:
                frames = len(samples) // HOP
                file.write((samples[: frames * HOP] / (samples.std() + 1e-6)).astype(np.float16).tobytes())
                entries.append(msgspec.structs.replace(entry, first=first, frames=frames))
                first += frames
        with replacing(folder / "clips.json") as draft:
            draft.write_bytes(msgspec.json.encode(entries))
        return cls.open(folder)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / "clips.json").exists()

    @property
    def spoken(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.group != "music"]
