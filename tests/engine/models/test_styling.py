import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.app.cli import main
from lipwright.engine import Draw, ExportOptions, LipwrightError, blend, export, load_style
from lipwright.engine.capture.examples import read_examples
from lipwright.engine.capture.pairing import paired
from lipwright.engine.capture.tracker import Detections
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.difference import diversity
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.face.take import Take
from lipwright.engine.formats import read_take
from lipwright.engine.jobs.fit import fit_with
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.sheet import sheet_lines
from lipwright.engine.models.styling.choice import parse_style, shares
from lipwright.engine.models.styling.file import FittedStyle, StyleClip
from lipwright.engine.models.styling.restyle import FEATURES, MOVES, restyled
from lipwright.engine.training.evaluation.paper import reference_accuracy


@pytest.fixture(scope="module")
def captured(performer, speech):
    """A speaker with a wide jaw and a pout, who also keeps their head moving."""
    take = performer.sample(speech, Draw(variation=0))
    pout = take["mouthPucker"] + 0.3 * np.minimum(take["jawOpen"] * 10, 1)
    return take.with_curves({"jawOpen": 1.4 * take["jawOpen"], "mouthPucker": pout, "headYaw": np.sin(5 * take.times)})


@pytest.fixture(scope="module")
def fitted(performer, sample, tmp_path_factory):
    def fitted(take, name="Ann"):
        folder = tmp_path_factory.mktemp("styles")
        # A capture is measured from the speaker's rest, so it must show some.
        take = Take(np.pad(take.values, ((0, 100), (0, 0))), take.rate, take.duration + 2)
        export(take, folder / "take.csv", load_puppet(), ExportOptions(fps=60))
        return fit_with(lambda _: performer, [folder / "take.csv", sample], folder / f"{name}.style")

    return fitted


@pytest.fixture(scope="module")
def ann(fitted, captured):
    return fitted(captured)


def error(performer, speech, style, captured):
    ours = performer.sample(speech, Draw(style, variation=0))
    return reference_accuracy([(ours[SHAPES], captured[SHAPES])])["LVE, code"]


def test_a_fitted_style_comes_nearer_to_its_speaker(performer, speech, ann, captured):
    assert error(performer, speech, ann, captured) < 0.4 * error(performer, speech, None, captured)


@pytest.mark.parametrize("late", [-40, 135])
def test_a_take_is_brought_into_step_with_its_sound(performer, speech, fitted, captured, late):
    values = captured.values[np.arange(-late, len(captured)).clip(0)]
    style = fitted(Take(values, captured.rate, len(values) / captured.rate))
    assert error(performer, speech, style, captured) < 0.5 * error(performer, speech, None, captured)


def test_a_take_that_freezes_is_not_learned_from_meanwhile(performer, speech, fitted, captured):
    values, widest = captured.values.copy(), int(captured["jawOpen"][:150].argmax())
    values[widest : widest + 70] = values[widest]
    style = fitted(replace(captured, values=values))
    assert np.isnan(style.contents.clips[0].weights[widest + 3 : widest + 67]).all()
    assert error(performer, speech, style, captured) < 0.5 * error(performer, speech, None, captured)


def test_frames_in_which_the_tracker_lost_the_face_are_marked(sample):
    times = np.r_[5:30, 50:75] / 25
    landmarks = np.tile(np.random.default_rng(0).normal(0, 50, (478, 3)), (len(times), 1, 1))
    clip = Detections(times, landmarks, np.zeros((len(times), 52)), np.tile(np.eye(3), (len(times), 1, 1)), 3, 25)
    (example,) = read_examples([(Path("film.mp4"), sample)], detect=lambda *_: clip)
    assert example.seen[10:58].all() and example.seen[100:].all()
    assert not example.seen[:10].any() and not example.seen[58:100].any()


def test_a_face_that_says_nothing_is_refused(fitted, captured):
    with pytest.raises(LipwrightError, match="do not follow"):
        fitted(Take.resting(captured.duration, captured.rate).with_curves({"headYaw": captured["headYaw"]}))


