"""Mappings as users hold them. Never write these files again: add one for each new version."""

from pathlib import Path

from lipwright.engine import load_project
from lipwright.engine.face.mapping import Mapping, Transform


def test_version_1():
    mapping = Mapping.load(Path(__file__).parent / "mapping-1.json")
    assert mapping.shapes == {
        "jawOpen": {"Face.Open": 1.25, "Teeth.Open": 1.25},
        "eyeBlinkLeft": {"まばたき": 0.5},
        "eyeBlinkRight": {"まばたき": 0.5},
        "mouthPucker": {"Kiss": 1, "Face.Open": -0.1},
        "aa": {"vrc.v_aa": 0.8},
    }
    assert mapping.joints == {
        "neck": "Cou",
        "head": "Tête",
        "eyeLeft": "Eye_L",
        "eyeRight": "Eye_R",
        "jaw": "Jaw",
        "lowerLip": "LowerLipRotation",
        "tongue": "Tongue",
    }
    assert mapping.version == 1


def test_version_2():
    mapping = Mapping.load(Path(__file__).parent / "mapping-2.json")
    assert mapping == Mapping(
        shapes={"aa": {"A": 0.8}, "joy": {"Happy": 1}},
        joints={"head": "head", "eyeLeft": "eyeLeft"},
        transforms={"eyeBlinkLeft": {"lid": Transform((35, 0, 0), (0, -0.004, 0.001))}},
        followers={"teeth": "jaw", "lashes": "skin"},
        binary=("joy",),
        overrides={"joy": {"blink": "blend"}},
        gaze={"in": (90, 8), "out": (90, 12)},
    )
    assert load_project(Path(__file__).parent / "project-3-mapping.lipwright").mapping == mapping
