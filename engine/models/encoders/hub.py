"""Pretrained checkpoints from the model hub: from its cache, or downloaded once."""

import io
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import LipwrightError
from ...progress import CancelledError, Progress

FILE = "model.safetensors"
TIMEOUT = 5
"""Seconds for the hub to answer."""


class Checkpoint(NamedTuple):
    repository: str
    revision: str
    megabytes: int


class DownloadError(LipwrightError):
    pass


def download(checkpoint: Checkpoint, progress: Progress, file: str = FILE) -> Path:
    """Return the checkpoint's weights, or another of its files. `progress` may raise to stop the download."""
    from huggingface_hub import try_to_load_from_cache

    repository, revision, megabytes = checkpoint
    if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(cached)

    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    class DownloadProgress(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress(f"Downloading {repository} ({megabytes} MB, once)", self.n / self.total if self.total else 0)

    constants.HF_HUB_DISABLE_XET = True  # The Xet client ignores an exception from `progress`, so it cannot be stopped.
    try:
        # With no network a download keeps trying for half a minute, and this gives up at once.
        get_hf_file_metadata(hf_hub_url(repository, file, revision=revision), token=False, timeout=TIMEOUT)
        return Path(hf_hub_download(repository, file, revision=revision, token=False, tqdm_class=DownloadProgress))
    except CancelledError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise DownloadError(f"{repository} could not be downloaded from huggingface.co ({cause}).") from error
