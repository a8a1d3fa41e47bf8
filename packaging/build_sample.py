"""Synthesise assets/sample.flac with Piper's LJSpeech voice, whose recordings are in the public domain."""

from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

TEXT = "Hello! Give me a few words, or maybe a poem, and watch both my lips move."
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
OUTPUT = Path(__file__).parents[1] / "assets" / "sample.flac"
PAUSE = 0.25
"""Seconds of silence around each sentence, in which the face comes to rest."""


def main() -> None:
    model, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    voice = PiperVoice.load(model, config)
    rate = voice.config.sample_rate
    pause = np.zeros(round(PAUSE * rate), np.float32)
    pieces = [pause]
    for sentence in voice.synthesize(TEXT, SynthesisConfig(volume=0.7)):
        pieces += [sentence.audio_float_array, pause]
    with soundfile.SoundFile(OUTPUT, "w", rate, channels=1, subtype="PCM_16") as file:
        file.title = TEXT
        file.write(np.concatenate(pieces))


if __name__ == "__main__":
    main()
