"""The user's own mixes of emotions, kept by name in one file."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from ..errors import LipwrightError
from ..system.files import replacing
from ..system.versions import Header, NewerFileError, check_version
from .controls import check_mix

FORMAT = "lipwright-emotion-presets"
VERSION = 1
LARGEST_FILE = 1_000_000

Presets = dict[str, dict[str, float]]


class PresetsFile(Header):
    presets: Presets


def presets_file() -> Path:
    return user_config_path("lipwright", appauthor=False) / "emotion-presets.json"


def load_presets() -> Presets:
    """Load the presets. An unreadable file is an error, so that the next save does not overwrite it."""
    path = presets_file()
    if not path.exists():
        return {}
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError("the file is far too large")
        content = json.loads(path.read_bytes())
        if (header := msgspec.convert(content, Header)).format != FORMAT:
            raise ValueError("it does not say that it holds presets")
        check_version(header.version, VERSION, path)
        return {name: _checked(mix) for name, mix in msgspec.convert(content, PresetsFile).presets.items()}
    except NewerFileError:
        raise
    except (ValueError, RecursionError, LipwrightError) as error:
        reason = f"{error!s:.200}".rstrip(".")
        raise LipwrightError(f"The presets' file {path} is damaged ({reason}): repair or remove it.") from None


def save_preset(name: str, mix: Mapping[str, float]) -> None:
    """Save a mix, replacing any preset with that name."""
    if not name.strip():
        raise LipwrightError("A preset needs a name.")
    _write(load_presets() | {name.strip(): _checked(mix)})


def delete_preset(name: str) -> None:
    _write({other: mix for other, mix in load_presets().items() if other != name})


def _checked(mix: Mapping[str, float]) -> dict[str, float]:
    check_mix(mix)
    return {name: float(value) for name, value in mix.items() if value}


def _write(presets: Presets) -> None:
    with replacing(presets_file()) as draft:
        content = msgspec.to_builtins(PresetsFile(FORMAT, VERSION, presets))
        draft.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
