from dataclasses import replace

import numpy as np
import pytest
import soundfile

from lipwright.engine import (
    Audio,
    Direction,
    Draw,
    Line,
    Performer,
    Project,
    generate,
    load_project,
    load_recording,
    rerecord,
    save_project,
    steered,
)
from lipwright.engine.alignment.words import align
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.layers.generation import resample
from lipwright.engine.models.phones import PHONES

BILABIALS = [PHONES.index(phone) for phone in "PBM"]


def frames_of(alignment, *phones):
    return alignment.frames[[sound <= set(phones) for sound in alignment.sounds]]


def mislabelled(speech, frames, phone, share):
    wrong = replace(speech, conditioning=speech.conditioning.clone())
    wrong.phones[frames] = (1 - share) * wrong.phones[frames] + share * (np.array(PHONES) == phone)
    return wrong


def least_gaps(take, frames):
    """In each run of the frames, and one frame each way."""
    gap, runs = lip_gap(take.values), np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
    return np.array([gap[run[0] - 1 : run[-1] + 2].min() for run in runs])


def test_the_text_restores_missed_closures_and_removes_a_false_one(performer, speech, text):
    alignment = align(text, speech.phones)
    closures, tongue = frames_of(alignment, *"PBM"), frames_of(alignment, "S", "Z")[:4]
    closures = closures[speech.phones[closures][:, BILABIALS].sum(1) > 0.5]
    wrong = mislabelled(mislabelled(speech, closures, "ZH", 0.9), tongue, "P", 0.6)
    before = wrong.phones.copy()
    right = steered(wrong, text)
    assert right.phones[closures][:, BILABIALS].sum(1).mean() > 0.6 and right.phones[tongue][:, BILABIALS].max() < 0.1
    take = performer.sample(right, Draw())
    assert least_gaps(take, closures).max() < 2 < lip_gap(take.values)[tongue].min()
    assert right.transcript == text and not wrong.transcript and np.array_equal(wrong.phones, before)


def test_a_closure_that_the_model_is_certain_of_stays(speech, text):
    frames = frames_of(align(text, speech.phones), "S", "Z")[:2]
    wrong = mislabelled(speech, frames, "P", 0.9)
    assert steered(wrong, text).phones[frames, PHONES.index("P")].min() > 0.85


def test_a_model_that_ignores_the_phones_follows_the_text_too_and_in_a_resample(sample, text):
    formant = Performer("formant", "cpu")
    speech = formant.listen(load_recording(sample))
    gap = lip_gap(formant.sample(speech, Draw()).values)
    closure = gap.argmax() + np.arange(-1, 2)
    with_text = replace(mislabelled(speech, closure, "M", 1), transcript=text)
    generated = generate(formant, with_text, Draw())
    time = closure[1] / speech.rate
    again = resample(formant, with_text, generated, Draw(seed=1), Direction(), time - 0.4, time + 0.4)
    assert gap[closure].min() > 5 and all(least_gaps(each.take, closure)[0] < 2 for each in (generated, again))
    assert steered(speech, text).transcript == text


@pytest.mark.parametrize("other", ["Maybe tomorrow it will be cold, mama, but I bought a purple umbrella.", "Bob"])
def test_another_text_changes_nothing_and_is_flagged(speech, other, caplog):
    assert steered(speech, other) is speech and "does not match the sound" in caplog.text
    assert [word.sure for word in align(other, speech.phones).words] == [False] * len(other.split())


def test_a_text_with_no_words_changes_nothing_and_is_not_flagged(speech, caplog):
    assert steered(speech, "") is steered(speech, "[sighs]") is speech and not caplog.text


def test_a_wrong_word_is_named_and_its_frames_stay(speech, text, caplog):
    words = text.split()
    place = max(range(len(words)), key=lambda place: len(words[place]))
    word = align(text, speech.phones).words[place]
    words[place] = "chihuahua"
    middle = round((word.start + word.end) / 2)
    changed = steered(speech, " ".join(words))
    assert caplog.messages[0].endswith("them: chihuahua") and not np.array_equal(changed.phones, speech.phones)
    assert np.array_equal(changed.phones[middle], speech.phones[middle])


@pytest.mark.parametrize("language", ["nl", "ru"])
def test_other_languages_are_spelt_out(performer, shared, language):
    rows = [row.split("\t") for row in (shared / "data/languages/transcripts.tsv").read_text("utf-8").splitlines()]
    lines = [(clip, text) for clip, _, text in rows if clip.startswith(f"{language}/")][:5]
    phones = [performer.listen(load_recording(shared / f"data/languages/{clip}.opus")).phones for clip, _ in lines]
    fits = np.array([[align(text, each).fits for _, text in lines] for each in phones])
    assert fits.trace() >= 4 and fits.sum() - fits.trace() <= 2


def test_a_take_keeps_its_text_when_saved_and_rerecorded(performer, speech, sample, text, tmp_path):
    with_text = steered(speech, text)
    line = Line.of(Audio.of(load_recording(sample))).with_new_variant(Draw(), generate(performer, speech, Draw()))
    line = line.with_new_variant(Draw(), generate(performer, with_text, Draw()), with_text.transcript)
    save_project(Project((line,)), tmp_path / "scene.lipwright")
    assert [each.transcript for each in load_project(tmp_path / "scene.lipwright").lines[0].variants] == ["", text]
    assert rerecord(line, line.audio, speech, performer).variants == line.variants

    samples, rate = soundfile.read(sample)
    soundfile.write(tmp_path / "late.wav", np.r_[np.zeros(rate), samples], rate)
    late = load_recording(tmp_path / "late.wav")
    moved = rerecord(line, Audio.of(late), encoded := performer.listen(late), performer).variant
    assert moved.transcript == text
    assert np.array_equal(moved.generated.values, generate(performer, steered(encoded, text), Draw()).values)
