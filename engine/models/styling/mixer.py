"""Generating fitted and blended styles from a model's own, and fitting styles to that model."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import Recording
from ...face.channels import SHAPES
from ...face.take import Take
from ...layers.habits import Habits
from ...progress import Progress
from .choice import AnyStyle, Single, shares
from .file import FittedStyle, StyleClip
from .habits import habits_named
from .restyle import FEATURES, METHOD, MOVES, TrainingPair, fit, restyled

KEPT_FITS = 16


class StyleMixer:
    def __init__(
        self, default: str, model_id: str, likeliest: Callable[[Recording, Progress], tuple[Take, np.ndarray]]
    ) -> None:
        """Make a mixer. `likeliest` gives a recording's likeliest take in the `default` style, and its phones."""
        self._default, self.fit_key, self._likeliest = default, f"{model_id.rpartition('@')[2]}-{METHOD}", likeliest
        self._fits: dict[FittedStyle, np.ndarray] = {}

    def styled(
        self,
        styles: Sequence[AnyStyle | None],
        sample: Callable[[list[str]], list[np.ndarray]],
        phones: np.ndarray,
        progress: Progress,
    ) -> list[np.ndarray]:
        """Return (T, SHAPES) weights for each style.

        `sample` generates the model's own styles from the same noise, so lips that close in each of them also close in
        a blend.
        """
        mixes = [shares(self._default if style is None else style) for style in styles]
        changes = {part: self._fit(part, progress) for mix in mixes for part in mix if isinstance(part, FittedStyle)}
        names = list(dict.fromkeys(self.base(part) for mix in mixes for part in mix))
        drawn: dict[Single, np.ndarray] = dict(zip(names, sample(names), strict=True))
        drawn |= {own: restyled(drawn[self.base(own)], phones, change) for own, change in changes.items()}
        return [_mixed(drawn, mix) for mix in mixes]

    def habits(self, style: AnyStyle | None) -> Habits:
        mix = shares(self._default if style is None else style).items()
        return Habits.blend(
            [(habits_named(part) if isinstance(part, str) else part.habits, share) for part, share in mix]
        )

    def base(self, style: AnyStyle | None) -> str:
        """Name the model's own style that `style` is mainly based on."""
        first = next(iter(shares(style)), None)
        return first if isinstance(first, str) else self._default

    def _fit(self, style: FittedStyle, progress: Progress) -> np.ndarray:
        if (change := self._fits.get(style)) is None:
            contents = style.contents
            change = np.array(contents.fits.get(self.fit_key, ()), np.float32)
            if change.size != FEATURES * len(MOVES):
                change = fit([self._pair(clip, progress) for clip in contents.clips])
            change = change.reshape(FEATURES, -1)
            self._fits = dict(list(self._fits.items())[1 - KEPT_FITS :]) | {style: change}
        return change

    def _pair(self, clip: StyleClip, progress: Progress) -> TrainingPair:
        guide, phones = self.guide(clip.samples, progress)
        frames = min(len(guide), len(clip.weights))
        return TrainingPair(guide[SHAPES][:frames], phones[:frames], clip.weights[:frames])

    def guide(self, samples: np.ndarray, progress: Progress) -> tuple[Take, np.ndarray]:
        return self._likeliest(Recording(Path(), None, samples, Fraction(len(samples), SAMPLE_RATE)), progress)


def _mixed(drawn: dict[Single, np.ndarray], mix: dict[Single, float]) -> np.ndarray:
    first, *others = mix
    return sum((mix[part] * (drawn[part] - drawn[first]) for part in others), drawn[first])
