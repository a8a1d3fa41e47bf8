import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdSkel, UsdValidation
from scipy.spatial import KDTree

from lipwright.engine.formats import ExportOptions, export

NTSC = Fraction(30000, 1001)


def test_usds_own_skinning_matches_the_viewport(head, talking_take, tmp_path):
    options = ExportOptions(fps=NTSC, unit="in", start=Fraction(1), end=Fraction(11, 10))
    stage = Usd.Stage.Open(str(export(talking_take, tmp_path / "line.usdc", head, options)[0]))
    assert (stage.GetTimeCodesPerSecond(), stage.GetEndTimeCode()) == (float(NTSC), 2)
    assert UsdSkel.BakeSkinning(stage.Traverse())
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    points = np.concatenate([mesh.GetPointsAttr().Get(2) for mesh in meshes]) * UsdGeom.GetStageMetersPerUnit(stage)
    shown = np.concatenate(head.deform(head.pose(talking_take, range(32, 33), NTSC), 0))
    assert KDTree(points).query(shown)[0].max() < 1e-5


def test_usds_validators_find_nothing(head, talking_take, tmp_path):
    stage = Usd.Stage.Open(str(export(talking_take, tmp_path / "line.usd", head)[0]))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []


@pytest.mark.parametrize(("name", "start"), [("usda", b"#usda"), ("usdc", b"PXR-USDC"), ("usd", b"PXR-USDC")])
def test_the_format_and_not_the_extension_picks_text_or_binary(name, start, head, talking_take, tmp_path):
    (path,) = export(talking_take, tmp_path / "line.usd", head, ExportOptions(format=name, animation_only=True))
    assert path.read_bytes().startswith(start)


def test_animation_only_keeps_the_rigs_own_names(rigs, talking_take, tmp_path):
    character, options = rigs("rocketbox").character, ExportOptions(animation_only=True)
    stage = Usd.Stage.Open(str(export(talking_take, tmp_path / "line.usda", rigs("rocketbox"), options)[0]))
    _, skeleton, animation = stage.Traverse()
    assert tuple(UsdSkel.Skeleton(skeleton).GetJointNamesAttr().Get()) == character.joint_names
    assert tuple(UsdSkel.Animation(animation).GetBlendShapesAttr().Get()) == character.shape_names


def test_loading_usd_beside_a_thread_that_does_arithmetic_does_not_freeze():
    script = """
import os, threading, time
import numpy as np

def work(large=np.ones(40_000)):
    while True:
        large + large - large
        time.sleep(0)

threading.Thread(target=work).start()
import lipwright.engine.formats.common.openusd
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
