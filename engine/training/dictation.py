"""Running a trained listener over the tape, once, so that later lessons need no wav2vec 2.0."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from ..files import replacing
from ..models.encoders import Encoder
from ..models.network import HEARD, Network
from ..models.speech import MARGIN, listen
from ..progress import Progress
from .phones import ALIGNER_RATE
from .tape import TICK, Tape


def with_heard(
    tape: Tape, groups: Iterable[str], network: Network, encoder: Encoder, work: Path, progress: Progress
) -> Tape:
    """The tape, with what the network hears in some groups among its labels."""
    listener = hashlib.sha256(network.listener.embed.weight.half().cpu().detach().numpy().tobytes()).hexdigest()[:12]
    heard = torch.zeros(len(tape.labels.phone), HEARD, dtype=torch.float16, device=tape.sound.device)
    for group in groups:
        first, ticks = tape.groups[group]
        kept = work / "heard" / f"{listener}-{group}-{ticks}.safetensors"
        if not kept.exists():
            sound = tape.sound[first * TICK : (first + ticks) * TICK]
            speech = listen(network, encoder, sound, Fraction(ticks, ALIGNER_RATE), progress)
            with replacing(kept) as draft:
                draft.write_bytes(save({"heard": speech.heard[0, MARGIN:].half()}))
        frames, tick = load_file(kept)["heard"], torch.arange(ticks, device="cpu")
        heard[first : first + ticks] = (frames[tick // 2] + frames[(tick + 1) // 2]) / 2
    return replace(tape, labels=replace(tape.labels, heard=heard))
