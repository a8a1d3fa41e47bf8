"""The phones of a written word, from the dictionary or else guessed from its letters."""

import re
from functools import cache

import numpy as np
from anyascii import anyascii

from ..audio.dictionary import dictionary
from ..models.phones import PHONES, VISEME_OF_PHONE
from .numbers import spelled_out

Sound = frozenset[str]
"""The alternative phones for one position in a word."""

LETTERS = {
    "a": "AA AE AH EY", "b": "B", "c": "K S CH", "d": "D DH", "e": "EH EY AH IH IY", "f": "F", "g": "G JH ZH HH",
    "h": "HH K", "i": "IY IH Y AY", "j": "JH Y ZH HH", "k": "K", "l": "L", "m": "M", "n": "N NG", "o": "OW AO AA AH",
    "p": "P", "q": "K CH", "r": "R ER D", "s": "S Z SH", "t": "T", "u": "UW UH AH W", "v": "V F B", "w": "W V",
    "x": "K S SH", "y": "Y IY IH AY", "z": "Z S TH",
    "sch": "SH", "sh": "SH", "ch": "CH SH K HH", "zh": "ZH JH", "th": "TH DH T", "ph": "F", "kh": "HH K", "ck": "K",
    "ng": "NG", "qu": "K", "ee": "IY EY", "ea": "IY EH", "oo": "UW UH OW", "ou": "UW AW OW", "au": "AW AO OW",
    "eau": "OW", "ai": "AY EY EH", "ay": "EY AY", "ei": "AY EY", "ie": "IY EH", "eu": "OY UH ER AH",
}  # fmt: skip
"""The phones that letters stand for in various languages, which is accurate enough to locate a word."""

SPELLING = re.compile("|".join(sorted(LETTERS, key=len, reverse=True)))
TITLES = {"dr": "doctor", "sgt": "sergeant", "lt": "lieutenant", "capt": "captain", "prof": "professor"}
SAME_VISEME = 0.1
"""The probability given to phones with the same viseme, since the model confuses those with each other."""


def parts(word: str) -> list[str]:
    """Transliterate a word from any script, and split it into runs of Latin letters."""
    return re.findall(r"[a-z]+(?:'[a-z]+)*", anyascii(word).lower())


def is_english(words: list[str]) -> bool:
    """Tell whether most long words are in the dictionary. Short ones of any language often are, as abbreviations."""
    long = [part for word in words for part in parts(word) if len(part) > 3]
    return sum(part in dictionary() for part in long) >= 0.6 * len(long)


def sounds(word: str, english: bool) -> list[Sound]:
    if not english:
        # The language of a number is unknown, so each digit matches any three phones.
        anything = [frozenset(PHONES[1:])] * 3 * len(re.findall(r"\d", word))
        return [sound for part in parts(word) for sound in _guessed(part)] + anything
    return [sound for part in parts(spelled_out(word.lower())) for sound in _in_english(TITLES.get(part, part))]


@cache
def probabilities(sound: Sound) -> np.ndarray:
    own = np.isin(PHONES, list(sound))
    similar = np.isin(VISEME_OF_PHONE, VISEME_OF_PHONE[own])
    return ((1 - SAME_VISEME) * own / own.sum() + SAME_VISEME * similar / similar.sum()).astype(np.float32)


def _in_english(part: str) -> list[Sound]:
    if listed := _listed(part):
        return listed
    is_initials = not re.search("[aeiouy]", part)
    return [sound for letter in part for sound in _listed(letter)] if is_initials else _guessed(part)


def _listed(part: str) -> list[Sound]:
    """Look up a word, and merge phone by phone those of its pronunciations that are as long as the first."""
    ways = [way.split() for key in (part, f"{part}(2)", f"{part}(3)") if (way := dictionary().get(key))]
    return [frozenset(phones) for phones in zip(*(way for way in ways if len(way) == len(ways[0])), strict=True)]


def _guessed(part: str) -> list[Sound]:
    single = re.sub(r"([^aeiou])\1+", r"\1", part)
    return [frozenset(LETTERS[letters].split()) for letters in SPELLING.findall(single)]
