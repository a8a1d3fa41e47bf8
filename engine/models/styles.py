"""What a model's file says about itself. Reading it needs no torch."""

import json
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from ...assets import ASSETS
from ..errors import LipwrightError

DEFAULT_MODEL = "wav2vec2"
VERSION = 1


class Style(NamedTuple):
    name: str
    description: str


def model_file(model: str | Path) -> Path:
    """The weights of a shipped model, by its name, or a file that `lipwright train` wrote."""
    shipped = {path.stem: path for path in (ASSETS / "models").glob("*.safetensors")}
    path = shipped.get(str(model), Path(model))
    if not path.is_file():
        raise LipwrightError(f"There is no model '{model}': give {', '.join(shipped)} or a weights file.")
    return path


def styles(model: str | Path = DEFAULT_MODEL) -> tuple[Style, ...]:
    """A model's styles, the default first."""
    path = model_file(model)
    try:
        with safe_open(path, "np") as file:
            description = json.loads(file.metadata()["lipwright"])
        if description["version"] > VERSION:
            raise LipwrightError(f"{path} was trained by a newer Lipwright: update to use it.")
        return tuple(Style(*style) for style in description["styles"])
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise LipwrightError(f"{path} is damaged, or is not a Lipwright model.") from None


def describe_model(styles: tuple[Style, ...]) -> dict[str, str]:
    return {"lipwright": json.dumps({"version": VERSION, "styles": styles})}


def style_index(styles: tuple[Style, ...], name: str | None) -> int:
    names = [style.name for style in styles]
    if name is not None and name.lower() not in names:
        raise LipwrightError(f"There is no style '{name}': choose from {', '.join(names)}.")
    return 0 if name is None else names.index(name.lower())
