"""Listening to a recording of any length, and what is kept of it."""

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
from .encoders import Encoder
from .frames import FRAME_RATE, HOP, windows
from .loudness import LEVELLER_REACH, levelled
from .networks import AnyNetwork
from .phones import PHONES, PHONES_TO_VISEMES

RATE = Fraction(FRAME_RATE)
MARGIN = 15
"""Frames of silence around a line, so that one cut tight is heard as one with room."""
WINDOW = 60 * FRAME_RATE
"""Everything but wav2vec 2.0 has a bounded reach, so its windows join exactly."""
ENCODER_WINDOWS = {
    **dict.fromkeys(("wav2vec2", "pretrained"), (11 * FRAME_RATE, 24)),
    **dict.fromkeys(("compact", "formant"), (2 * WINDOW, 0)),
}
"""The frames that each kind of encoder takes at a time, and their context."""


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
        """The frames between the margins."""
        return slice(self.margin, self.heard.shape[1] - self.margin)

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
        take.values[:, columns(VISEMES)] = self.phones @ PHONES_TO_VISEMES
        take.values[:, COLUMN["loudness"]] = self.heard[0, self.inside, len(PHONES)].numpy()
        return take


@torch.no_grad()
def listen(network: AnyNetwork, encoder: Encoder, samples: Tensor, duration: Fraction, progress: Progress) -> Speech:
    frames = frame_count(duration, RATE) + 2 * MARGIN
    heard = torch.empty(1, frames, network.heard_width, device="cpu")
    for span, kept in windows(frames, WINDOW, network.reach):
        around = slice(max(span.start - LEVELLER_REACH, 0), min(span.stop + LEVELLER_REACH, frames))
        sound, loudness = levelled(excerpt(samples, around)[None].to(network.subjects.weight.device))
        first, last, features = span.start - around.start, span.stop - around.start, []
        for piece, core in windows(last - first, *ENCODER_WINDOWS[network.kind]):
            progress("Listening", (span.start + piece.start) / frames)
            features.append(encoder(sound[:, (first + piece.start) * HOP : (first + piece.stop) * HOP])[:, core])
        heard[:, span][:, kept] = network.listen(torch.cat(features, 1), loudness[:, first:last])[0][:, kept]
    return Speech(heard, duration)


@torch.no_grad()
def overhear(network: AnyNetwork, encoder: Encoder, samples: Tensor, frames: int) -> Speech:
    """The last frames of a sound that is still going on, which silence must not follow. The rest sets their level."""
    sound, loudness = levelled(samples[None].to(network.subjects.weight.device))
    heard, _ = network.listen(encoder(sound[:, -frames * HOP :]), loudness[:, -frames:])
    return Speech(heard.cpu(), frames / RATE, margin=0)


def excerpt(samples: Tensor, frames: slice) -> Tensor:
    """The samples of some frames, where the recording starts after `MARGIN`. Less any offset, lest the ends click."""
    start, stop = (frames.start - MARGIN) * HOP, (frames.stop - MARGIN) * HOP
    inside = samples[max(start, 0) : stop].float()
    before = max(-start, 0)
    return functional.pad(inside - inside.mean().nan_to_num(), (before, stop - start - before - len(inside)))