@given(st.integers(0, 1000))
def test_whatever_is_fitted_lips_meet_vowels_show_and_silence_rests(performer, speech, captured, seed):
    weights, change = captured[SHAPES] / 1.4, np.random.default_rng(seed).normal(0, 0.15, (FEATURES, len(MOVES)))
    before, after = lip_gap(weights), lip_gap(restyled(weights, speech.phones, change.astype(np.float32)))
    assert np.abs(after - before)[before <= 2].max() < 0.3 and after[before > 5].min() > 4
    assert not restyled(0 * weights, np.eye(40, dtype=np.float32)[[0] * len(weights)], change).any()


def test_other_weights_are_fitted_from_what_the_file_keeps(wav2vec2, encode, line, performer, speech, ann, captured):
    other = encode(line, wav2vec2)
    assert error(wav2vec2, other, ann, captured) < 0.6 * error(wav2vec2, other, None, captured)
    bare = ann.of("Bare", "", ann.contents.clips, {})
    assert error(performer, speech, bare, captured) == pytest.approx(error(performer, speech, ann, captured), rel=1e-3)


def test_a_speakers_habits_are_fitted_and_reach_new_takes(performer, speech, fitted, captured, ann):
    times = captured.times
    curves = {"headYaw": 9 * np.sin(2 * times), "headPitch": 0.5 * np.sin(3 * times), "mouthRight": 0.3}
    habits = (style := fitted(captured.with_curves(curves | {"eyeBlink": 1.0 * (times % 0.8 < 0.12)}))).habits
    assert habits.yaw > 1.3 and habits.pitch < 0.6 and habits.blinks > 1.5 and habits.lopsided < -0.8
    assert habits.roll == habits.gaze == ann.habits.blinks == 1  # These were not captured.
    own, other = (performer.perform(speech, each) for each in (style, ann))
    assert own["headYaw"].std() > 1.5 * other["headYaw"].std() and own["mouthRight"].mean() > 0.05


def test_habits_blend_and_stay_within_their_limits(performer, ann):
    wild = ann.of("Wild", "", ann.contents.clips, {}, {"yaw": 1000, "gaze": -5, "unknown": 1})
    assert (wild.habits.yaw, wild.habits.gaze) == (2.5, 0.25)
    lively, mixed = (performer.habits(Draw(style)) for style in ("lively", blend([("lively", 3), (wild, 1)])))
    assert mixed.yaw == pytest.approx(0.75 * lively.yaw + 0.25 * 2.5)
    assert mixed.expression == pytest.approx({name: 0.75 * weight for name, weight in lively.expression.items()})


def test_the_styles_differ_all_over_the_face(performer, speech):
    takes = [performer.perform(speech, style.name) for style in performer.styles]
    weights = [take[SHAPES][::10] for take in takes]
    assert diversity(weights) > 1 and diversity(weights, "upper_face") > 0.5
    assert len({int(take["eyeBlinkLeft"].argmax()) for take in takes}) > 5


def test_a_blend_lies_between_its_styles(performer, speech, ann):
    other = performer.styles[3].name
    takes = performer.sample_styles(speech, Draw(), [ann, other, blend([(ann, 3), (other, 1)])])
    one, two, mixed = (lip_width(take[SHAPES]) for take in takes)
    assert np.abs(one - two).mean() > 0.5 and mixed == pytest.approx(0.75 * one + 0.25 * two, abs=1e-3)


@given(st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 10**6), min_size=1))
def test_a_blend_is_the_same_however_it_is_written(amounts):
    mixed = blend(amounts.items())
    assert sum(shares(mixed).values()) == pytest.approx(1, abs=1e-4) and blend(shares(mixed).items()) == mixed
    assert parse_style(" + ".join(f"{name.upper()}={amount}" for name, amount in reversed(amounts.items()))) == mixed


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a=-1+b", "0 or more"),
        ("a=0", "above 0"),
        (f"a={10**308}+b={10**308}", "up to a billion"),
        ("a++b", "a name, a file"),
        ("gone.style", "does not exist"),
    ],
)
def test_a_bad_style_is_named(text, complaint):
    with pytest.raises(LipwrightError, match=complaint):
        Options().updated({"style": text})


