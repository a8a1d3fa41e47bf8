"""Synthetic instrumental music, as examples of audio with no voice."""

from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...errors import import_extra

VOCAL_PROGRAMS = (52, 53, 54, 85, 91)
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
DRUMS = 9


class Band:
    def __init__(self, soundfont: Path) -> None:
        self.synth = import_extra("tinysoundfont", "train").Synth(gain=-14, samplerate=SAMPLE_RATE)
        self.font = self.synth.sfload(str(soundfont))

    def improvise(self, seconds: float, random: np.random.Generator) -> np.ndarray:
        """Synthesise one to four General MIDI instruments, each at its own tempo, in melodies or chords of one key."""
        synth, tick, key = self.synth, random.uniform(0.09, 0.2), random.integers(12)
        programs = random.choice(np.setdiff1d(np.arange(128), VOCAL_PROGRAMS), random.integers(1, 5))
        paces = random.choice([1, 2, 2, 4, 4, 8, 16, 32], len(programs))
        voices = random.choice([1, 1, 3], len(programs))
        degrees = random.integers(21, 45, len(programs))
        drums = random.random((16, 1)) < 0.5 * (random.random() < 0.4)
        kit = random.integers(35, 60, 16)
        for channel, program in enumerate(programs):
            synth.program_select(channel, self.font, 0, int(program))
        synth.program_select(DRUMS, self.font, 0, 0, is_drums=True)
        pieces = []
        for beat in range(round(seconds / tick)):
            for channel in np.flatnonzero(beat % paces == 0).tolist():
                synth.notes_off(channel)
                degrees[channel] = np.clip(degrees[channel] + random.integers(-2, 3), 16, 49)
                if beat == 0 or random.random() < 0.85:
                    for degree in degrees[channel] + 2 * np.arange(voices[channel]):
                        note = key + 12 * (degree // 7) + SCALE[degree % 7]
                        synth.noteon(channel, int(note), int(random.integers(60, 125)))
            if drums[beat % 16]:
                synth.noteon(DRUMS, int(kit[beat % 16]), 110)
            pieces.append(np.frombuffer(synth.generate(round(tick * SAMPLE_RATE)), np.float32).reshape(-1, 2).mean(1))
        synth.sounds_off()
        sound = np.concatenate(pieces)
        return sound * (0.1 / (sound.std() + 1e-6))
