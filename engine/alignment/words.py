"""When each word of a transcript is said."""

import re
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..errors import LipwrightError
from ..progress import Progress, silently
from ..timing.runs import runs
from .pronunciation import Sound, is_english, probabilities, sounds
from .script import spoken_text
from .search import Expected, Matches, search

SKIPPING, STAYING, LEAVING, CHANCE = 2.0, 0.5, 8.0, 0.2
SETTLED, SETTLED_IF_GUESSED = 1.0, 0.65
"""See `Expected`. Sounds that are guessed from their letters never score as well as the dictionary's."""
SURE = 0.4
"""The least mean score, of a word's sounds and of its neighbours' sounds, for a confident match."""
FITTING, FITTING_IF_GUESSED = 0.5, 0.6
"""A transcript fits if over this share of its words is sure. Guessed sounds match more often by chance."""
COVERING = 0.8
"""A longer script fits too, if its sure words cover this share of the speech."""
PAUSE = frozenset(["SIL"])
SPARE_SOUNDS = 100_000
"""How many more sounds a text may have than its recording has frames: about a feature film's script."""
LONGEST_TRANSCRIPT = 1_000_000
"""Characters, which is about twenty hours of speech."""
LONGEST_WORD = 1000
"""Characters. Some scripts leave no spaces in a sentence."""

TYPED_BREAK = re.compile(r"(?<=[^\s.-])(?:-{2,}|\.{3,})(?=\w)")
"""A dash or an ellipsis as a plain keyboard has them, with no space after it."""
IDEOGRAPHS, KANA = "\u3400-\u9fff", "\u3040-\u30ff"
WORD = re.compile(
    rf"[{IDEOGRAPHS}][^\w\s]*|[{KANA}]+[^\w\s]*|[^\s{IDEOGRAPHS}{KANA}\u2013\u2014\u2026]+[\u2013\u2014\u2026]*"
)
"""Chinese and Japanese leave no spaces, so there each character, or each run of kana, is a word."""


class TimedWord(NamedTuple):
    text: str
    start: float
    """In frames."""
    end: float
    sure: bool


class Alignment(NamedTuple):
    text: str
    words: list[TimedWord]
    frames: np.ndarray
    """The frames that are aligned with a sound of a sure word."""
    sounds: list[Sound]
    """The sound of each of those frames."""
    fits: bool
    """Whether this is the recording's text: enough of its words are sure, or they cover enough of the speech."""

    def delayed(self, frames: int) -> "Alignment":
        """Move the alignment of a part to its place in the whole. No word starts before that part's first frame."""
        words = [
            word._replace(start=max(word.start, 0.5) + frames, end=max(word.end, 0.5) + frames) for word in self.words
        ]
        return self._replace(words=words, frames=self.frames + frames)

    @property
    def is_mismatch(self) -> bool:
        return bool(self.words) and not self.fits

    @property
    def warning(self) -> str:
        """A sentence on what does not match the sound, or "" if every word does."""
        if self.is_mismatch:
            return "The transcript does not match the sound, so the mouth follows only the sound."
        unsure = shorten(" ".join(word.text for word in self.words if not word.sure), 100, placeholder=" \u2026")
        return unsure and f"These words do not match the sound, so the mouth does not follow them: {unsure}"


def split_words(text: str) -> list[str]:
    words = WORD.findall(TYPED_BREAK.sub(r"\g<0> ", spoken_text(text)))
    return [word for word in words if re.search(r"[^\W_]|[&%+=@]", word)]


def normalised(text: str) -> str:
    """Return a form that is equal for texts that differ only in case, punctuation and what is not spoken."""
    return " ".join(re.findall(r"[\w&%+=@]+", " ".join(split_words(text)).casefold()))


def has_same_words(text: str, other: str) -> bool:
    return normalised(text) == normalised(other)


