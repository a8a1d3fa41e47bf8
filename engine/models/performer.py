"""Speech in, a take out."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ..audio.recording import Recording, load_recording
from ..chance import Chance
from ..direction import Direction
from ..face.channels import COLUMN, SHAPES
from ..face.reference import gap_terms, lip_gap
from ..face.take import Take
from ..layers.generation import generate
from ..layers.performance import Performance
from ..progress import Progress, silently
from .devices import choose_device, is_out_of_memory
from .diffusion.actor import diffuse, emote
from .diffusion.compact import Block
from .diffusion.sampler import Held
from .draw import Draw
from .formant.network import FormantNetwork
from .formant.regression import regress
from .hearing.encoders import encoder_builder
from .hearing.hub import OfflineError
from .identity import model_id
from .networks import load_network
from .phones import PHONES
from .speech import LIGHT, Speech, listen, overhear
from .styles import DEFAULT_MODEL, OFFLINE_MODEL, OFFLINE_NOTICE, model_file, style_index
from .styling.choice import AnyStyle
from .styling.stylist import Stylist

Result = TypeVar("Result")

SURROUNDINGS, JOIN = 50, 6
"""The held frames each side that a range is drawn again among, and those inside it that ease into them."""

log = logging.getLogger(__name__)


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
        self.offline = False
        """Whether the compact model stands in for the default one, which could not be downloaded."""
        try:
            self._load(model, encoder, progress)
        except OfflineError:
            if model != DEFAULT_MODEL:
                raise
            log.warning(OFFLINE_NOTICE)
            self.offline = True
            self._load(OFFLINE_MODEL, encoder, progress)
        self.styles, self.consumes = self._network.styles, self._network.consumes
        self.stylist = Stylist(self)
        self._with_fallback(self._move_to_device)

    @property
    def device(self) -> str:
        """Becomes "cpu" once a GPU has run out of memory."""
        return self._device.type

    @property
    def is_light(self) -> bool:
        """Whether a short line takes one core for a moment, so that several threads may as well perform at once."""
        return self.device == "cpu" and self._network.kind in LIGHT

    @property
    def is_outdated(self) -> bool:
        """Whether its file has been written again since it was loaded."""
        return self.model.exists() and _edition(self.model) != self.edition

    def animate(
        self,
        audio: Path | str,
        style: AnyStyle | None = None,
        seed: int = 0,
        steps: int | None = None,
        channel: int | None = None,
        progress: Progress = silently,
    ) -> Take:
        speech = self.listen(load_recording(audio, channel, progress), progress)
        return self.perform(speech, style, seed, steps, progress)

    def listen(self, recording: Recording, progress: Progress = silently) -> Speech:
        samples = torch.from_numpy(recording.samples)
        return self._with_fallback(lambda: listen(self._network, self._encoder, samples, recording.duration, progress))

    def overhear(self, samples: np.ndarray, frames: int) -> Speech:
        """The last `frames` of a stream, given its recent samples in whole frames."""
        return self._with_fallback(lambda: overhear(self._network, self._encoder, torch.from_numpy(samples), frames))

    def perform(
        self,
        speech: Speech,
        style: AnyStyle | None = None,
        seed: int = 0,
        steps: int | None = None,
        progress: Progress = silently,
        direction: Direction | None = None,
    ) -> Take:
        direction = direction or Direction()
        return Performance(generate(self, speech, Draw(style, seed, steps), direction, progress), direction).baked()

    def sample(self, speech: Speech, draw: Draw, progress: Progress = silently) -> Take:
        """The learned part of a take alone: the mouth, the brows as they were filmed, and what was heard."""
        return self.sample_styles(speech, draw, [draw.style], progress)[0]

    def sample_styles(
        self, speech: Speech, draw: Draw, styles: Sequence[AnyStyle | None], progress: Progress = silently
    ) -> list[Take]:
        """The same draw in each of some styles, as one batch."""
        first = speech.resting_take()
        takes = [first, *(replace(first, values=first.values.copy()) for _ in styles[1:])]
        sampling = partial(self._sample, speech.heard, draw, styles, Chance.of(first, draw.seed), progress)
        for take, weights in zip(takes, self._with_fallback(sampling), strict=True):
            take.values[:, : len(SHAPES)] = weights[speech.inside]
        return takes

    def feel(self, speech: Speech, draw: Draw) -> dict[str, np.ndarray]:
        """What each emotion that the model has learned would add to a take: frames by `SHAPES`."""
        network = self._network
        if isinstance(network, FormantNetwork) or not network.design.emotions:
            return {}
        changes = self._with_fallback(
            lambda: emote(network, speech.heard.to(self._device), self._subjects([self.stylist.base(draw.style)]))
        )
        return {name: change[speech.inside] for name, change in changes.items()}

    def inpaint(self, speech: Speech, take: Take, free: np.ndarray, draw: Draw, progress: Progress = silently) -> Take:
        """A take from `sample`, drawn again in the frames that the mask `free` marks. The others stay as they are."""
        if not free.any():
            return take
        first, last = np.flatnonzero(free)[[0, -1]]
        span = slice(max(first - SURROUNDINGS, 0), min(last + 1 + SURROUNDINGS, len(take)))
        heard, before = speech.heard[:, speech.inside][:, span], take.values[span, : len(SHAPES)]
        chance = Chance.of(speech.during(span).resting_take(), draw.seed)
        held = Held(torch.from_numpy(before)[None], torch.from_numpy(~free[span])[None, :, None])
        (drawn,) = self._with_fallback(partial(self._sample, heard, draw, [draw.style], chance, progress, held))
        values = take.values.copy()
        values[span, : len(SHAPES)] += eased(free[span])[:, None] * (drawn - before)
        return replace(take, values=values)

    def _sample(
        self,
        heard: Tensor,
        draw: Draw,
        styles: Sequence[AnyStyle | None],
        chance: Chance,
        progress: Progress,
        held: Held | None = None,
    ) -> list[np.ndarray]:
        """For each style, frames by `SHAPES`."""

        def sample(names: list[str]) -> list[np.ndarray]:
            network, told, subjects = self._network, heard.to(self._device), self._subjects(names)
            if isinstance(network, FormantNetwork):
                return [uncrossed(regress(network, told, subject, draw, chance, progress)) for subject in subjects]
            return list(map(uncrossed, diffuse(network, told, subjects, draw, chance, progress, held)))

        return self.stylist.styled(styles, sample, heard[0, :, : len(PHONES)].numpy(), progress)

    def _subjects(self, styles: Sequence[str]) -> Tensor:
        return self._network.subjects.weight[[style_index(self.styles, style) for style in styles]]

    def _load(self, model: str | Path, encoder: Path | None, progress: Progress) -> None:
        self.model = model_file(model)
        self.edition = _edition(self.model)
        self.model_id = model_id(self.model)
        self._network = load_network(self.model)
        self._build_encoder = encoder_builder(self._network, encoder, progress)

    def _move_to_device(self) -> None:
        for part in self._network.to(self._device).modules():
            if isinstance(part, Block):
                part.quicken()
        self._encoder = self._build_encoder(self._device)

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


def _edition(path: Path) -> tuple[Path, int]:
    return path, path.stat().st_mtime_ns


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
