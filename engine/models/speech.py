"""Encoding a recording of any length into `Speech`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..audio.pitch import pitch_track
from ..face.channels import COLUMN, VISEMES, columns
from ..face.take import Take
from ..progress import Progress
from ..timing.rates import frame_count
from .encoders.loudness import LEVELLER_REACH, levelled
from .frames import FRAME_RATE, HOP, WINDOW, windows
from .parallel import parallel_map
from .phones import PHONES, PHONES_TO_VISEMES
from .speech_model import Features, SpeechModel

RATE = Fraction(FRAME_RATE)
MARGIN = 15
"""Frames of silence added around a line, so that a tightly trimmed line is encoded like any other."""
HEAVY_WINDOW, HEAVY_CONTEXT = 13 * FRAME_RATE, 64
"""The frames that a pretrained front end takes at a time, and those added each side: its convolutions' reach."""


@dataclass(frozen=True, eq=False)
class Speech:
    """A recording as a model has encoded it. Slow to make, and the same for every style and seed."""

    conditioning: Tensor
    """(1, T, the model's `conditioning_width`), with the `margin` at each end."""
    duration: Fraction
    margin: int = MARGIN
    effort_column: int | None = None
    pitch: np.ndarray | None = None
    """(T,) semitones, without the margins, and NaN where the sound is unvoiced."""
    rate: ClassVar = FRAME_RATE
    transcript: str = ""
    """The text that has corrected the phones, if any has. See `steered`."""

    @property
    def inside(self) -> slice:
        """The frames of the recording itself."""
        return slice(self.margin, self.margin + frame_count(self.duration, RATE))

    @property
    def phones(self) -> np.ndarray:
        """The (T, PHONES) probabilities."""
        return self.conditioning[0, self.inside, : len(PHONES)].numpy()

    def during(self, frames: slice) -> "Speech":
        conditioning = self.conditioning[:, frames.start : frames.stop + 2 * self.margin]
        pitch = None if self.pitch is None else self.pitch[frames]
        return replace(self, conditioning=conditioning, duration=(frames.stop - frames.start) / RATE, pitch=pitch)

    def resting_take(self) -> Take:
        """Return a take of a face at rest, with only the visemes, the loudness and the effort filled in."""
        take = Take.resting(self.duration, RATE)
        # einsum and not @: BLAS's threads would go on spinning, on the cores that the sampler is about to need.
        take.values[:, columns(VISEMES)] = np.einsum("fp,pv->fv", self.phones, PHONES_TO_VISEMES)
        take.values[:, COLUMN["loudness"]] = self.conditioning[0, self.inside, len(PHONES)].numpy()
        if self.effort_column:
            take.values[:, COLUMN["effort"]] = self.conditioning[0, self.inside, self.effort_column].numpy()
        return take


@torch.no_grad()
def encode_recording(
    model: SpeechModel, features: Features, samples: Tensor, duration: Fraction, progress: Progress
) -> Speech:
    frames, device = frame_count(duration, RATE) + 2 * MARGIN, model.subjects.weight.device

    def features_in_pieces(sound: Tensor, start: int) -> Tensor:
        parts = []
        for piece, kept in windows(sound.shape[1] // HOP, HEAVY_WINDOW, HEAVY_CONTEXT):
            progress("Analysing the audio", (start + piece.start) / frames)
            parts.append(features(sound[:, piece.start * HOP : piece.stop * HOP])[:, kept])
        return torch.cat(parts, 1)

    def encode(span: slice) -> Tensor:
        around = slice(max(span.start - LEVELLER_REACH, 0), min(span.stop + LEVELLER_REACH, frames))
        sound, loudness = levelled(excerpt(samples, around)[None].to(device))
        first, last = span.start - around.start, span.stop - around.start
        sound = sound[:, first * HOP : last * HOP]
        with torch.autocast("cuda", torch.float16, enabled=sound.is_cuda):
            found = features(sound) if model.is_light else features_in_pieces(sound, span.start)
            return model.encode(found, loudness[:, first:last])[0]

    conditioning = torch.empty(1, frames, model.conditioning_width, device="cpu")
    context = model.reach if model.is_light else model.reach + HEAVY_CONTEXT
    spans, kept = zip(*windows(frames, WINDOW, context), strict=True)
    parts = _encoding(model, encode, spans)
    pitch = pitch_track(samples.numpy(), frames - 2 * MARGIN, FRAME_RATE)  # While the other threads encode.
    for span, inner, part in zip(spans, kept, parts, strict=True):
        conditioning.numpy()[:, span][:, inner] = part[:, inner].cpu()  # torch would wake its threads for this.
        progress("Analysing the audio", (span.start + inner.stop) / frames)
    return Speech(conditioning, duration, effort_column=model.effort_column, pitch=pitch)


@torch.no_grad()
def encode_stream(model: SpeechModel, features: Features, samples: Tensor, frames: int) -> Speech:
    """Encode the last frames of a stream, with no silence after them. The earlier samples set their level."""

    @torch.inference_mode()
    def encode(span: slice) -> Tensor:
        sound, loudness = levelled(samples[None].to(model.subjects.weight.device))
        return model.encode(features(sound[:, span.start * HOP :]), loudness[:, span])[0]

    (conditioning,) = _encoding(model, encode, [slice(-frames, None)])
    pitch = pitch_track(samples[-frames * HOP :].numpy(), frames, FRAME_RATE)
    return Speech(conditioning.cpu(), frames / RATE, 0, model.effort_column, pitch)


def _encoding(model: SpeechModel, encode: Callable[[slice], Tensor], spans: Sequence[slice]) -> Iterator[Tensor]:
    return parallel_map(encode, spans, model.subjects.weight.device) if model.is_light else map(encode, spans)


def excerpt(samples: Tensor, frames: slice) -> Tensor:
    """Return the samples of `frames`, which count from the margin's start.

    The DC offset is removed so that the ends do not click.
    """
    start, stop = (frames.start - MARGIN) * HOP, (frames.stop - MARGIN) * HOP
    inside = samples[max(start, 0) : stop].float()
    before = max(-start, 0)
    return functional.pad(inside - inside.mean().nan_to_num(), (before, stop - start - before - len(inside)))
