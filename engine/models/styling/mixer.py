"""Performing any style by way of a model's own, and fitting new ones to that model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import Recording
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...face.take import Take
from ...progress import Progress
from .choice import AnyStyle, Single, shares
from .file import MOST_CLIPS, RATE, Clip, OwnStyle
from .restyle import FEATURES, METHOD, MOVES, Attempt, fit, restyled

if TYPE_CHECKING:
    from ...capture.examples import Example

LEAST_SPEECH, AMPLE_SPEECH = 1, 10
"""Seconds."""
KEPT_FITS = 16


class Stylist:
    def __init__(
        self, default: str, model_id: str, likeliest: Callable[[Recording, Progress], tuple[Take, np.ndarray]]
    ) -> None:
        """`likeliest` gives the `default` style's likeliest take of a recording, and its (T, PHONES) probabilities."""
        self._default, self._key, self._likeliest = default, f"{model_id.rpartition('@')[2]}-{METHOD}", likeliest
        self._fits: dict[OwnStyle, np.ndarray] = {}

    def styled(
        self,
        styles: Sequence[AnyStyle | None],
        sample: Callable[[list[str]], list[np.ndarray]],
        phones: np.ndarray,
        progress: Progress,
    ) -> list[np.ndarray]:
        """`sample` draws the model's own styles from one noise, so lips that meet in each meet in a blend of them."""
        mixes = [shares(self._default if style is None else style) for style in styles]
        changes = {part: self._fit(part, progress) for mix in mixes for part in mix if isinstance(part, OwnStyle)}
        names = list(dict.fromkeys(self.base(part) for mix in mixes for part in mix))
        drawn: dict[Single, np.ndarray] = dict(zip(names, sample(names), strict=True))
        drawn |= {own: restyled(drawn[self.base(own)], phones, change) for own, change in changes.items()}
        return [_mixed(drawn, mix) for mix in mixes]

    def base(self, style: AnyStyle | None) -> str:
        """The one of the model's own that has most say in it."""
        first = next(iter(shares(style)), None)
        return first if isinstance(first, str) else self._default

    def learn(self, name: str, examples: Sequence[Example], progress: Progress) -> OwnStyle:
        if len(examples) > MOST_CLIPS:
            raise LipwrightError(f"A style takes {MOST_CLIPS:,} files at most, and half a minute will do.")
        clips, attempts = list[Clip](), []
        for example in examples:
            progress(f"Fitting {name}", len(clips) / len(examples))
            sound = Clip.quantised(example.recording.samples)
            guide, phones = self._perform(sound, progress)
            aligned = example.in_step_with(guide)
            clips.append(Clip.of(sound, np.where(aligned.seen[:, None], aligned.take[SHAPES], np.nan)))
            attempts.append(Attempt(guide[SHAPES], phones, clips[-1].weights))
        seconds = sum(attempt.counted.sum() for attempt in attempts) / RATE
        if seconds < LEAST_SPEECH:
            raise LipwrightError(f"{examples[0].path} shows too little of a face that speaks: give half a minute.")
        description = f"Fitted to {seconds:.0f} s of speech" + ", which is little" * bool(seconds < AMPLE_SPEECH)
        return OwnStyle.of(name, description, tuple(clips), {self._key: fit(attempts).ravel().tolist()})

    def _fit(self, style: OwnStyle, progress: Progress) -> np.ndarray:
        if (change := self._fits.get(style)) is None:
            contents = style.contents
            change = np.array(contents.fits.get(self._key, ()), np.float32)
            if change.size != FEATURES * len(MOVES):
                change = fit([self._attempt(clip, progress) for clip in contents.clips])
            change = change.reshape(FEATURES, -1)
            self._fits = dict(list(self._fits.items())[1 - KEPT_FITS :]) | {style: change}
        return change

    def _attempt(self, clip: Clip, progress: Progress) -> Attempt:
        guide, phones = self._perform(clip.samples, progress)
        frames = min(len(guide), len(clip.weights))
        return Attempt(guide[SHAPES][:frames], phones[:frames], clip.weights[:frames])

    def _perform(self, samples: np.ndarray, progress: Progress) -> tuple[Take, np.ndarray]:
        return self._likeliest(Recording(Path(), None, samples, Fraction(len(samples), SAMPLE_RATE)), progress)


def _mixed(drawn: dict[Single, np.ndarray], mix: dict[Single, float]) -> np.ndarray:
    first, *others = mix
    return sum((mix[part] * (drawn[part] - drawn[first]) for part in others), drawn[first])
