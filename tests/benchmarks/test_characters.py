"""Opening characters and posing them."""

from fractions import Fraction

import pytest

from lipwright.engine.characters import load_puppet

FACES = [
    "cool_banana.vrm",
    "cool_loops.vrm",
    "made_ict_arkit_sparse.glb",
    "made_ict_LR_draco.glb",
    "made_valid_ktx2.glb",
    "rocketbox_Male_Adult_03_facial.fbx",
    "spooky_scary.vrm",
    "wild/Male_jaddu.glb",
    "wild/luke/luke.gltf",
    "wild/th_vroid.glb",
    "valid_Black_F_1_Casual.glb",
]
RATE = Fraction(60)


def open_calibrated(path=None):
    puppet = load_puppet(path)
    return puppet, puppet.account(), puppet.face_bounds


@pytest.fixture(scope="module")
def hour(make_talking_take):
    return make_talking_take(3600)


@pytest.mark.speed("Open {name}", 2)
@pytest.mark.parametrize("name", FACES)
def test_open(benchmark, shared, name):
    benchmark.pedantic(open_calibrated, [shared / "characters" / name], rounds=3)


@pytest.mark.speed("Open the default head", 2)
def test_open_the_default_head(benchmark):
    benchmark.pedantic(open_calibrated, rounds=3)


def test_pose_an_hour(benchmark, hour):
    benchmark.pedantic(load_puppet().pose, [hour, range(3600 * 60), RATE], rounds=3)


def test_pose_and_deform_one_frame_of_an_hour(benchmark, hour):
    puppet = load_puppet()
    benchmark(lambda: puppet.deform(puppet.pose(hour, range(100_000, 100_001), RATE), 0))
