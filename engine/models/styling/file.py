"""A style file: the captured audio and motion that a style was fitted to, in MessagePack. It needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ...audio import SAMPLE_RATE
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...layers.habits import Habits
from ...system.files import replacing
from ...system.versions import Header, check_version

EXTENSION = ".style"
FORMAT = "lipwright-style"
VERSION = 1
RATE = 50
LONGEST_MINUTES = 10
LARGEST_FILE = 50_000_000
MOST_CLIPS = 1000
FULL_SCALE = 32_767

Number = Annotated[float, Meta(ge=-1000, le=1000)]
Fit = Annotated[list[Number], Meta(max_length=10_000)]


class StyleClip(Struct, frozen=True):
    """Audio and motion that start at the same time, both little-endian."""

    sound: bytes
    """16-bit samples at `SAMPLE_RATE`."""
    motion: bytes
    """(T, SHAPES) float16 weights at `RATE`. They are NaN where the face was lost."""

    def __post_init__(self) -> None:
        frames = len(self.weights)
        if not (frames and self.sound) or abs(frames - len(self.samples) * RATE / SAMPLE_RATE) > 2:
            raise ValueError("the sound and the motion differ in length")

    @staticmethod
    def quantised(samples: np.ndarray) -> np.ndarray:
        """Round samples as a clip stores them, so that a later fit gets the same input as the first."""
        return np.rint(samples * (FULL_SCALE / max(np.abs(samples).max(), 1e-9))) / np.float32(FULL_SCALE)

    @classmethod
    def of(cls, quantised: np.ndarray, weights: np.ndarray) -> Self:
        return cls(np.rint(quantised * FULL_SCALE).astype("<i2").tobytes(), weights.astype("<f2").tobytes())

    @property
    def samples(self) -> np.ndarray:
        return np.frombuffer(self.sound, "<i2") / np.float32(FULL_SCALE)

    @property
    def weights(self) -> np.ndarray:
        return np.frombuffer(self.motion, "<f2").reshape(-1, len(SHAPES)).astype(np.float32).clip(0, 1)


class StyleFile(Header):
    description: Annotated[str, Meta(max_length=1000)]
    clips: Annotated[tuple[StyleClip, ...], Meta(min_length=1, max_length=MOST_CLIPS)]
    fits: Annotated[dict[str, Fit], Meta(max_length=100)]
    """Fitted coefficients, by the checksum of the model. For any other model, the clips are fitted again."""
    habits: Annotated[dict[str, Number], Meta(max_length=100)] = msgspec.field(default_factory=dict)
    """The numbers of `Habits`, by name. Any that is missing has its default."""


@dataclass(frozen=True)
class FittedStyle:
    """A style from a file. It holds the whole file, so it still works if the file is moved or deleted."""

    name: str
    content: bytes = field(repr=False)
    description: str = field(compare=False)
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls,
        name: str,
        description: str,
        clips: tuple[StyleClip, ...],
        fits: dict[str, list[float]],
        habits: Mapping[str, float] = {},
    ) -> Self:
        contents = StyleFile(FORMAT, VERSION, description, clips, fits, dict(habits))
        return cls(name, msgspec.msgpack.encode(contents), description)

    @classmethod
    def from_bytes(cls, name: str, content: bytes, path: Path | None = None) -> Self:
        return cls(name, content, _decoded(content, path or f"The style {name}").description, path)

    @property
    def contents(self) -> StyleFile:
        return msgspec.msgpack.decode(self.content, type=StyleFile)

    @cached_property
    def habits(self) -> Habits:
        return Habits.of(self.contents.habits)

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.content)

    def __str__(self) -> str:
        return self.name


def load_style(path: Path | str) -> FittedStyle:
    """Load a style that `fit_style` or `lipwright fit` made.

    Args:
        path: The .style file.

    Returns:
        A value to use wherever a style is accepted, with any model. Its `name` is the file's stem.

    Raises:
        LipwrightError: The file is missing, damaged, larger than 50 MB or from a newer version.
    """
    path = Path(path)
    if not path.is_file():
        raise LipwrightError(f"{path} is a folder, not a style." if path.is_dir() else f"{path} does not exist.")
    if path.stat().st_size > LARGEST_FILE:
        raise LipwrightError(f"{path} is too large to be a style: make one from it with 'lipwright fit'.")
    return _shared(path.read_bytes(), path)


@lru_cache(16)
def _shared(content: bytes, path: Path) -> FittedStyle:
    """Decode a style once, however many rows of a sheet name its file."""
    return FittedStyle.from_bytes(path.stem, content, path)


def _decoded(content: bytes, source: Path | str) -> StyleFile:
    try:
        header = msgspec.msgpack.decode(content, type=Header)
        if header.format == FORMAT:
            check_version(header.version, VERSION, source)
            return msgspec.msgpack.decode(content, type=StyleFile)
    except (ValueError, RecursionError):
        pass
    raise LipwrightError(f"{source} is damaged, or is not a style: 'lipwright fit' makes one from a performance.")
