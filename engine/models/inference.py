"""A model on a device: encoding recordings, and sampling the learned part of a take."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ..audio.recording import Recording
from ..errors import LipwrightError
from ..face.channels import COLUMN, SHAPES
from ..face.reference import gap_terms, lip_gap
from ..face.take import Take
from ..layers.noise import SeededNoise
from ..progress import Progress, silently
from .description import style_index
from .devices import choose_device, is_out_of_memory
from .draw import Draw
from .phones import PHONES
from .speech import Speech, encode_recording, encode_stream
from .speech_model import Held, SpeechModel
from .styling.choice import AnyStyle
from .styling.mixer import StyleMixer

Result = TypeVar("Result")

SURROUNDINGS, JOIN = 50, 6
"""The held frames each side that a range is drawn again among, and those inside it that ease into them."""


class Inference:
    """Runs the model that `load` gives, which is called again if a GPU fails. `model_id` names it in takes."""

    def __init__(
        self,
        load: Callable[[], SpeechModel],
        model_id: str,
        device: str = "auto",
        encoder: Path | None = None,
        progress: Progress = silently,
    ) -> None:
        self._load, self._device, self._is_auto = load, choose_device(device), device == "auto"
        self._model, self.model_id, self._encoder_folder = load(), model_id, encoder
        self._front_end = self._model.front_end(encoder, progress)
        self.styles, self.consumes = self._model.styles, self._model.consumes
        self.style_mixer = StyleMixer(self.styles[0].name, model_id, self._likeliest)
        self._with_fallback(self._move_to_device)

    @property
    def device(self) -> str:
        """Becomes "cpu" once a GPU has failed."""
        return self._device.type

    @property
    def is_light(self) -> bool:
        """Whether a short line takes one core for a moment, so that several threads may as well perform at once."""
        return self.device == "cpu" and self._model.is_light

    def listen(self, recording: Recording, progress: Progress = silently) -> Speech:
        """Encode a recording. This is the slow step, and its result serves every style and seed."""
        samples, duration = torch.from_numpy(recording.samples), recording.duration
        return self._with_fallback(lambda: encode_recording(self._model, self._features, samples, duration, progress))

    def listen_live(self, samples: np.ndarray, frames: int) -> Speech:
        """Encode the last `frames` of a stream, given its recent samples in whole frames."""
        return self._with_fallback(
            lambda: encode_stream(self._model, self._features, torch.from_numpy(samples), frames)
        )

    def sample(self, speech: Speech, draw: Draw, progress: Progress = silently) -> Take:
        """Make the learned part of a take alone: the mouth, small brow motion, visemes, loudness and effort."""
        return self.sample_styles(speech, draw, [draw.style], progress)[0]

    def sample_styles(
        self, speech: Speech, draw: Draw, styles: Sequence[AnyStyle | None], progress: Progress = silently
    ) -> list[Take]:
        """The same draw in each of some styles, as one batch."""
        first = speech.resting_take()
        takes = [first, *(replace(first, values=first.values.copy()) for _ in styles[1:])]
        sampling = partial(self._sample, speech.conditioning, draw, styles, SeededNoise.of(first, draw.seed), progress)
        for take, weights in zip(takes, self._with_fallback(sampling), strict=True):
            take.values[:, : len(SHAPES)] = weights[speech.inside]
        return takes

    def emotion_offsets(self, speech: Speech, draw: Draw) -> dict[str, np.ndarray]:
        """Return the (T, SHAPES) change that each emotion that the model has learned would make to a take."""
        style = [self.style_mixer.base(draw.style)]
        changes = self._with_fallback(
            lambda: self._model.emotion_offsets(speech.conditioning.to(self._device), self._subjects(style))
        )
        return {name: change[speech.inside] for name, change in changes.items()}

    def inpaint(self, speech: Speech, take: Take, free: np.ndarray, draw: Draw, progress: Progress = silently) -> Take:
        """A take from `sample`, drawn again in the frames that the mask `free` marks. The others stay as they are."""
        if not free.any():
            return take
        first, last = np.flatnonzero(free)[[0, -1]]
        span = slice(max(first - SURROUNDINGS, 0), min(last + 1 + SURROUNDINGS, len(take)))
        conditioning, before = speech.conditioning[:, speech.inside][:, span], take.values[span, : len(SHAPES)]
        noise = SeededNoise.of(speech.during(span).resting_take(), draw.seed)
        held = Held(torch.from_numpy(before)[None], torch.from_numpy(~free[span])[None, :, None])
        (drawn,) = self._with_fallback(partial(self._sample, conditioning, draw, [draw.style], noise, progress, held))
        values = take.values.copy()
        values[span, : len(SHAPES)] += eased(free[span])[:, None] * (drawn - before)
        return replace(take, values=values)

    def _sample(
        self,
        conditioning: Tensor,
        draw: Draw,
        styles: Sequence[AnyStyle | None],
        noise: SeededNoise,
        progress: Progress,
        held: Held | None = None,
    ) -> list[np.ndarray]:
        """For each style, frames by `SHAPES`."""

        def sample(names: list[str]) -> list[np.ndarray]:
            drawn = self._model.sample(
                conditioning.to(self._device), self._subjects(names), draw, noise, progress, held
            )
            return list(map(uncrossed, drawn))

        return self.style_mixer.styled(styles, sample, conditioning[0, :, : len(PHONES)].numpy(), progress)

    def _likeliest(self, recording: Recording, progress: Progress) -> tuple[Take, np.ndarray]:
        speech = self.listen(recording, progress)
        return self.sample(speech, Draw(steps=1, variation=0), progress), speech.phones

    def _subjects(self, styles: Sequence[str]) -> Tensor:
        return self._model.subjects.weight[[style_index(self.styles, style) for style in styles]]

    def _move_to_device(self) -> None:
        self._model.to(self._device)
        self._features = self._front_end(self._device)

    def _with_fallback(self, work: Callable[[], Result]) -> Result:
        with torch.no_grad():
            try:
                return work()
            except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
                if self.device == "cpu":
                    raise
                if not self._is_auto and not is_out_of_memory(error):
                    cause = str(error).strip().partition("\n")[0].rstrip(".")
                    raise LipwrightError(f"The device '{self.device}' failed ({cause}): choose auto or cpu.") from error
            # A GPU that has failed may not give its weights back.
            self._device, self._model = torch.device("cpu"), self._load()
            self._front_end = self._model.front_end(self._encoder_folder, silently)
            self._move_to_device()
            return work()


def uncrossed(weights: np.ndarray) -> np.ndarray:
    """A bold variation can overshoot a closure, and the jaw then opens until the lips only touch."""
    jaw = COLUMN["jawOpen"]
    weights[:, jaw] -= np.minimum(lip_gap(weights), 0) / gap_terms()[1:][jaw]
    return weights


def eased(free: np.ndarray) -> np.ndarray:
    """0 on held frames, rising smoothly to 1 within `JOIN` frames of them."""
    fences = np.r_[-np.inf, np.flatnonzero(~free), np.inf]
    frames = np.arange(len(free))
    after = np.searchsorted(fences, frames)
    distance = np.minimum(fences[after] - frames, frames - fences[after - 1])
    return np.sin(np.minimum(distance / JOIN, 1) * np.pi / 2) ** 2
