from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import sawtooth

from lipwright.engine import Audio, Direction, Draw, Line, LipwrightError, animate, hear_emotions, load_recording
from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.direction import Curve, Key
from lipwright.engine.emotion import proposal
from lipwright.engine.emotion.classifier import CLASSES, EmotionClassifier
from lipwright.engine.emotion.features import features_of
from lipwright.engine.emotion.phrases import LONGEST, TICKS, phrases
from lipwright.engine.emotion.proposal import EmotionSpan, curves_of, score_phrases
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.runner import JobRunner
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.progress import silently
from lipwright.engine.training.emotion.channels import ACTED_ROOM, Acoustics, anywhere
from lipwright.engine.training.emotion.corpus import CALM, corpora, read_clips
from lipwright.engine.training.emotion.train import LabelledPhrase, fit_classifier

SECONDS = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE


@pytest.fixture(scope="module")
def recording(sample):
    return load_recording(sample)


@pytest.mark.parametrize("hertz", [80, 190, 520])
def test_the_pitch_of_a_tone_is_read(hertz):
    features = features_of(sawtooth(2 * np.pi * hertz * SECONDS).astype(np.float32), range(20, 180))
    assert 100 * 2 ** (features[1] / 12) == pytest.approx(hertz, rel=0.02) and np.isfinite(features).all()


def test_phrases_are_short_and_leave_out_a_pause(recording):
    pause = np.zeros(3 * SAMPLE_RATE, np.float32)
    found, start = phrases(np.r_[recording.samples, pause, recording.samples]), float(recording.duration) * TICKS
    assert max(map(len, found)) <= LONGEST and sum(map(len, found)) > 1.3 * start
    assert not any(round(start) + 150 in phrase for phrase in found)


def test_the_level_and_an_offset_make_no_difference(recording):
    loud, quiet = (
        score_phrases(samples, EmotionClassifier.load())[1]
        for samples in (recording.samples, recording.samples / 50 + 0.01)
    )
    assert quiet == pytest.approx(loud, abs=0.03)


@pytest.mark.parametrize(
    "sound", [0 * SECONDS, SECONDS[:9], np.sin(314 * SECONDS), np.random.default_rng(0).normal(0, 0.1, len(SECONDS))]
)
def test_what_is_no_voice_is_neutral(recording, sound):
    assert hear_emotions(replace(recording, samples=sound.astype(np.float32))) == {}


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0.4, 2.4), st.sampled_from(CLASSES[:2]), st.floats(0.4, 0.9))))
def test_keys_hold_each_phrase_and_let_go_in_long_pauses(script):
    emotional, end = [], 0
    for pause, length, emotion, amount in script:
        emotional.append(EmotionSpan(end + pause, end := end + pause + length, emotion, amount))
    curves = curves_of(emotional, end + 4)
    assert curves.keys() == {span.emotion for span in emotional}
    for start, stop, emotion, _ in emotional:
        assert curves[emotion].at(np.linspace(start + 0.01, stop - 0.01, 9)).min() >= 0.399
    assert all(curve.at(np.array([end + 1]))[0] == 0 and curve.keys[0].time >= 0 for curve in curves.values())


def test_auto_fills_in_only_what_nobody_chose(recording, talking_take, monkeypatch, tmp_path):
    monkeypatch.setattr(proposal, "hear_emotions", lambda *_: dict.fromkeys(("joy", "fear"), Curve((Key(0, 0.7),))))
    line = Line.of(Audio.of(recording)).with_new_variant(Draw(), VariantCurves.finished(talking_take))

    def emotions(text, direction=None):
        options = Options().updated({"emotion": text, "model": "compact"})
        job = Job(recording.path, tmp_path, options, line=direction and replace(line, direction=direction))
        animation, _ = JobRunner().perform(job)
        return getattr(animation, "whole", animation).direction.emotions()

    assert emotions("auto + fear=0.2") == {"joy": 0.7, "fear": 0.2}
    assert emotions("Auto", Direction()) == {"joy": 0.7, "fear": 0.7}
    assert emotions("auto", Direction().with_key("pain", 0, 0.3)) == {"pain": 0.3}
    (tmp_path / "old.take").touch()
    with pytest.raises(LipwrightError, match="no voice"):
        animate(tmp_path / "old.take", tmp_path / "new.csv", emotion="auto")


def test_a_classifier_learns_what_can_be_learned(tmp_path):
    random, emotions = np.random.default_rng(0), np.arange(240) % 6 - 1
    features = 6 * np.eye(6)[emotions] + random.normal(size=(240, 6))
    corpus, channels = ("cremad", "emodb"), ("recorded", "anywhere")
    labelled = [
        LabelledPhrase(cue, corpus[n // 12 % 2], f"actor {n // 12}", f"line {n // 20}", emotion, channels[n // 6 % 2])
        for n, (cue, emotion) in enumerate(zip(features, emotions, strict=True))
    ]
    classifier, figures = fit_classifier(labelled, random)
    classifier.save(tmp_path / "classifier.safetensors")
    scores = EmotionClassifier.load(tmp_path / "classifier.safetensors").scores(6 * np.eye(6))
    assert min(figures.values()) > 0.9 and list(scores[:5, :5].argmax(1)) == list(range(5))
    assert scores[5, -1] < 0 < scores[:5, -1].min()


def test_a_clip_takes_on_the_channel_that_it_imitates(recording):
    random, clean = np.random.default_rng(0), np.pad(recording.samples[: 3 * SAMPLE_RATE], SAMPLE_RATE // 2)
    noisy = 0.1 * clean + random.normal(0, 0.001, len(clean)).astype(np.float32)
    made = Acoustics.of([clean], None).imitating(Acoustics.of([noisy], ACTED_ROOM), clean, random)
    assert (made.std(), made[:4000].std()) == pytest.approx((noisy.std(), 0.001), rel=0.25)
    assert all(len(anywhere(clean[:8000], random)) == 8000 for _ in range(20))


def test_shouted_lines_get_keys_and_calm_reading_does_not(shared):
    def keyed(pattern):
        paths = sorted((shared / "data").glob(pattern))[:8]
        return [hear_emotions(load_recording(path)).keys() for path in paths]

    assert sum("anger" in names for names in keyed("cremad/audio/10?[12]_*_ANG_*")) >= 5
    assert sum(map(bool, keyed("librispeech/7729/*"))) <= 1


def test_fearful_lines_get_fear_keys(shared):
    paths = sorted((shared / "data/emodb").glob("1[15]???A*"))
    assert sum("fear" in hear_emotions(load_recording(path)) for path in paths) >= len(paths) / 2 > 0


def test_emodb_is_split_by_actor_and_labelled_by_name(shared):
    sources = corpora(shared / "data")["emodb"]
    held_out = {(each.speaker, each.split) for each in sources if each.split != "train"}
    assert held_out == {("03", "test"), ("16", "test"), ("08", "validation")}
    named = {each.path.stem[5]: each for each in sources}
    clips = read_clips([named[letter] for letter in "WEAFTNL"], silently)
    assert sorted(clip.emotion for clip in clips) == [CALM, CALM, 0, 1, 2, 3, 4]
    assert CLASSES[read_clips([named["A"]], silently)[0].emotion] == "fear"
