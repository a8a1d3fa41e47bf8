"""The user's own mixes of emotions, kept by name in one file."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from ..errors import LipwrightError
from ..files import replacing
from .direction import Direction

FORMAT = "lipwright-emotion-presets"
VERSION = 1

Presets = dict[str, dict[str, float]]


def presets_file() -> Path:
    return user_config_path("lipwright", appauthor=False) / "emotion-presets.json"


def load_presets() -> Presets:
    """A file that cannot be read is an error, so that the next save does not write over what it holds."""
    path = presets_file()
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
        if content["format"] == FORMAT and content["version"] > VERSION:
            raise LipwrightError(f"The emotion presets in {path} were saved by a newer Lipwright: update to use them.")
        return msgspec.convert(content["presets"], Presets)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError):
        raise LipwrightError(f"The emotion presets in {path} are damaged: mend or remove that file.") from None


def save_preset(name: str, mix: Mapping[str, float]) -> None:
    """It replaces any other of that name."""
    if not name.strip():
        raise LipwrightError("A preset needs a name.")
    _write(load_presets() | {name.strip(): Direction().with_emotions(mix).emotions()})


def delete_preset(name: str) -> None:
    _write({other: mix for other, mix in load_presets().items() if other != name})


def _write(presets: Presets) -> None:
    with replacing(presets_file()) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "version": VERSION, "presets": presets}, indent=2) + "\n")
