"""Listening to a recording of any length, and what is kept of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..face.channels import COLUMN, VISEMES, columns
from ..face.take import Take
from ..progress import Progress
from ..timing import frame_count
from .cores import side_by_side
from .frames import FRAME_RATE, HOP, windows
from .hearing.encoders import Encoder
from .hearing.loudness import LEVELLER_REACH, levelled
from .networks import AnyNetwork
from .phones import PHONES, PHONES_TO_VISEMES

RATE = Fraction(FRAME_RATE)
MARGIN = 15
"""Frames of silence around a line, so that one cut tight is heard as one with room."""
WINDOW = 60 * FRAME_RATE
"""Everything but wav2vec 2.0 has a bounded reach, so its windows join exactly."""
ENCODER_WINDOW, ENCODER_CONTEXT = 11 * FRAME_RATE, 24
"""The frames that wav2vec 2.0 takes at a time."""
LIGHT = ("compact", "formant")
"""The kinds of model that hear a window in a moment, on one core."""


@dataclass(frozen=True, eq=False)
class Speech:
    """What the model heard in a recording. Slow to make, and the same for every style and seed."""

    heard: Tensor
    """1 by frames by the network's `heard_width`, with the `margin` at each end."""
    duration: Fraction
    margin: int = MARGIN
    rate: ClassVar = FRAME_RATE

    @property
    def inside(self) -> slice:
        """The frames of the recording itself."""
        return slice(self.margin, self.margin + frame_count(self.duration, RATE))

    @property
    def phones(self) -> np.ndarray:
        """Frames by the probabilities of `PHONES`."""
        return self.heard[0, self.inside, : len(PHONES)].numpy()

    def during(self, frames: slice) -> "Speech":
        heard = self.heard[:, frames.start : frames.stop + 2 * self.margin]
        return Speech(heard, (frames.stop - frames.start) / RATE, self.margin)

    def resting_take(self) -> Take:
        """A face at rest, with the visemes and the loudness."""
        take = Take.resting(self.duration, RATE)
        # einsum and not @: BLAS's threads would go on spinning, on the cores that the sampler is about to need.
        take.values[:, columns(VISEMES)] = np.einsum("fp,pv->fv", self.phones, PHONES_TO_VISEMES)
        take.values[:, COLUMN["loudness"]] = self.heard[0, self.inside, len(PHONES)].numpy()
        return take


@torch.no_grad()
def listen(network: AnyNetwork, encoder: Encoder, samples: Tensor, duration: Fraction, progress: Progress) -> Speech:
    frames, device = frame_count(duration, RATE) + 2 * MARGIN, network.subjects.weight.device

    def encode_in_pieces(sound: Tensor, start: int) -> Tensor:
        features = []
        for piece, core in windows(sound.shape[1] // HOP, ENCODER_WINDOW, ENCODER_CONTEXT):
            progress("Listening", (start + piece.start) / frames)
            features.append(encoder(sound[:, piece.start * HOP : piece.stop * HOP])[:, core])
        return torch.cat(features, 1)

    def hear(span: slice) -> Tensor:
        around = slice(max(span.start - LEVELLER_REACH, 0), min(span.stop + LEVELLER_REACH, frames))
        sound, loudness = levelled(excerpt(samples, around)[None].to(device))
        first, last = span.start - around.start, span.stop - around.start
        sound = sound[:, first * HOP : last * HOP]
        with torch.autocast("cuda", torch.float16, enabled=sound.is_cuda):
            features = encoder(sound) if network.kind in LIGHT else encode_in_pieces(sound, span.start)
            return network.listen(features, loudness[:, first:last])[0]

    heard = torch.empty(1, frames, network.heard_width, device="cpu")
    spans, kept = zip(*windows(frames, WINDOW, network.reach), strict=True)
    for span, inner, part in zip(spans, kept, _hearing(network, hear, spans), strict=True):
        heard.numpy()[:, span][:, inner] = part[:, inner].cpu()  # torch would wake its threads for this.
        progress("Listening", (span.start + inner.stop) / frames)
    return Speech(heard, duration)


@torch.no_grad()
def overhear(network: AnyNetwork, encoder: Encoder, samples: Tensor, frames: int) -> Speech:
    """The last frames of a sound that is still going on, which silence must not follow. The rest sets their level."""

    @torch.inference_mode()
    def hear(span: slice) -> Tensor:
        sound, loudness = levelled(samples[None].to(network.subjects.weight.device))
        return network.listen(encoder(sound[:, span.start * HOP :]), loudness[:, span])[0]

    (heard,) = _hearing(network, hear, [slice(-frames, None)])
    return Speech(heard.cpu(), frames / RATE, margin=0)


def _hearing(network: AnyNetwork, hear: Callable[[slice], Tensor], spans: Sequence[slice]) -> Iterator[Tensor]:
    return side_by_side(hear, spans, network.subjects.weight.device) if network.kind in LIGHT else map(hear, spans)


def excerpt(samples: Tensor, frames: slice) -> Tensor:
    """The samples of some frames, where the recording starts after `MARGIN`. Less any offset, lest the ends click."""
    start, stop = (frames.start - MARGIN) * HOP, (frames.stop - MARGIN) * HOP
    inside = samples[max(start, 0) : stop].float()
    before = max(-start, 0)
    return functional.pad(inside - inside.mean().nan_to_num(), (before, stop - start - before - len(inside)))
