"""Fitting a style to captured performances."""

from collections.abc import Sequence

import numpy as np

from ..errors import LipwrightError
from ..face.channels import SHAPES
from ..models.styling.file import MOST_CLIPS, RATE, FittedStyle, StyleClip
from ..models.styling.mixer import StyleMixer
from ..models.styling.restyle import TrainingPair, fit
from ..progress import Progress
from .examples import Example
from .habits import fit_habits

LEAST_SPEECH, AMPLE_SPEECH = 1, 10
"""Seconds."""


def learn_style(mixer: StyleMixer, name: str, examples: Sequence[Example], progress: Progress) -> FittedStyle:
    """Fit a style that makes the mixer's model move as the examples do."""
    if len(examples) > MOST_CLIPS:
        raise LipwrightError(f"A style takes {MOST_CLIPS:,} files at most. Half a minute of speech is enough.")
    clips, pairs, in_step, guides = list[StyleClip](), [], [], []
    for example in examples:
        progress(f"Fitting {name}", len(clips) / len(examples))
        sound = StyleClip.quantised(example.recording.samples)
        guide, phones = mixer.guide(sound, progress)
        aligned = example.in_step_with(guide)
        clips.append(StyleClip.of(sound, np.where(aligned.seen[:, None], aligned.take[SHAPES], np.nan)))
        pairs.append(TrainingPair(guide[SHAPES], phones, clips[-1].weights))
        in_step.append(aligned)
        guides.append(guide)
    seconds = sum(pair.counted.sum() for pair in pairs) / RATE
    if seconds < LEAST_SPEECH:
        raise LipwrightError(f"{examples[0].path} has too little speech with the face visible: give about 30 s.")
    description = f"Fitted to {seconds:.0f} s of speech" + ", which is little" * bool(seconds < AMPLE_SPEECH)
    fits = {mixer.fit_key: fit(pairs).ravel().tolist()}
    return FittedStyle.of(name, description, tuple(clips), fits, fit_habits(in_step, guides))
