"""Exports of the default head. Targets: a minute to FBX or GLB in under 1 s, and 100 OBJ frames a second."""

from fractions import Fraction

import pytest

from lipwright.engine.characters import load_puppet
from lipwright.engine.formats import ExportOptions, export


@pytest.fixture(scope="module")
def head():
    return load_puppet()


@pytest.mark.parametrize("tolerance", [0, 0.01], ids=["every-key", "thinned"])
@pytest.mark.parametrize("name", ["fbx", "glb", "usdc"])
def test_a_minute(benchmark, name, tolerance, head, make_talking_take, tmp_path):
    arguments = make_talking_take(60), tmp_path / f"minute.{name}", head, ExportOptions(tolerance=tolerance)
    assert benchmark.pedantic(export, arguments, rounds=5, warmup_rounds=1)[0].exists()


def test_300_obj_frames(benchmark, head, make_talking_take, tmp_path):
    arguments = make_talking_take(10), tmp_path / "frames.obj", head, ExportOptions(fps=Fraction(30))
    assert benchmark.pedantic(export, arguments, rounds=3)[299].name == "frames.0300.obj"
    for frame in tmp_path.glob("*.obj"):
        frame.unlink()
