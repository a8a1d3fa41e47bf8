"""What users of other lip-sync tools report, tried on the default model."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.direction import Direction
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.training.corpus.phones import Phone, align
from lipwright.engine.training.evaluation import measures, probes

SAID = "hello give me a few words or maybe a poem and watch both my lips move"
CHORD = dict(probes.voiceless([]))["a chord"]


@pytest.fixture
def perform(performer, encode):
    return lambda samples, **options: performer.perform(encode(samples), **options)


@pytest.fixture(scope="module")
def phones(line):
    return align(line, SAID)


def gap(take, start=0, end=np.inf):
    return lip_gap(take[SHAPES])[(take.times >= start) & (take.times < end)]


def spoken(name):
    """The English lines are in Piper's LJSpeech voice, and the others in eSpeak NG's."""
    return load_recording(Path(__file__).with_name("lines") / f"{name}.opus").samples


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE))


def aah(hertz, formants=(730, 1090, 2440, 3400)):
    """A sawtooth through resonators, which is not how training makes its cries. `hertz` is for each sample."""
    phase = 2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE
    sound = sum(np.sin(number * phase) / number for number in range(1, int(7000 / hertz.max())))
    for formant in formants:
        poles = np.exp((-90 + 2j * formant * np.array([1, -1])) * np.pi / SAMPLE_RATE)
        sound = signal.lfilter([1], np.poly(poles), sound)
    return 0.1 * sound / sound.std() * signal.windows.tukey(len(sound), 0.08 * SAMPLE_RATE / len(sound))


def note(pitch, seconds, vibrato):
    return aah(pitch * (1 + vibrato * np.sin(np.linspace(0, 11 * np.pi * seconds, seconds * SAMPLE_RATE))))


def test_the_mouth_rests_in_zeros_and_faint_noise_after_speech(perform, line):
    faint = 0.002 * np.random.default_rng(0).standard_normal(3 * SAMPLE_RATE)
    rest = gap(perform(np.r_[line, silence(3), faint]), len(line) / SAMPLE_RATE + 0.3)
    assert np.ptp(rest) < 0.3 and rest.max() < 1.5


def test_a_harder_line_still_closes_and_keeps_its_syllables(perform, line, phones):
    """The line has only nine closures, so this is a guard. `lipwright evaluate` measures each degradation."""
    mouths = []
    for degrade in probes.degradations([], np.random.default_rng(0)).values():
        take = perform(samples := degrade(line))
        scale = len(samples) / len(line)
        moved = [Phone(name, scale * start, scale * end) for name, start, end in phones]
        mouths.append(measures.MouthCurves(take[SHAPES], gap(take), 50, moved))
    assert measures.closed(mouths) >= 0.8
    assert min(measures.closed([mouth]) for mouth in mouths) > 0.6
    assert min(measures.syllables([mouth]) for mouth in mouths) >= 0.85


@pytest.mark.parametrize("joy", [0, 1])
@pytest.mark.parametrize(
    ("name", "syllables"),
    [("mama-bought-bob-a-map", 6), ("papa-boit-maman-mange-ma-pomme", 8), ("mama-mai-mianbao-baba-bu-pa", 9)],
)
def test_the_lips_shut_before_syllables_that_start_on_them_in_any_language_or_mood(perform, name, syllables, joy):
    gaps = gap(perform(spoken(name), direction=Direction().with_emotions({"joy": joy})))
    shut = gaps[(gaps <= 2) | (gaps > 2.5)] <= 2
    assert syllables - 2 <= (shut[:-1] & ~shut[1:]).sum() <= syllables + 1


def test_th_brings_the_tongue_out(perform):
    take = perform(spoken("three-thin-thieves"))
    assert take["tongueOut"].max() > 0.3 and take["tongueOut"][take.times > 1].max() < 0.1


@pytest.mark.parametrize(("pitch", "vibrato"), [(120, 0), (220, 0.02), (440, 0.03), (660, 0.04)])
def test_a_held_note_holds_the_jaw_open_without_jitter(perform, pitch, vibrato):
    take = perform(np.r_[silence(0.5), note(pitch, 2, vibrato), silence(0.5)])
    held = (take.times > 0.75) & (take.times < 2.25)
    assert take["jawOpen"][held].min() > 0.15 and take[SHAPES].min() >= 0
    assert np.abs(np.diff(gap(take)[held])).max() < 1


def test_the_mouth_waits_through_an_introduction_for_the_singer(perform):
    take = perform(0.3 * CHORD[: 6 * SAMPLE_RATE] + np.r_[silence(4), note(262, 2, 0.02)])
    assert gap(take, 0, 3.7).max() < 1.5
    assert gap(take, 4.3, 5.7).min() > 6


def test_a_scream_opens_wider_than_speech(perform, line):
    along = np.linspace(0, 1, SAMPLE_RATE)
    rough = 1 + 0.02 * signal.resample(np.random.default_rng(0).standard_normal(200), SAMPLE_RATE)
    scream = aah((600 + 300 * np.sqrt(np.sin(np.pi * along))) * rough, (950, 1500, 2900, 3900))
    screamed = gap(perform(np.r_[silence(0.4), scream, silence(0.4)]), 0.6, 1.2)
    assert np.median(screamed) > np.percentile(gap(perform(line)), 95)


def test_the_lips_stay_apart_through_laughter(perform):
    bursts = [np.r_[aah(np.linspace(pitch, 0.8 * pitch, 1600)), silence(0.1)] for pitch in range(330, 210, -15)]
    voice = np.concatenate(bursts)
    breath = signal.lfilter(
        *signal.butter(2, (700, 3000), "bandpass", fs=SAMPLE_RATE), np.random.default_rng(0).standard_normal(len(voice))
    )
    assert gap(perform(np.r_[silence(0.4), voice + 0.02 * breath, silence(0.4)]), 0.55, 1.8).min() > 3


def test_the_lips_rest_through_a_chord_that_stops_as_speech_starts(perform, line):
    assert np.ptp(gap(perform(probes.introduced(line, 4)), 0, 3.7)) < 1.5


def test_calm_reading_has_no_effort_and_a_whisper_less_at_any_level(perform, line):
    calm, quiet, whisper = perform(line), perform(line / 30), perform(probes.whispered(line, np.random.default_rng(0)))
    spoken = calm["sil"] < 0.5
    assert abs(calm["effort"][spoken].mean()) < 0.2 and whisper["effort"][spoken].mean() < -0.4
    assert np.abs(quiet["effort"] - calm["effort"])[spoken].max() < 0.05
    assert np.percentile(gap(whisper), 95) < 0.85 * np.percentile(gap(calm), 95)
