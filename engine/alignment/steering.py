"""Correcting the phones that a model detected with those of a transcript."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..models.phones import SHUT_PHONES
from ..progress import Progress, silently
from ..system.log import LOG
from .pronunciation import probabilities
from .words import Alignment, align

if TYPE_CHECKING:
    from ..models.speech import Speech

UNWRITTEN = 0.01
"""The prior odds of any other phone against the transcript's."""
CERTAIN = 0.7
"""A closure that is detected with this probability is not corrected, since the transcript may be wrong."""


def steered(speech: Speech, text: str, progress: Progress = silently) -> Speech:
    """Correct the phones of an encoded recording with its transcript, wherever the sound matches the words.

    Words that do not match are logged as a warning.

    Args:
        speech: The recording, as `performer.listen(recording)`.
        text: What is said, as plain text, a script or subtitles. Speakers' names and stage directions are skipped.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.

    Returns:
        The `Speech` to pass to `perform`, `generate` or `resample`. Its `transcript` is the text. If the text has
        no words, or most do not match, `speech` is returned unchanged.

    Raises:
        LipwrightError: The text has over a million characters, or is far longer than the recording.
    """
    alignment = align(text, speech.phones, progress)
    if alignment.warning:
        LOG.warning(alignment.warning)
    return corrected(speech, alignment)


def corrected(speech: Speech, alignment: Alignment) -> Speech:
    if not alignment.fits:
        return speech
    result = replace(speech, conditioning=speech.conditioning.clone(), transcript=alignment.text)
    correct(result.phones, alignment)
    return result


def correct(phones: np.ndarray, alignment: Alignment) -> None:
    """Apply Bayes' rule to each frame of a sure word, in place, with the aligned sound as the prior."""
    if alignment.fits:
        priors, detected = np.stack([probabilities(sound) for sound in alignment.sounds]), phones[alignment.frames]
        priors[detected[:, 1:SHUT_PHONES].sum(1) > CERTAIN] = 1
        posteriors = detected * (priors / priors.max(1, keepdims=True) + UNWRITTEN)
        phones[alignment.frames] = posteriors / posteriors.sum(1, keepdims=True)
