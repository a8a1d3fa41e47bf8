"""Finding a model's file, and reading its styles, design and checksum. It needs no torch."""

import hashlib
import json
import os
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from ...assets import ASSETS
from ..errors import LipwrightError
from ..system.versions import check_version
from ..system.weights import reading_weights
from .diffusion.design import Design

DEFAULT_MODEL = "compact"
VERSION = 3
"""The second added `design`, and the third the Whisper encoder, the explicit latent and `provenance`."""

Kind = Literal["whisper", "wav2vec2", "compact", "pretrained", "formant"]
"""The formant network, or the audio encoder of a diffusion model: see `encoders/table.py`."""
DOWNLOADING_KINDS: tuple[Kind, ...] = ("wav2vec2",)
"""The kinds whose encoder downloads pretrained weights on first use."""
CHECKSUM_DIGITS = 12


class Style(NamedTuple):
    name: str
    description: str


class Description(NamedTuple):
    styles: Annotated[tuple[Style, ...], msgspec.Meta(min_length=1)]
    kind: Kind
    design: Design = Design()

    def metadata(self, provenance: object = None) -> dict[str, str]:
        """Make the file's header. `provenance` says how it was trained, and is only for people to read."""
        fields = {"version": VERSION, **self._asdict(), "provenance": provenance}
        return {"lipwright": msgspec.json.encode(fields).decode()}


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ASSETS / "models").glob("*.safetensors"))}


def model_file(model: str | Path) -> Path:
    """Return the weights file of a shipped model's name, or of a path to one that `lipwright train` wrote."""
    shipped = shipped_models()
    path = shipped.get(DEFAULT_MODEL if model == "auto" else str(model), Path(model))
    if not path.is_file():
        raise LipwrightError(f"There is no model '{model}': give {', '.join(shipped)} or a weights file.")
    return path


def describe(path: Path) -> Description:
    with reading_weights(path, "a Lipwright model") as metadata:
        fields = json.loads(metadata["lipwright"])
        check_version(fields["version"], VERSION, path)
        return msgspec.convert((fields["styles"], fields["kind"], fields.get("design", {})), Description)


def styles(model: str | Path = DEFAULT_MODEL) -> tuple[Style, ...]:
    """List a model's speaking styles, without loading its weights.

    Args:
        model: The name of a shipped model, or the path of a weights file.

    Returns:
        The styles, the default first. Each has a `name` and a `description`.

    Raises:
        LipwrightError: There is no such model, or its file is damaged or from a newer version.
    """
    return describe(model_file(model)).styles


def style_index(styles: tuple[Style, ...], name: str | None) -> int:
    names = [style.name for style in styles]
    if name is not None and name.lower() not in names:
        raise LipwrightError(f"There is no style '{name}': choose from {', '.join(names)}.")
    return 0 if name is None else names.index(name.lower())


def model_id(path: Path) -> str:
    """Return NAME@CHECKSUM for a weights file. It holds no folder, since takes are passed on to other people."""
    name = path.stem if path in shipped_models().values() else os.fsencode(path.name).decode(errors="replace")
    with path.open("rb") as file:
        return f"{name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:CHECKSUM_DIGITS]}"
