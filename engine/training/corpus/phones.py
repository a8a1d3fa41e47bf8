"""English phones, and where they fall in a recording."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...errors import import_extra
from ...models.phones import PHONES

CLOSED = ("P", "B", "M")
LIP_TO_TEETH = ("F", "V")
OPEN = ("AA", "AE", "AW", "AY")
ROUNDED = ("UW", "W", "OW", "AO")
LINGUAL = ("T", "D", "K", "G", "NG", "HH", "N", "L", "S", "Z", "SH", "ZH", "CH", "JH", "TH", "DH", "Y")
SPREAD = ("IY", "EY", "AE")
UNVOICED = ("SIL", "P", "T", "K", "F", "TH", "S", "SH", "CH", "HH")

LONG_VOWEL = 0.07
"""Seconds. A shorter vowel need not open the mouth."""

ALIGNER_RATE = 100
SHORTEST_PHONE = 3 / ALIGNER_RATE
"""Seconds. The aligner gives this to a phone that it cannot find, and often puts that in the wrong place."""


class Phone(NamedTuple):
    name: str
    start: float
    end: float


def is_among(phone: Tensor, names: tuple[str, ...]) -> Tensor:
    return membership(names, phone.device)[phone]


@cache
def membership(names: tuple[str, ...], device: torch.device) -> Tensor:
    """Return a mask of `names` among `PHONES`. Its extra last entry is for an unknown phone, whose index is -1."""
    return torch.tensor([phone in names for phone in (*PHONES, None)], device=device)


@cache
def aligner() -> Any:
    return import_extra("pocketsphinx", "train").Decoder(lm=None, bestpath=False, loglevel="FATAL")


def align(samples: np.ndarray, text: str) -> list[Phone]:
    """Force-align 16 kHz speech with PocketSphinx. Return no phones if a word is unknown or the text does not fit."""
    decoder = aligner()
    sound = (samples * (30_000 / np.abs(samples).max())).astype(np.int16).tobytes()

    def listen() -> None:
        decoder.start_utt()
        decoder.process_raw(sound, full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(text)
        listen()
        decoder.set_alignment()
        listen()
    except RuntimeError:
        aligner.cache_clear()
        return []
    alignment = decoder.get_alignment()
    return [
        Phone(
            phone.name if phone.name in PHONES else "SIL",
            phone.start / ALIGNER_RATE,
            (phone.start + phone.duration) / ALIGNER_RATE,
        )
        for phone in alignment.phones()
    ]
