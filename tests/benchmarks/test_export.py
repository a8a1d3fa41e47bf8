"""Exports of the default head, and reading those back that hold a take."""

import importlib.util
import shutil

import pytest

from lipwright.engine import Direction
from lipwright.engine.characters import load_puppet
from lipwright.engine.formats import FORMATS, ExportOptions, export, read_take
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance

FRAME_BY_FRAME = ["obj", "abc", "pc2", "mdd", "mp4"]


@pytest.fixture(scope="module")
def head():
    return load_puppet()


@pytest.fixture
def exporting(head, make_talking_take, tmp_path):
    """Gives the arguments of `export`."""

    def arguments(seconds, name, **options):
        performance = Performance(add_idle_motion(make_talking_take(seconds)), Direction())
        path = tmp_path / "out" / f"line{FORMATS[name].extension}"
        return performance, path, head, ExportOptions(format=name, **options)

    yield arguments
    shutil.rmtree(tmp_path / "out", ignore_errors=True)


@pytest.mark.speed("Export a minute to `{name}`")
@pytest.mark.parametrize("name", [name for name in FORMATS if name not in (*FRAME_BY_FRAME, "usd")])
def test_curves(benchmark, exporting, name, scale):
    assert benchmark.pedantic(export, exporting(60 * scale, name), rounds=3, warmup_rounds=1)[0].exists()


@pytest.mark.speed("Export a minute to `{name}`, with its keys thinned")
@pytest.mark.parametrize("name", ["fbx", "glb"])
def test_thinned_curves(benchmark, exporting, name, scale):
    assert benchmark.pedantic(export, exporting(60 * scale, name, tolerance=0.01), rounds=3)[0].exists()


@pytest.mark.speed("Export a minute to `{name}`, with cubic keys")
@pytest.mark.parametrize("name", ["fbx", "glb", "anim"])
def test_cubic_curves(benchmark, exporting, name, scale):
    assert benchmark.pedantic(export, exporting(60 * scale, name, keys="cubic"), rounds=3)[0].exists()


@pytest.mark.speed("Export 2 s to `{name}`")
@pytest.mark.parametrize("name", FRAME_BY_FRAME)
def test_frames(benchmark, exporting, name, scale):
    if name == "abc" and not importlib.util.find_spec("alembic3d"):
        pytest.skip("needs the alembic extra")
    assert benchmark.pedantic(export, exporting(2 * scale, name))[0].exists()


@pytest.mark.speed("Import a minute of `{name}`")
@pytest.mark.parametrize("name", [name for name, form in FORMATS.items() if form.readable])
def test_import(benchmark, exporting, name, scale):
    path = export(*exporting(60 * scale, name))[0]
    assert benchmark.pedantic(read_take, (path,), rounds=3).duration == 60 * scale
