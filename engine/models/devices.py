"""Choosing the device that a model runs on."""

import torch

from ..errors import LipwrightError


def available_devices() -> tuple[str, ...]:
    """List the usable devices, the fastest first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return tuple(name for name, found in present.items() if found)


def choose_device(name: str) -> torch.device:
    available = available_devices()
    if name not in ("auto", *available):
        raise LipwrightError(f"The device '{name}' is not available here: choose from auto, {', '.join(available)}.")
    return torch.device(available[0] if name == "auto" else name)


def is_out_of_memory(error: Exception) -> bool:
    """Tell whether a GPU ran out of memory.

    Only CUDA's allocator has an exception for that, so this reads the message.
    """
    return any(words in str(error).lower() for words in ("out of memory", "alloc_failed"))
