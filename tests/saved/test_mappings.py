"""Mappings as users hold them. Never write these files again: add one for each new version."""

from pathlib import Path

from lipwright.engine.face.mapping import Mapping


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
