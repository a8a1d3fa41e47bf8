"""Speech in, a take out."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..audio.recording import Recording, load_recording
from ..chance import Chance, signature
from ..face.channels import SHAPES, VISEMES, columns
from ..face.take import Take
from ..layers.prosody import VOWELS
from ..layers.stack import bring_to_life
from ..progress import Progress, silently
from ..timing import frame_count
from .devices import choose_device, is_out_of_memory
from .frames import FRAME_RATE, HOP, near_speech, windows
from .hub import encoder_weights
from .loudness import AROUND, NEARBY, levelled
from .network import HEARD, MOTION, Network, motion_to_weights
from .phones import PHONES, PHONES_TO_VISEMES
from .sampler import sample
from .steps import checked_steps
from .styles import DEFAULT_MODEL, model_file, style_index
from .wav2vec2 import Wav2Vec2

Result = TypeVar("Result")

RATE = Fraction(FRAME_RATE)
MARGIN = 15
"""Frames of silence around a line, so that one cut tight is heard as one with room."""
ENCODER_WINDOW, ENCODER_CONTEXT = 8 * FRAME_RATE, 25
WINDOW = 60 * FRAME_RATE
"""Everything but the encoder has a bounded reach, so its windows join exactly."""


@dataclass(frozen=True, eq=False)
class Speech:
    """What the model heard in a recording. Slow to make, and the same for every style and seed."""

    heard: Tensor
    """1 by frames by `HEARD`, with a `MARGIN` at each end."""
    duration: Fraction


class Performer:
    """A loaded model. `model` is a shipped one's name or a weights file; `encoder` a folder that holds wav2vec 2.0."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        device: str = "auto",
        encoder: Path | None = None,
        progress: Progress = silently,
    ) -> None:
        self._device = choose_device(device)
        self._network = Network.load(model_file(model))
        self._encoder_weights = encoder_weights(encoder, progress)
        self.styles = self._network.styles
        self._with_fallback(self._move_to_device)

    @property
    def device(self) -> str:
        """Becomes "cpu" once a GPU has run out of memory."""
        return self._device.type

    def animate(
        self,
        audio: Path | str,
        style: str | None = None,
        seed: int = 0,
        steps: int | None = None,
        channel: int | None = None,
        progress: Progress = silently,
    ) -> Take:
        speech = self.listen(load_recording(audio, channel, progress), progress)
        return self.perform(speech, style, seed, steps, progress)

    def listen(self, recording: Recording, progress: Progress = silently) -> Speech:
        frames = frame_count(recording.duration, RATE) + 2 * MARGIN
        heard = self._with_fallback(partial(self._listen, torch.from_numpy(recording.samples), frames, progress))
        return Speech(heard, recording.duration)

    def perform(
        self,
        speech: Speech,
        style: str | None = None,
        seed: int = 0,
        steps: int | None = None,
        progress: Progress = silently,
    ) -> Take:
        take = Take.resting(speech.duration, RATE)
        heard = speech.heard[0, MARGIN:-MARGIN].numpy()
        take.values[:, columns(VISEMES)] = heard[:, : len(PHONES)] @ PHONES_TO_VISEMES
        take.values[:, columns(("loudness",))] = heard[:, len(PHONES), None]
        chance = Chance(seed, signature(take[VOWELS].sum(1) - 0.4 * (1 - take["sil"]), take.times))
        subject = style_index(self.styles, style)
        motion = self._with_fallback(partial(self._sample, speech, subject, chance, checked_steps(steps), progress))
        take.values[:, columns(SHAPES)] = np.minimum(motion[0, MARGIN:-MARGIN].numpy() @ motion_to_weights(), 1)
        return bring_to_life(take, chance)

    def _listen(self, samples: Tensor, frames: int, progress: Progress) -> Tensor:
        heard = torch.empty(1, frames, HEARD)
        done = 0
        for span, kept in windows(frames, WINDOW, AROUND + NEARBY):
            sound, loudness = levelled(excerpt(samples, span)[None].to(self._device))
            # The listener reaches less far than the leveller, so the encoder can skip most of the context.
            reach = self._network.listener.reach
            first, last = max(kept.start - reach, 0), min(kept.stop + reach, loudness.shape[1])
            features = []
            for piece, core in windows(last - first, ENCODER_WINDOW, ENCODER_CONTEXT):
                progress("Listening", (span.start + first + piece.start) / frames)
                features.append(
                    self._encoder(sound[:, (first + piece.start) * HOP : (first + piece.stop) * HOP])[:, core]
                )
            part, _ = self._network.listen(torch.cat(features, 1), loudness[:, first:last])
            heard[:, done : span.start + kept.stop] = part[:, kept.start - first : kept.stop - first]
            done = span.start + kept.stop
        return heard

    def _sample(self, speech: Speech, style: int, chance: Chance, steps: int, progress: Progress) -> Tensor:
        network, heard = self._network, speech.heard.to(self._device)
        frames = heard.shape[1]
        subject = network.subjects.weight[style].expand(1, frames, -1)
        done = 0

        def noise(step: int) -> Tensor:
            return torch.from_numpy(chance.normal(f"step {step}", frames, len(MOTION)))[None].to(self._device)

        def denoise(noisy: Tensor, signal: Tensor) -> Tensor:
            nonlocal done
            parts = []
            for span, kept in windows(frames, WINDOW, network.denoiser.reach + 1):
                progress("Performing", done / frames / steps)
                parts.append(network.denoise(noisy[:, span], signal, heard[:, span], subject[:, span])[:, kept])
                done += kept.stop - kept.start
            return network.feasible(torch.cat(parts, 1))

        return (sample(denoise, noise, steps) * near_speech(1 - heard[..., 0])[..., None]).cpu()

    def _move_to_device(self) -> None:
        self._network.to(self._device)
        self._encoder = Wav2Vec2(self._encoder_weights, self._device)

    def _with_fallback(self, work: Callable[[], Result]) -> Result:
        with torch.no_grad():
            try:
                return work()
            except RuntimeError as error:
                if self.device == "cpu" or not is_out_of_memory(error):
                    raise
            self._device = torch.device("cpu")
            self._move_to_device()
            return work()


def excerpt(samples: Tensor, frames: slice) -> Tensor:
    """The samples of some frames, where the recording starts after `MARGIN`. Its offset carries on past its ends."""
    start, stop = (frames.start - MARGIN) * HOP, (frames.stop - MARGIN) * HOP
    inside = samples[max(start, 0) : stop]
    before = max(-start, 0)
    return functional.pad(inside - inside.mean().nan_to_num(), (before, stop - start - before - len(inside)))
