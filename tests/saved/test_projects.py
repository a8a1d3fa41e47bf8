"""Projects and emotion presets as users hold them. Never write these files again: add one for each new version."""

from dataclasses import MISSING, fields, is_dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lipwright.assets import ASSETS, SAMPLE_LINE
from lipwright.engine import Draw, Scene, load_project, save_project
from lipwright.engine.direction import CONTROLS, EMOTIONS, GESTURES, LAYERS, Correction, Gesture, Key, Pin, presets
from lipwright.engine.face.channels import COLUMN
from lipwright.engine.layers.variant_curves import CURVES
from lipwright.engine.models.styling.choice import shares
from lipwright.engine.models.styling.file import FittedStyle
from lipwright.engine.project import Audio, Doubt, Marker, Media, Reroll, Target, Word
from lipwright.engine.project.line import Imported

HERE = Path(__file__).parent
PROJECTS = sorted(HERE.glob("*.lipwright"))


def test_version_1():
    project = load_project(HERE / "project-1.lipwright")
    line = project.lines[0]
    assert (project.rate, project.start_frame, project.drop_frame) == (Fraction(30_000, 1001), 1001, True)
    assert project.mapping.shapes["browInnerUp"] == {"browInnerUp": 0.5}
    assert (line.name, line.audio.path.name, line.audio.timecode) == ("Héllo, 世界", "hello.wav", 36_000)
    assert (line.trim, line.offset, line.before) == ((Fraction(1, 3), Fraction(19, 10)), Fraction(1, 24), 0.5)
    assert [(each.name, each.starred, each.draw.seed) for each in line.variants] == [
        ("Keeper", True, 0),
        ("Take 2", False, 1),
    ]
    assert (line.words[1].sure, line.markers[0].time, line.doubts[0].time) == (False, 1, 0.7)
    assert sorted(time for time, _ in line.direction.moments()) == [0.2, 0.5, 0.6, 0.7, 0.95, 1, 1.5]
    assert line.variant.generated.take.values[50, COLUMN["jawOpen"]] == np.float32(0.55)


def test_version_2_with_styles():
    own, mixed = (each.draw.style for each in load_project(HERE / "project-2-styles.lipwright").lines[0].variants)
    assert shares(mixed) == {"natural": 0.75, own: 0.25} and own.name == "Ann" and len(own.contents.clips) == 1


def test_version_2():
    project = load_project(HERE / "project-2.lipwright")
    line, waiting = project.lines
    assert project.character == Media(ASSETS / "heads/silver.glb", 2, "ef" * 32)
    assert project.mapping.shapes == {"jawOpen": {"jawOpen": 0.8, "mouthFunnel": 0.1}, "PP": {"mouthClose": 0.5}}
    assert project.mapping.joints == {"head": "head"} and project.timebase(line).timecode(0) == "09:59:59;25"
    assert (waiting.id, waiting.audio.path, waiting.variants) == ("line-2", SAMPLE_LINE, ())

    recording = Media(HERE / "audio/hello.wav", 576_044, "ab" * 32)
    assert line.audio == Audio(recording, Fraction(3), 2, Fraction(86_400_001, 2400))
    assert (*line.trim, line.offset, line.before, line.after) == tuple(
        map(Fraction, ("1/24", "29/10", "-1/25", "1/4", "1/5"))
    )
    assert line.transcript == "Ba, boo!\n[laughs]"
    assert line.words == (Word("Ba,", 0.25, 0.75), Word("boo!", 0.75, 1.25, sure=False))
    assert (line.markers, line.doubts) == ((Marker(1, "<b>beat</b>"),), (Doubt(0.7, "Check the blink."),))

    plain, learned, fitted = line.variants
    assert (plain.name, plain.starred, plain.draw, line.variant) == ("Keeper", True, Draw("lively", 7, 4, 1.5), learned)
    assert shares(learned.draw.style) == {"natural": 0.75, fitted.draw.style: 0.25}
    assert fitted.generated is plain.generated and learned.generated.emotion_offsets["joy"].max() == 0.5

    direction = line.direction
    assert direction.curve("head_yaw").keys == (Key(0.5, -10, "step"), Key(2, 15))
    assert direction.curve("jawOpen", "add").keys == (Key(1, 0.2, "release"), Key(2, -0.1))
    assert (direction.gestures[0], direction.corrections[1]) == (
        Gesture("nod", 0.2, 1, -1),
        Correction("FF", 1.9, 2.05),
    )
    assert direction.pins == (Pin(0.6, {"jawOpen": 0.25, "headYaw": -2}),)
    assert (direction.blinks, direction.removed_blinks) == ((1,), (1.5,))


def test_version_3():
    (line,) = load_project(HERE / "project-3.lipwright").lines
    assert line.variant.model == "compact@0123456789ab"
    assert line.variant.generated["effort"][[0, -1]].tolist() == [-0.75, 1.25]
    assert line.direction.curve("effort").keys == (Key(0.5, -1), Key(2, 1))
    assert line.direction.curve("effort", "override").keys == (Key(2.5, -1.5),)