def test_a_damaged_or_newer_file_is_refused(ann, tmp_path):
    fields, path = msgspec.msgpack.decode(ann.content), tmp_path / "other.style"
    short = [fields["clips"][0] | {"sound": bytes(640)}]
    for content, complaint in (
        (ann.content[:-9], "damaged"),
        (b"", "damaged"),
        (msgspec.msgpack.encode(fields | {"clips": short}), "damaged"),
        (msgspec.msgpack.encode(fields | {"version": 2, "clips": 7}), "newer"),
    ):
        path.write_bytes(content)
        with pytest.raises(LipwrightError, match=complaint):
            load_style(path)


@pytest.mark.parametrize(
    "change",
    [
        {"clips": []},
        {"clips": [{"sound": bytes(2), "motion": b""}]},
        {"clips": [{"sound": bytes(2), "motion": bytes(104)}] * 1001},
        {"fits": {"any": [1e38]}},
        {"fits": {"any": [0] * 10_001}},
        {"description": "x" * 1001},
    ],
    ids=range(6),
)
def test_a_style_that_would_hang_or_overflow_is_refused(ann, change):
    with pytest.raises(LipwrightError, match="damaged"):
        ann.from_bytes("Odd", msgspec.msgpack.encode(msgspec.msgpack.decode(ann.content) | change))


@given(st.lists(st.tuples(st.integers(0, 420), st.binary(max_size=5), st.integers(0, 5)), min_size=1, max_size=3))
def test_a_style_with_any_bytes_changed_is_refused_or_holds_weights(splices):
    content = FittedStyle.of(
        "Odd", "Short", (StyleClip.of(np.zeros(100), np.full((1, 52), 0.5)),), {"any": [0.5] * 3}
    ).content
    for at, new, dropped in splices:
        content = content[:at] + new + content[at + dropped :]
    with suppress(LipwrightError):
        for clip in FittedStyle.from_bytes("Odd", content).contents.clips:
            assert len(clip.samples) and not ((clip.weights < 0) | (clip.weights > 1)).any()


def test_each_take_finds_its_own_sound(sample, tmp_path):
    for name in ("one_cal.csv", "two.csv", "three.csv", "two.txt"):
        (tmp_path / name).write_text("Timecode")
    one, two = (Path(shutil.copy(sample, tmp_path / name)) for name in ("one.flac", "two.flac"))
    takes = [tmp_path / "one_cal.csv", tmp_path / "two.csv"]
    assert paired(takes) == paired([two, *takes, one]) == list(zip(takes, (one, two), strict=True))
    with pytest.raises(LipwrightError, match="has no sound"):
        paired([tmp_path / "three.csv"])
    with pytest.raises(LipwrightError, match="sound alone"):
        paired([one])


def test_the_commands_fit_and_blend_and_a_sheet_finds_the_file(performer, speech, captured, sample, tmp_path):
    export(captured, tmp_path / "take.csv", load_puppet(), ExportOptions())
    style, out, model = tmp_path / "Ann Lee.style", tmp_path / "out.take", ["--model", "compact"]
    assert main(["fit", str(tmp_path / "take.csv"), str(sample), "-o", str(style), *model]) == 0
    assert main(["animate", str(sample), "-o", str(out), "--style", f"{style}=3", "--style", "natural", *model]) == 0
    mixed = blend([(load_style(style), 0.75), ("natural", 0.25)])
    assert read_take(out)["mouthPucker"] == pytest.approx(performer.perform(speech, mixed)["mouthPucker"], abs=1e-3)
    (tmp_path / "sheet.csv").write_text("audio,style\nline.wav,Ann Lee.style=3 + natural\n")
    (job,) = sheet_lines(tmp_path / "sheet.csv", tmp_path / "out", Options())
    assert job.options.style == mixed and style in job.inputs
