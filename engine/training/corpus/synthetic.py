"""Running eSpeak NG, as training data for users' synthetic voices."""

import io
import subprocess

import numpy as np
import soundfile
import soxr

from ...audio import SAMPLE_RATE

VARIANTS = ("", *(f"m{n}" for n in range(1, 8)), *(f"f{n}" for n in range(1, 6)), "klatt", "klatt2", "klatt3")


def espeak(text: str, voice: str, *options: str) -> bytes:
    command = ["espeak-ng", "-v", voice, *options, "--stdin"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def speak(text: str, voice: str, random: np.random.Generator) -> np.ndarray:
    """Return samples at `SAMPLE_RATE`, in a random variant of the voice and at a random pace and pitch."""
    options = "-s", str(random.integers(130, 220)), "-p", str(random.integers(25, 80)), "--stdout"
    wav = espeak(text, f"{voice}+{random.choice(VARIANTS)}".rstrip("+"), *options)
    return soxr.resample(*soundfile.read(io.BytesIO(wav), dtype="float32"), SAMPLE_RATE)