def test_version_4():
    """A scene of three speakers and one made-up take. Its first line has each kind of director's note.

    project-4.npz holds, as float16, every other frame of that line and every fifth of each speaker's performance.
    """
    project = load_project(HERE / "project-4.lipwright")
    line, ann = project.lines[0], project.speakers[0]
    assert (line.handle_modes, line.reference.start, line.direction.emphases[0].amount) == (("ease", "hold"), 1.5, 0.6)
    assert line.direction.curve("joy").keys[1].tangents == (0.5, -0.25) and len(line.direction.time_keys) == 2
    assert [(each.speaker, each.start) for each in project.lines[2:]] == [("ann", Fraction(17, 3)), ("ben", None)]
    assert (project.camera, project.length, project.speakers[2].listens) == ((0, 0.1, 0.2), 10, False)
    assert (ann.character.path.stem, ann.place, ann.facing) == ("bun", (-0.6, 0.1, -0.5), 80)
    assert shares(ann.style) == {"natural": 0.75, "lively": 0.25} and ann.habits.expression == {"mouthSmile": 0.1}
    assert (ann.rerolls, ann.targets[1]) == ((Reroll(3, 5, 4),), Target(7, "speaker", "cy"))
    assert (line.variant.transcript, line.direction.curve("Ears", "rig").keys[1]) == ("Ba, boo!", Key(1.5, 0.8))
    assert project.speakers[1].mapping.is_automatic and project.speakers[1].mapping.shapes["fear"] == {"Scared": 0.9}


def test_version_4_with_drifting_lids_and_varied_blinks():
    assert load_project(HERE / "project-4-lids.lipwright").lines[0].variant.generated["blinkLength"].any()


def test_version_5_with_what_its_sheet_gave():
    project = load_project(HERE / "project-5.lipwright")
    assert (
        project.lines[1].imported == Imported("two", project.lines[1].audio, (0, 1), "Ben", "", 4)
        and project.speakers[0].imported
    )
    assert load_project(HERE / "project-5-timecode.lipwright").source_start_frame == 108_000
    assert (project.listening_version, load_project(HERE / "project-4.lipwright").listening_version) == (2, 1)


def test_version_6_with_a_removed_line():
    project = load_project(HERE / "project-6.lipwright")
    assert project.removed == (Imported("two", project.lines[0].audio, (0, 1), "Ben", "", 4),)


@pytest.mark.parametrize("name", ["project-4", "project-5"])
def test_a_saved_scene_moves_as_it_did(name):
    """Listening is not stored, so a change to it or to the idle motion needs a field that keeps the old one."""
    project = load_project(HERE / f"{name}.lipwright")
    with np.load(HERE / f"{name}.npz") as approved:
        for speaker in project.speakers:
            every_fifth_frame = Scene(project).animation(speaker.id).baked().values[::5, : COLUMN["effort"] + 1]
            np.testing.assert_allclose(every_fifth_frame, approved[speaker.id], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("name", ["project-1", "project-2", "project-3"])
def test_earlier_versions_have_loose_lines(name):
    project = load_project(HERE / f"{name}.lipwright")
    assert project.speakers == () and {(line.speaker, line.start) for line in project.lines} == {(None, None)}


@pytest.mark.parametrize("name", ["project-1", "project-2"])
def test_earlier_versions_have_no_effort_and_no_model(name):
    line = load_project(HERE / f"{name}.lipwright").lines[0]
    assert not any(each.model or line.animation(each).baked()["effort"].any() for each in line.variants)


@pytest.mark.parametrize(
    ("name", "last"),
    [("project-2", "loudness"), ("project-3", "effort"), ("project-4", "effort"), ("project-4-lids", "effort")],
)
def test_a_saved_project_moves_as_it_did(name, last):
    """A change to the layers or the emotions that fails this would change scenes that users have approved."""
    line = load_project(HERE / f"{name}.lipwright").lines[0]
    with np.load(HERE / f"{name}.npz") as approved:
        for variant in line.variants[:2]:
            every_other_frame = line.animation(variant).baked().values[::2, : COLUMN[last] + 1]
            np.testing.assert_allclose(every_other_frame, approved[variant.id], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.name)
def test_saving_again_loses_nothing(path, tmp_path):
    save_project(project := load_project(path), tmp_path / path.name)
    assert load_project(tmp_path / path.name) == project


def field_uses(value):
    """Each field of every dataclass within a value, and whether it holds other than its default there."""
    if is_dataclass(value) and not isinstance(value, FittedStyle):
        for field in fields(value):
            held = getattr(value, field.name)
            default = field.default if field.default_factory is MISSING else field.default_factory()
            yield f"{type(value).__name__}.{field.name}", default is MISSING or held != default
            yield from field_uses(held)
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from field_uses(item)


def test_the_saved_projects_use_all_that_a_project_can_hold():
    """Whatever is added needs a new version of the format, and a file of that version here."""
    projects = list(map(load_project, PROJECTS))
    uses = list(field_uses(projects))
    assert {field for field, is_used in uses if is_used} == {field for field, _ in uses}
    lines = [line for project in projects for line in project.lines]
    assert {layer for line in lines for layer in line.direction.curves} == set(LAYERS)
    assert {name for line in lines for name in line.direction.curves.get("control", ())} == set(CONTROLS)
    assert {gesture.kind for line in lines for gesture in line.direction.gestures} == set(GESTURES)
    assert {name for line in lines for each in line.variants for name in each.generated.arrays()} >= set(CURVES)


def test_emotion_presets_of_version_1(monkeypatch):
    monkeypatch.setattr(presets, "presets_file", lambda: HERE / "emotion-presets-1.json")
    assert presets.load_presets() == {
        "Горечь": {"joy": 0.3, "sadness": 0.6},
        "All at once": {name: place / 20 for place, name in enumerate(EMOTIONS, 1)},
    }
