"""Giving a head shapes."""

import pytest
import trimesh

from lipwright import engine
from lipwright.engine.rigging.template import template


@pytest.mark.speed("Rig a head of 50,000 vertices, from file to file", 30)
def test_rigging(benchmark, landmarker, tmp_path):
    ours = template()
    head = trimesh.Trimesh(ours.points, ours.surface.triangles, process=False).subdivide()
    assert len(head.vertices) > 50_000
    head.export(tmp_path / "head.ply")
    benchmark.pedantic(engine.rig, (tmp_path / "head.ply", tmp_path / "head.glb"), rounds=3)
