"""A set in BIWI's layout, made from our own reference face: millimetres, and no triangles."""

import json
import pickle
import shutil

import numpy as np
import pytest
import soundfile
import trimesh

from lipwright.app.cli import main
from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face import reference
from lipwright.engine.training.history import History
from lipwright.engine.training.user_data.anatomy import FaceRegions, given_triangles
from lipwright.engine.training.user_data.labels import Selection
from lipwright.engine.training.user_data.vertices import frame_rate, read_scans, some_frames

AROUND = reference.part("face")[:, np.hypot(*(reference.part("face")[0, :, :2] / (30, 16)).T) > 1]
FACE = np.concatenate([reference.part("lips"), AROUND[:, ::3]], 1)
LIPS = reference.part("lips").shape[1]


@pytest.fixture
def scans(tmp_path, said):
    (recording, take), folder = said, tmp_path / "set"
    for name in ("wav", "vertices_npy"):
        (folder / name).mkdir(parents=True)
    templates = {"F_1": FACE[0], "M1": 1.05 * FACE[0]}
    (folder / "templates.pkl").write_bytes(pickle.dumps(templates, 2))
    for subject, template in templates.items():
        frames = template + np.tensordot(take.values[::2, :52], FACE[1:], 1)
        np.save(folder / "vertices_npy" / f"{subject}_e01", frames.reshape(len(frames), -1))
        soundfile.write(folder / "wav" / f"{subject}_e01.wav", recording.samples, SAMPLE_RATE)
    return folder


def test_a_set_becomes_a_character_that_is_measured_and_exported(scans, tmp_path, sample, monkeypatch, capsys):
    monkeypatch.setattr(History, "plot", lambda *arguments: None)
    model, head, common = tmp_path / "m.safetensors", tmp_path / "m.glb", [str(scans), "--unseen", "M1"]
    command = ["train", *common, "-o", str(model), "--from", "compact", "--steps", "5"]
    shutil.copy(DEFAULT_HEAD, head)
    assert main(command) == 1 and "would replace" in capsys.readouterr().err
    head.unlink()
    assert main(command) == 0
    puppet = load_puppet(head)
    names = puppet.character.shape_names
    assert names and all(name.startswith("component") for name in names)
    assert puppet.character.meshes[0].vertices == pytest.approx(FACE[0] / 1000, rel=0.25, abs=1e-6)

    assert main(["evaluate", *common, "--model", str(model), "--json"]) == 0
    figures, (scan,) = json.loads(capsys.readouterr().out), read_scans(scans, Selection())[1:]
    still = np.linalg.norm(scan.offsets()[:, :LIPS], axis=2).max(1).mean()
    assert figures["lines, B"] == 1 and figures["LVE, paper's text, B"] < still / 3

    options = ["--model", str(model), "--character", str(head), "--range", "1:1.2"]
    assert main(["animate", str(sample), "-o", str(tmp_path / "line.pc2"), *options]) == 0
    points = np.fromfile(tmp_path / "line.pc2", "<f4", offset=32).reshape(-1, FACE.shape[1], 3)
    assert np.ptp(points, axis=0).max() > 0


def test_the_rate_the_lips_and_the_triangles_are_found(scans):
    found = read_scans(scans, Selection())
    assert [scan.label.subject for scan in found] == ["f_1", "m1"] and frame_rate(found) == 25
    lips = FaceRegions.of(scans, FACE[0], some_frames(found)).regions["lips"]
    assert np.isin(np.arange(LIPS), lips).mean() > 0.8 and np.abs(FACE[0, lips, 1]).max() < 22
    (scans / "lve.txt").write_text("3, 1, 4")
    assert FaceRegions.of(scans, FACE[0], some_frames(found)).regions["lips"].tolist() == [3, 1, 4]
    assert given_triangles(scans, FACE.shape[1]) is None
    trimesh.Trimesh(FACE[0], [[5, 1, 2]], process=False).export(scans / "F_1.ply")
    assert given_triangles(scans, FACE.shape[1]).tolist() == [[5, 1, 2]]


@pytest.mark.parametrize(
    ("corrupt", "problem"),
    [
        (lambda folder: np.save(folder / "vertices_npy/M1_e01", np.zeros((9, 12))), "its template needs"),
        (lambda folder: np.save(folder / "vertices_npy/M1_e01", np.full((9, FACE[0].size), np.nan)), "not numbers"),
        (lambda folder: np.save(folder / "vertices_npy/M1_e01", np.array([{}])), "not a NumPy array of numbers"),
        (lambda folder: (folder / "templates.pkl").write_bytes(pickle.dumps({"F_1": FACE[0]})), "SUBJECT_SENTENCE"),
        (lambda folder: np.save(folder / "vertices_npy/M1_e01", np.full((2, FACE[0].size), "x")), "array of numbers"),
        (lambda folder: shutil.rmtree(folder / "wav"), "has a recording"),
    ],
)
def test_a_damaged_set_is_refused_with_the_cause(scans, corrupt, problem):
    corrupt(scans)
    with pytest.raises(LipwrightError, match=problem):
        some_frames(read_scans(scans, Selection()))