def align(text: str, posteriors: np.ndarray, progress: Progress = silently) -> Alignment:
    """Time every word against `(T, PHONES)` posteriors. Unmatched words share the time between their neighbours."""
    if len(text) > LONGEST_TRANSCRIPT:
        raise LipwrightError(f"A line's transcript can hold {LONGEST_TRANSCRIPT:,} characters at most.")
    if not (words := split_words(text)):
        return Alignment(text, [], np.zeros(0, int), [], fits=False)
    english = is_english(words)
    owners, row = zip((-1, PAUSE), *_spoken(words, english, len(posteriors) + SPARE_SOUNDS), strict=True)
    is_pause = np.array([sound is PAUSE for sound in row])
    rows = np.stack([probabilities(sound) for sound in row])
    settled = SETTLED if english else SETTLED_IF_GUESSED
    matches = search(Expected(rows, SKIPPING * ~is_pause, STAYING, LEAVING, CHANCE, settled), posteriors, progress)
    owner = np.where(is_pause, len(words), owners)

    starts, ends = np.full(len(words) + 1, np.inf), np.full(len(words) + 1, -np.inf)
    np.minimum.at(starts, owner[matches.sounds], matches.frames)
    np.maximum.at(ends, owner[matches.sounds], matches.frames + 1)
    sizes = np.bincount(owner, minlength=len(words) + 1)[:-1]
    sure = _confident(matches, owner, sizes)
    starts, ends = starts[:-1], ends[:-1]
    voice = 1 - posteriors[:, 0]
    _spread_unmatched(starts, ends, np.maximum(sizes, 1), voice)
    kept = np.append(sure, False)[owner[matches.sounds]]
    frames = matches.frames[kept]
    fitting = FITTING if english else FITTING_IF_GUESSED
    fits = bool(sure.mean() > fitting or voice[frames].sum() > COVERING * voice.sum())
    sure &= fits  # In another line's text, a word matches only by chance.
    timed = [TimedWord(*found) for found in zip(words, starts.tolist(), ends.tolist(), sure.tolist(), strict=True)]
    return Alignment(text, timed, frames, [row[sound] for sound in matches.sounds[kept]], fits)


def _spoken(words: list[str], english: bool, most: int) -> list[tuple[int, Sound]]:
    """List each expected sound with the index of its word."""
    spoken: list[tuple[int, Sound]] = []
    for number, word in enumerate(words):
        spoken += [(number, sound) for sound in (*sounds(word[:LONGEST_WORD], english), PAUSE)]
        if len(spoken) > most:
            raise LipwrightError("The transcript is far longer than its recording: keep only this line's words.")
    return spoken


def _confident(matches: Matches, owner: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Mark the confident words. Sounds count equally, and neighbours must match too, as short words match anywhere."""
    frames = np.bincount(matches.sounds, minlength=len(owner))
    scores = np.bincount(matches.sounds, matches.scores, len(owner)) / np.maximum(frames, 1) - (frames == 0) * SURE
    totals = np.bincount(owner, scores, len(sizes) + 1)[:-1]
    around = uniform_filter1d(totals, 5, mode="constant") - SURE * uniform_filter1d(1.0 * sizes, 5, mode="constant")
    return (totals > SURE * sizes) & (around > 0)


def _spread_unmatched(starts: np.ndarray, ends: np.ndarray, sizes: np.ndarray, voice: np.ndarray) -> None:
    """Divide the speech in each gap among its unmatched words, in proportion to their lengths."""
    said = np.cumsum([0, *(voice + 1e-3)])
    for first, stop in runs(np.isinf(starts)):
        low, high = int(ends[first - 1]) if first else 0, int(starts[stop]) if stop < len(starts) else len(voice)
        shares = np.cumsum([0, *sizes[first:stop]]) / sizes[first:stop].sum()
        amounts = said[low] + (0.02 + 0.96 * shares) * (said[high] - said[low])
        frames = np.interp(amounts, said[low : high + 1], np.arange(low, high + 1))
        starts[first:stop], ends[first:stop] = frames[:-1], frames[1:]
