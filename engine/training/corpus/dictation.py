"""Running a trained listener over the tape, once, so that later lessons need no wav2vec 2.0."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from ...audio import SAMPLE_RATE
from ...files import replacing
from ...models.diffusion.network import HEARD, Network
from ...models.hearing.encoders import Encoder
from ...models.speech import MARGIN, listen
from ...progress import Progress
from ..augmentation.corrupt import noise
from ..augmentation.dice import log_uniform
from .phones import ALIGNER_RATE
from .tape import TICK, Tape

NOISY_GROUP = "librispeech"
"""Every third stretch of it is heard in noise, so that the denoiser also meets a listener that is unsure."""
STRETCH = 10 * SAMPLE_RATE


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
            sound = partly_noisy(sound) if group == NOISY_GROUP else sound
            speech = listen(network, encoder, sound, Fraction(ticks, ALIGNER_RATE), progress)
            with replacing(kept) as draft:
                draft.write_bytes(save({"heard": speech.heard[0, MARGIN:].half()}))
        frames, tick = load_file(kept)["heard"], torch.arange(ticks, device="cpu")
        heard[first : first + ticks] = (frames[tick // 2] + frames[(tick + 1) // 2]) / 2
    return replace(tape, labels=replace(tape.labels, heard=heard))


def partly_noisy(sound: Tensor) -> Tensor:
    noisy = sound.clone()
    for stretch in noisy.split(STRETCH)[::3]:
        stretch += log_uniform(0.15, 0.5, 1) * noise(1, STRETCH, reddest=-0.4)[0, : len(stretch)]
    return noisy
