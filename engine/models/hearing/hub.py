"""Finding wav2vec 2.0's weights: in a folder of the user's, in the hub's cache, or by downloading them once."""

import io
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from torch import Tensor

from ...errors import LipwrightError
from ...progress import CancelledError, Progress
from .wav2vec2 import LAYERS

REPOSITORY = "facebook/wav2vec2-base-960h"
FILE = "model.safetensors"
PATIENCE = 5
"""Seconds for the hub to answer."""
UNUSED = tuple(f"encoder.layers.{layer}." for layer in range(LAYERS, 12))
FINGERPRINT = ("encoder.layers.3.final_layer_norm.bias", 2.2475)
"""A tensor and its length. Other wav2vec 2.0 models have the same shapes, and would give nonsense without a word."""


class OfflineError(LipwrightError):
    pass


def encoder_weights(folder: Path | None, progress: Progress) -> dict[str, Tensor]:
    named = folder or os.environ.get("LIPWRIGHT_ENCODER")
    path = Path(named) / FILE if named else download(progress)
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if not plain_name(name).startswith(UNUSED)]  # noqa: SIM118
            weights = {plain_name(name): file.get_tensor(name) for name in names}
    except (OSError, SafetensorError):
        raise LipwrightError(f"{path} is missing or damaged: it should be {FILE} from {REPOSITORY}.") from None
    name, length = FINGERPRINT
    if name not in weights or abs(weights[name].float().norm() - length) > 1e-3:
        raise LipwrightError(f"{path} is another model than {REPOSITORY}.")
    return weights


def plain_name(name: str) -> str:
    """Undo the renaming that saving the model again from `transformers` does."""
    name = name.removeprefix("wav2vec2.").replace("parametrizations.weight.original0", "weight_g")
    return name.replace("parametrizations.weight.original1", "weight_v")


def download(progress: Progress) -> Path:
    from huggingface_hub import try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    class Report(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress("Downloading wav2vec 2.0 (380 MB, once)", self.n / self.total if self.total else 0)

    try:
        # With no network a download keeps trying for half a minute, and this gives up at once.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, FILE), token=False, timeout=PATIENCE)
        return Path(hf_hub_download(REPOSITORY, FILE, token=False, tqdm_class=Report))
    except CancelledError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise OfflineError(
            f"wav2vec 2.0 could not be downloaded ({type(error).__name__}): connect to the internet once, "
            f"or set LIPWRIGHT_ENCODER to a folder that holds {FILE} from huggingface.co/{REPOSITORY}."
        ) from error
