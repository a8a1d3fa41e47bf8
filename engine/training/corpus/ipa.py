"""Transcribing a line of any language into the model's phones, through eSpeak NG's IPA."""

# ruff: noqa: RUF001
import re
import unicodedata
from itertools import groupby

from anyascii import anyascii

from .synthetic import espeak

# Each sound becomes the English phone that looks most like it, which is not always the one that sounds most like it.
SYMBOLS = {
    "P": "p", "B": "bɓβ", "M": "mɱ", "F": "fɸ", "V": "vʋ", "TH": "θ", "DH": "ð", "T": "tʈc", "D": "dɖɗɟɾɽ", "K": "kq",
    "G": "gɡɠɢɣ", "NG": "ŋɴ", "HH": "hɦħxχʔʕ", "CH": "ʧʨ", "JH": "ʤʥ", "SH": "ʃʂɕɬ", "ZH": "ʒʐʑ", "S": "sʦ", "Z": "zʣ",
    "N": "nɲɳ", "L": "lɫɭʎ", "R": "rɹɻʁʀ", "ER": "ɜɚ", "AA": "aɑ", "AE": "æ", "AH": "ʌəɐɤ", "EH": "ɛ", "EY": "e",
    "IH": "ɪɨɯᵻ", "IY": "i", "Y": "jʝ", "AO": "ɔɒ", "OW": "o", "UW": "uyʉ", "UH": "ʊʏøœɵ", "W": "wɥʍ",
}  # fmt: skip
PAIRS = {"tʃ": "CH", "tɕ": "CH", "dʒ": "JH", "dʑ": "JH", "c\N{COMBINING CEDILLA}": "HH"}
PHONE_OF = PAIRS | {symbol: phone for phone, symbols in SYMBOLS.items() for symbol in symbols}
VOICES = {
    "fr": "fr-fr", "zh-CN": "cmn", "zh-TW": "cmn", "zh-HK": "yue",
    # eSpeak NG lacks these, but knows a language with a like spelling.
    "cnh": "sw", "lg": "sw", "rw": "sw", "hsb": "cs", "rm-sursilv": "it", "rm-vallader": "it", "mn": "ky", "sah": "ky",
    "fy-NL": "nl",
}  # fmt: skip
UNSPELT = ("ab", "br", "dv", "kab", "th", "vot")


def voice_for(language: str) -> str | None:
    return None if language in UNSPELT else VOICES.get(language, language.split("-")[0])


def spell(text: str, language: str) -> tuple[tuple[str, ...], ...]:
    """Return the phones of each word, or nothing if eSpeak NG cannot read all of the text in that language."""
    if not (voice := voice_for(language)):
        return ()
    text = "".join(" " if unicodedata.category(letter)[0] in "PS" and letter not in "'’" else letter for letter in text)
    if voice == "cmn":  # It reads pinyin better than characters. Tones do not show on the lips.
        text, voice = " ".join(f"{anyascii(sign).lower()}1" for sign in text if sign.isalpha()), "cmn-latn-pinyin"
    ipa = unicodedata.normalize("NFD", espeak(text, voice, "-q", "--ipa").decode())
    if "(" in ipa:  # It switched to another language, to name a letter that it does not know.
        return ()
    ipa = ipa.replace("y", "ɨ") if voice == "ru" else ipa  # It writes ы as a rounded vowel.
    words = (re.findall("|".join(PHONE_OF), word) for word in ipa.split())
    return tuple(tuple(phone for phone, _ in groupby(map(PHONE_OF.__getitem__, word))) for word in words if word)
