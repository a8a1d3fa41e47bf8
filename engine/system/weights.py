"""Saving and loading the weights of any trained model, as safetensors. It needs no torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from ..errors import LipwrightError
from .files import replacing


def save_weights(path: Path, weights: dict[str, np.ndarray], metadata: dict[str, str]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(save(weights, metadata))


@contextmanager
def reading_weights(path: Path, expected: str) -> Iterator[dict[str, str]]:
    """Yield a file's metadata. If the block cannot make sense of the file, say that it is not what was `expected`."""
    if not path.is_file():
        raise LipwrightError(f"{path} does not exist.")
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata() or {}
        yield metadata
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
        raise LipwrightError(f"{path} is damaged, or is not {expected}.") from None


def load_weights(path: Path) -> dict[str, np.ndarray]:
    """Load the arrays, and check that they are finite. Call it inside `reading_weights`."""
    weights = load_file(path)
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise LipwrightError(f"{path} is damaged: some of its weights are not numbers.")
    return weights
