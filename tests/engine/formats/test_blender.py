"""What Blender shows after importing an export is what the viewport showed."""

import importlib.util
import json
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial import KDTree

from lipwright.engine.formats import UNITS, ExportOptions, export, format_of
from lipwright.engine.timing.rates import frame_count

NTSC = Fraction(30000, 1001)
TOLERANCE = 0.05e-3
FROM_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Case:
    rig: str
    format: str
    rate: Fraction
    preset: str | None = None
    seconds: float = 1.7
    onto_original: bool = False

    def __str__(self):
        extra = "-onto-original" if self.onto_original else ""
        return f"{self.rig}-{self.format}-{float(self.rate):.0f}fps-{self.seconds}s-{self.preset}{extra}"

    @property
    def frames(self):
        count = frame_count(Fraction(str(self.seconds)), self.rate)
        return [0] if self.format == "obj" else [0, count // 2, count - 1]


SCENES = [
    Case(rig, form, rate, preset)
    for rig in ("default", "rocketbox", "banana")
    for form in ("fbx", "glb", "usd", "abc")
    for rate, preset in ((Fraction(24), "blender"), (NTSC, "maya"))
]
OTHER_PRESETS = [Case("default", "fbx", Fraction(25), "unreal"), Case("default", "fbx", Fraction(60), "unity")]
MESHES = [Case("default", form, Fraction(24), seconds=0.3) for form in ("obj", "pc2", "mdd")]
TEN_MINUTES = [Case("default", form, NTSC, seconds=600) for form in ("fbx", "glb", "usd")]
ONTO_ORIGINAL = [Case("rocketbox", "fbx", Fraction(30), onto_original=True)]
CASES = SCENES + OTHER_PRESETS + MESHES + TEN_MINUTES + ONTO_ORIGINAL


@pytest.fixture(scope="module")
def seen(request, blender, rigs, make_talking_take, tmp_path_factory):
    """Give Blender's import of a case. Blender is started once for each rig."""
    folder = tmp_path_factory.mktemp("blender")
    selected = {item.callspec.params.get("case") for item in request.session.items if item.module is request.module}
    paths = {}

    def prepare(case):
        puppet, path = rigs(case.rig), folder / f"{case}.{case.format}"
        options = ExportOptions(fps=case.rate, preset=case.preset, animation_only=case.onto_original)
        paths[case] = export(make_talking_take(case.seconds), path, puppet, options)[0]
        return {
            "path": str(paths[case]),
            "frames": case.frames,
            "fps": float(case.rate),
            "onto": case.onto_original and str(puppet.character.source),
        }

    def look(case):
        if case.format == "abc":
            request.getfixturevalue("alembic")
        if case not in paths:
            writable = (c for c in CASES if c.format != "abc" or importlib.util.find_spec("alembic3d"))
            jobs = [prepare(other) for other in writable if other in selected and other.rig == case.rig]
            (folder / "jobs.json").write_text(json.dumps(jobs), encoding="utf-8")
            blender(folder / "jobs.json")
        with np.load(f"{paths[case]}.npz") as saved:
            return saved["vertices"] @ FROM_Z_UP, json.loads(str(saved["scene"]))

    return look


def furthest(points, others):
    """Measure the Hausdorff distance between two point clouds, since importers may reorder vertices."""
    return max(KDTree(a).query(b)[0].max() for a, b in ((points, others), (others, points)))


@pytest.mark.parametrize("case", [case for case in CASES if case not in TEN_MINUTES], ids=str)
def test_vertices_match_the_viewport(case, seen, rigs, make_talking_take):
    puppet, take = rigs(case.rig), make_talking_take(case.seconds)
    imported, _ = seen(case)
    if case.format == "abc":  # It has no unit.
        imported = imported * UNITS[ExportOptions(preset=case.preset).settled(format_of(None, "abc")).unit]
    if case.format == "glb" and puppet.character.meshes[0].node is not None:  # It stays in its source's space.
        placement = puppet.character.placement
        imported = imported @ placement[:3, :3].T + placement[:3, 3]
    at_rest = np.concatenate(puppet.deform(puppet.rest(), 0))
    for frame, vertices in zip(case.frames, imported, strict=True):
        shown = np.concatenate(puppet.deform(puppet.pose(take, range(frame, frame + 1), case.rate), 0))
        assert np.abs(shown - at_rest).max() > 100 * TOLERANCE
        assert furthest(vertices, shown) < TOLERANCE


@pytest.mark.parametrize("case", [c for c in SCENES + OTHER_PRESETS + TEN_MINUTES if c.format != "abc"], ids=str)
def test_the_last_key_is_on_the_last_frame(case, seen):
    assert seen(case)[1]["last_key"] == pytest.approx(case.frames[-1], abs=0.05)


@pytest.mark.parametrize("case", [c for c in SCENES + OTHER_PRESETS if c.format == "fbx"], ids=str)
def test_fbx_sets_the_scenes_rate(case, seen):
    assert seen(case)[1]["fps"] == pytest.approx(float(case.rate), abs=1e-4)


@pytest.mark.parametrize("case", [c for c in SCENES if c.rig == "default" and c.format != "abc"], ids=str)
def test_names_uvs_and_textures_arrive(case, seen, head):
    _, scene = seen(case)
    materials = {mesh.material for mesh in head.character.meshes}
    assert set(scene["shapes"]) == set(head.character.shape_names)
    assert set(scene["bones"]) == set(head.character.joint_names)
    assert scene["have_uvs"]
    assert scene["materials"] == len(materials)
    assert scene["textured"] == sum(material.texture is not None for material in materials)
