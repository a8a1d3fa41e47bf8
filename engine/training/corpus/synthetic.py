"""Speech from eSpeak NG: English lines, and nonsense with the sounds and rhythms of other languages."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from ...audio.recording import load_recording
from ...errors import LipwrightError

LATIN = (
    *("de", "es", "fr", "pt", "nl", "sv", "da", "pl", "cs", "hu", "fi", "tr", "ro", "id", "sw", "vi", "cy"),
    "cmn-latn-pinyin",
)
SCRIPTS = {"ja": ("あ", "ん"), "ko": ("가", "힣"), "hi": ("क", "ह"), "ar": ("ب", "ي"), "ru": ("а", "я")}  # noqa: RUF001
LANGUAGES = (*LATIN, *SCRIPTS, "ja", "ko", "cmn-latn-pinyin")
VARIANTS = ("", *(f"m{n}" for n in range(1, 8)), *(f"f{n}" for n in range(1, 6)), "klatt", "klatt2", "klatt3")
ONSETS = (*"bpmfvdtnlgkhjrszwy", "ch", "sh", "")
RIMES = (*"aeiou", *"aeiou", "ai", "ao", "ei", "ou", "an", "en", "in", "ang", "ong", "uo", "ie")


def nonsense(language: str, random: np.random.Generator) -> str:
    def syllable() -> str:
        if language in SCRIPTS:
            first, last = SCRIPTS[language]
            return chr(random.integers(ord(first), ord(last)))
        tone = str(random.integers(1, 5)) if language.startswith("cmn") else ""
        return random.choice(ONSETS) + random.choice(RIMES) + tone

    def word() -> str:
        spelled = "".join(syllable() for _ in range(random.integers(1, 4)))
        return (str(random.integers(200)) if random.random() < 0.1 else spelled) + "," * (random.random() < 0.12)

    return " ".join(word() for _ in range(12))


def speak(text: str, language: str, random: np.random.Generator) -> np.ndarray:
    """In a random voice, at a random pace and pitch."""
    voice = f"{language}+{random.choice(VARIANTS)}".rstrip("+")
    options = ["-v", voice, "-s", str(random.integers(130, 240)), "-p", str(random.integers(25, 80))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "line.wav")
        try:
            subprocess.run(["espeak-ng", *options, "-w", path, "--stdin"], input=text.encode(), check=True)
        except FileNotFoundError:
            raise LipwrightError("Training needs the program espeak-ng, which is not installed.") from None
        return load_recording(path).samples
