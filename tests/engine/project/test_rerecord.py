"""Transcripts and re-recording, with the real model on the sample line."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from lipwright.engine import (
    Audio,
    Draw,
    Line,
    Project,
    generate,
    load_project,
    load_recording,
    rerecord,
    save_project,
    transcribed,
)
from lipwright.engine.direction import Gesture
from lipwright.engine.layers.generation import resample
from lipwright.engine.project import Marker

RATE = 16_000


@pytest.fixture(scope="module")
def spoken(performer, sample):
    recording = load_recording(sample)
    speech = performer.listen(recording)
    line = Line.of(Audio.of(recording)).with_new_variant(Draw(seed=3), generate(performer, speech, Draw(seed=3)))
    return transcribed(line, soundfile.SoundFile(sample).title, speech), recording.samples


@pytest.fixture
def again(performer, tmp_path):
    def again(line, samples, name="new.wav"):
        soundfile.write(tmp_path / name, samples, RATE)
        recording = load_recording(tmp_path / name)
        return rerecord(line, Audio.of(recording), performer.listen(recording), performer)

    return again


def middle(word):
    return (word.start + word.end) / 2


def test_the_samples_words_lie_on_its_sound(spoken):
    line, samples = spoken
    assert [word.text for word in line.words] == line.transcript.split()
    assert np.mean([word.sure for word in line.words]) > 0.9
    energy = sum(np.square(samples[round(word.start * RATE) : round(word.end * RATE)]).sum() for word in line.words)
    assert energy > 0.98 * np.square(samples).sum()


def test_all_follows_a_later_slower_and_deeper_reading_with_the_old_audio_gone(spoken, again, tmp_path):
    line, samples = spoken
    times = [middle(word) for word in line.words]
    direction = line.direction.with_key("joy", times[1], 0.8).with_key("jawOpen", times[2], 0.3, "add")
    direction = direction.with_event(Gesture("nod", times[3], times[5])).with_event(
        line.variant.generated.pin(times[4])
    )
    line = replace(line, direction=direction).with_marker(Marker(times[-2], "beat")).with_trim(times[0])
    line = line.with_variant(replace(line.variant, name="Best", starred=True))
    save_project(Project((line,)).with_moved(line.audio.file, tmp_path / "gone.wav"), tmp_path / "a.lipwright")

    slower = np.concatenate([np.zeros(RATE), soxr.resample(samples, RATE, 1.2 * RATE)])
    moved = again(load_project(tmp_path / "a.lipwright").lines[0], slower)

    def moments(line):
        others = [line.direction.gestures[0].end, line.markers[0].time, float(line.trim_start)]
        return np.array([*(time for time, _ in line.direction.moments()), *others, *map(middle, line.words)])

    np.testing.assert_allclose(moments(moved), 1 + 1.2 * moments(line), atol=0.07)
    assert moved.doubts == ()
    assert (moved.variant.name, moved.variant.starred, moved.variant.draw.seed) == ("Best", True, 3)
    assert moved.variant.generated.duration == moved.audio.duration
    (pin,) = moved.direction.pins
    assert moved.variant.generated.pin(pin.time).pose == pytest.approx(pin.pose, abs=1e-5)


def test_a_key_on_words_that_were_cut_is_kept_and_doubted(spoken, again):
    line, samples = spoken
    first, cut, last = line.words[0], line.words[3:6], line.words[-1]
    direction = line.direction
    for word in (first, cut[1], last):
        direction = direction.with_key("anger", middle(word), 0.5)
    start, end = cut[0].start, cut[-1].end
    moved = again(replace(line, direction=direction), np.delete(samples, slice(round(start * RATE), round(end * RATE))))
    keys = [key.time for key in moved.direction.curve("anger").keys]
    np.testing.assert_allclose(keys, [middle(first), start, middle(last) - (end - start)], atol=0.1)
    (doubt,) = moved.doubts
    assert doubt.time == keys[1] and "Anger key" in doubt.reason


def test_words_added_beyond_the_trim_are_pointed_out(spoken, again):
    line, samples = spoken
    line = line.with_trim(0, line.words[-1].end + 0.02)
    moved = again(line, np.concatenate([samples, samples[:RATE]]))
    assert moved.trim_end == pytest.approx(line.trim_end, abs=0.06)
    assert any("leaves out more speech" in doubt.reason for doubt in moved.doubts)


def test_a_converted_copy_keeps_the_approved_take(spoken, again):
    line, samples = spoken
    relinked = again(line, samples / 2, "copy.ogg")
    assert relinked == replace(line, audio=relinked.audio)
    assert relinked.audio.path.name == "copy.ogg"


def test_the_end_of_a_take_can_be_resampled_from_a_slightly_shorter_copy(spoken, again, performer):
    line, samples = spoken
    relinked = again(line, samples[:-800])
    generated, speech = relinked.variant.generated, performer.listen(relinked.audio.recording())
    assert generated is line.variant.generated
    drawn = resample(performer, speech, generated, Draw(seed=4), line.direction, 3, float(line.duration))
    assert drawn.values.shape == generated.values.shape and (drawn.values != generated.values).any()


def test_silence_moves_nothing_silently(spoken, again):
    line = spoken[0].with_marker(Marker(1))
    moved = again(line, np.zeros(RATE))
    assert len(moved.markers) == len(moved.doubts) == 1
    assert [word.sure for word in moved.words] == [False] * len(line.transcript.split())


@pytest.fixture(scope="module")
def excerpt(spoken, performer, tmp_path_factory):
    """A line that is the second of three readings in one recording, and the only one with noise."""
    line, samples = spoken
    noisy = samples + np.random.default_rng(0).normal(0, samples.std() / 8, len(samples))
    soundfile.write(path := tmp_path_factory.mktemp("twice") / "a.wav", np.concatenate([samples, noisy, samples]), RATE)
    speech = performer.listen(recording := load_recording(path))
    long = Line.of(Audio.of(recording)).with_new_variant(Draw(), generate(performer, speech, Draw()))
    return transcribed(long.with_trim(line.duration, 2 * line.duration), line.transcript, speech)


def test_words_stay_in_the_trim_although_they_are_said_more_clearly_elsewhere(spoken, excerpt):
    expected = np.array([*map(middle, spoken[0].words)]) + float(excerpt.trim_start)
    np.testing.assert_allclose([*map(middle, excerpt.words)], expected, atol=0.1)


def test_a_pickup_replaces_only_the_trimmed_part_of_a_long_recording(spoken, excerpt, again):
    line, samples = spoken
    moved = again(excerpt.with_marker(Marker(middle(excerpt.words[5]), "")), samples)
    assert float(moved.duration) == pytest.approx(float(line.duration), abs=0.1)
    assert moved.markers[0].time == pytest.approx(middle(line.words[5]), abs=0.1)
