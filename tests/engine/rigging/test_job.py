from dataclasses import replace

import numpy as np
import pytest
import trimesh

from lipwright import engine
from lipwright.app.cli import main
from lipwright.engine.characters import load_character
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.formats.glb import scene
from lipwright.engine.jobs import rig as job
from lipwright.engine.progress import silently
from lipwright.engine.rigging.landmarks import Landmarks, our_landmarks
from lipwright.engine.rigging.template import FRAME, offsets_of


def know_landmarks(monkeypatch, frame):
    monkeypatch.setattr(job, "detect", lambda *_: Landmarks(frame, our_landmarks()[:, :2]))


@pytest.mark.parametrize("name", ["rig.glb", "rig.fbx"])
def test_a_saved_rig_opens_and_speaks(scan, tmp_path, name):
    job.save_rig(*scan, tmp_path / name, False, silently)
    job.check_output(scan[0].source, tmp_path / name, force=False)  # It is ours to replace.
    puppet = engine.load_puppet(tmp_path / name)
    assert set(puppet.mapping.shapes) == set(SHAPES)
    assert puppet.lip_gap(puppet.preview("jawOpen", 0.5))[0] > 12
    assert main(["check", str(tmp_path / name)]) == 0
    assert [finding.result for finding in puppet.findings] == ["works"] * 4


def test_a_gltf_keeps_its_own_shapes_materials_and_animation(maker, tmp_path, monkeypatch):
    kept = ("jawOpen", "browInnerUp")
    meshes = [replace(m, shapes={n: m.shapes[n] for n in kept if n in m.shapes}) for m in maker.meshes[:4]]
    gltf, nodes = scene.build(replace(maker, meshes=tuple(meshes)))
    gltf.document["materials"][0]["normalTexture"] = {"index": 0}
    sampler = {"input": gltf.accessor(np.float32([0, 1])), "output": gltf.accessor(np.float32([0, 0, 1, 0.5]))}
    channel = {"sampler": 0, "target": {"node": next(iter(nodes.shapes)), "path": "weights"}}
    gltf.add("animations", {"samplers": [sampler], "channels": [channel]})
    gltf.save(source := tmp_path / "few.glb")
    before = source.read_bytes()
    know_landmarks(monkeypatch, FRAME)

    assert engine.rig(source, tmp_path / "all.glb") == "Added 50 shapes."
    assert source.read_bytes() == before
    document, rigged = GltfDocument.open(tmp_path / "all.glb").json, load_character(tmp_path / "all.glb")
    assert document["materials"] == gltf.document["materials"]
    [animation] = document["animations"]
    assert document["accessors"][animation["samplers"][animation["channels"][0]["sampler"]]["output"]]["count"] == 104
    assert rigged.shape_names[:2] == kept and rigged.joint_names == maker.joint_names
    assert rigged.meshes[0].vertices == pytest.approx(meshes[0].vertices, abs=1e-6)
    assert offsets_of(rigged.meshes[0], kept) == pytest.approx(offsets_of(meshes[0], kept), abs=1e-6)
    with pytest.raises(engine.LipwrightError, match="all 52 shapes already"):
        engine.rig(tmp_path / "all.glb", tmp_path / "again.glb")


@pytest.mark.parametrize("root", [{"scale": [-1, 1, 1]}, {"rotation": [0, 0.28, 0, 0.96]}], ids=["mirrored", "aside"])
def test_a_mirrored_or_posed_gltf_looks_the_same_when_rigged(stripped, tmp_path, monkeypatch, root):
    gltf, _ = scene.build(stripped)
    shown = gltf.document["scenes"][0]
    shown["nodes"] = [gltf.add("nodes", root | {"children": shown["nodes"]})]
    gltf.save(source := tmp_path / "bare.glb")
    know_landmarks(monkeypatch, FRAME)
    engine.rig(source, tmp_path / "rig.glb")
    both = (load_character(path).meshes for path in (source, tmp_path / "rig.glb"))
    before, after = (next(mesh for mesh in meshes if mesh.name == "skin") for meshes in both)
    assert after.vertices[: len(before.vertices)] == pytest.approx(before.vertices, abs=1e-5)
    volumes = [trimesh.Trimesh(m.vertices - before.vertices.mean(axis=0), m.triangles).volume for m in (before, after)]
    assert volumes[1] == pytest.approx(volumes[0], rel=0.05)


def test_a_cut_gltf_keeps_its_vertex_colours(mask, tmp_path, monkeypatch):
    mesh = mask.copy()
    mesh.visual.vertex_colors = (255, 0, 0, 255)
    mesh.export(tmp_path / "scan.glb")
    know_landmarks(monkeypatch, np.eye(4))
    assert "a cut" in engine.rig(tmp_path / "scan.glb", tmp_path / "rig.glb")
    skin = max(trimesh.load(tmp_path / "rig.glb", process=False).geometry.values(), key=lambda each: len(each.vertices))
    assert len(skin.vertices) > len(mask.vertices) and (skin.visual.vertex_colors == (255, 0, 0, 255)).all()
    assert engine.load_puppet(tmp_path / "rig.glb").speaks


def test_cancelling_leaves_no_file(scan, tmp_path):
    def progress(task, done):
        if done == 1:
            raise engine.CancelledError

    with pytest.raises(engine.CancelledError):
        job.save_rig(*scan, tmp_path / "rig.glb", False, progress)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("output", "problem"),
    [("head.glb", "the mesh itself"), ("work.glb", "not a file that Lipwright wrote"), ("head.obj", ".glb or .fbx")],
)
def test_no_work_is_overwritten(tmp_path, capsys, output, problem):
    for name in ("head.glb", "work.glb"):
        (tmp_path / name).write_text("mine")
    assert main(["rig", str(tmp_path / "head.glb"), "-o", str(tmp_path / output)]) == 1
    assert problem in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_the_tracker_finds_a_face_that_is_upside_down(landmarker, mask, tmp_path):
    mask.copy().apply_transform(np.diag([-0.1, -0.1, 0.1, 1])).export(tmp_path / "scan.stl")
    assert main(["rig", str(tmp_path / "scan.stl"), "-o", str(tmp_path / "rig.glb")]) == 0
    puppet = engine.load_puppet(tmp_path / "rig.glb")
    assert puppet.mouth_bounds.mean(axis=0) == pytest.approx((0, 0, 0), abs=0.006)


def test_a_mesh_with_no_face_gets_a_sentence(landmarker, tmp_path, capsys):
    trimesh.creation.torus(1, 0.1).export(tmp_path / "ring.obj")
    assert main(["rig", str(tmp_path / "ring.obj"), "-o", str(tmp_path / "rig.glb")]) == 1
    assert "No human face was found on ring" in capsys.readouterr().err
