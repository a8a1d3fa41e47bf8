import zlib

import numpy as np
import pytest
import yaml
from scipy.interpolate import BPoly
from scipy.spatial.transform import Rotation

from lipwright.engine import ExportOptions, LipwrightError, export

TIMES = np.arange(60) / 30


def read(path):
    header, content = path.read_text(encoding="utf-8").split("--- !u!74 &7400000\n")
    assert header == "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
    return yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["AnimationClip"]


def played(track):
    """Evaluate a curve as Unity does: as cubic Hermite pieces, whatever its tangent modes."""
    times, values, arriving, leaving = (
        np.array(
            [list(k[name].values()) if isinstance(k[name], dict) else [k[name]] for k in track["curve"]["m_Curve"]]
        )
        for name in ("time", "value", "inSlope", "outSlope")
    )
    third = np.diff(times, axis=0) / 3
    points = [values[:-1], values[:-1] + third * leaving[:-1], values[1:] - third * arriving[1:], values[1:]]
    return BPoly(np.array(points), times[:, 0])(TIMES)


@pytest.mark.parametrize(("keys", "error"), [("linear", 1e-5), ("cubic", 0.0201)])
def test_shapes_and_joints_match_the_viewport(keys, error, head, talking_take, tmp_path):
    (path,) = export(talking_take, tmp_path / "[a] #'b'.anim", head, ExportOptions(keys=keys))
    clip, poses = read(path), head.pose(talking_take, range(60), 30)
    assert (clip["m_Name"], clip["m_SampleRate"]) == ("[a] #'b'", 30)
    assert clip["m_AnimationClipSettings"]["m_StopTime"] == pytest.approx(TIMES[-1])
    shapes, joints = clip["m_FloatCurves"], clip["m_RotationCurves"]
    assert {track["path"] for track in shapes} == {"skin", "teeth", "tongue_mesh", "lashes"}
    assert len(shapes) == sum(len(mesh.shapes) for mesh in head.character.meshes)
    for track in shapes:
        column = head.character.shape_names.index(track["attribute"].removeprefix("blendShape."))
        assert played(track)[:, 0] / 100 == pytest.approx(poses.weights[:, column], abs=error)
    assert [track["path"] for track in joints[:2]] == ["root/neck", "root/neck/head"]
    mirror = np.diag([-1, 1, 1])
    for track, rotations in zip(joints, poses.rotations.swapaxes(0, 1), strict=True):
        expected = mirror @ Rotation.from_quat(rotations).as_matrix() @ mirror
        assert Rotation.from_quat(played(track)).as_matrix() == pytest.approx(expected, abs=error)
    assert clip["m_EditorCurves"][: len(shapes)] == shapes
    assert played(clip["m_EditorCurves"][-1])[:, 0] == pytest.approx(played(joints[-1])[:, 3])
    bindings = {(each["path"], each["attribute"]) for each in clip["m_ClipBindingConstant"]["genericBindings"]}
    assert {(zlib.crc32(b"skin"), zlib.crc32(b"jawOpen")), (zlib.crc32(b"root/neck"), 2)} < bindings


def test_paths_and_names_are_those_of_an_fbx_rig(rigs, talking_take, tmp_path):
    options = ExportOptions(keys="cubic", parts=["mouth"])
    clip = read(export(talking_take, tmp_path / "line.anim", rigs("unitychan"), options)[0])
    (path,) = {track["path"] for track in clip["m_FloatCurves"] if track["attribute"] == "blendShape.blendShape1.MTH_A"}
    assert path.startswith("Character1_Reference/Character1_Hips/") and path.endswith("/Character1_Head/MTH_DEF")
    assert clip["m_RotationCurves"] == []


def test_a_clip_that_was_edited_is_not_replaced(head, talking_take, tmp_path):
    options = ExportOptions(parts=["head"])
    for _ in range(2):
        (path,) = export(talking_take, tmp_path / "line.anim", head, options)
    path.write_text(path.read_text().replace("m_LoopTime: 0", "m_LoopTime: 1"))
    with pytest.raises(LipwrightError, match="has been changed since"):
        export(talking_take, path, head, options)
