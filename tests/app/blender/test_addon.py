"""The add-on in real Blender. One run of `animator.py` does all the work, and the tests look at what it saw."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lipwright.app.cli import main
from lipwright.assets import DEFAULT_HEAD
from lipwright.engine import Scene, import_scene
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.poses import Poses
from lipwright.engine.project.file import load_project, save_project

HERE = Path(__file__).parent
BLENDER = HERE.parents[2] / ".venv-blender" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FRAMES = [101, 118, 135, 160, 190]
WALK = {"Bip01 L Thigh": 1, "Bip01 R Thigh": -1, "Bip01 L UpperArm": -1, "Bip01 Spine1": 0.2, "Bip01 Head": 0.3}
OUTSIDE = {
    "walker": {"rig": "rocketbox_Male_Adult_03_facial.fbx", "fps": 30000 / 1001, "swung": WALK},
    "bones": {"rig": "wild/Male_jaddu.glb", "fps": 24},
    "visemes": {"rig": "wild/rpm_visemes.glb", "fps": 25, "euler": True, "bare": "Wolf3D_Teeth"},
    "unskinned": {"rig": "wild/sloth_head_blendshapes5.fbx", "fps": 30},
}
OWN = {"rig": str(DEFAULT_HEAD), "fps": 30000 / 1001, "swung": {"head": 0.3}}
WINDOW = """#!{python}
import sys
from dataclasses import replace
from lipwright.engine.project.file import load_project, save_project
project = load_project(sys.argv[1])
line = project.lines[0].with_handles(1, 0)
save_project(project.with_line(replace(line, direction=line.direction.with_value("jaw_strength", 0.4))), sys.argv[1])
"""
"""Stands in for an animator who edits a line in the window, and saves it."""


def in_blender(folder, sound, steps):
    if not BLENDER.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Blender is not in .venv-blender")
    assert main(["addon", "blender", "-o", str(folder)]) == 0
    (folder / "window").write_text(WINDOW.format(python=sys.executable))
    (folder / "window").chmod(0o755)
    plan = {"zip": folder / "lipwright-blender.zip", "sound": sound, "window": folder / "window", "steps": steps}
    (folder / "plan.json").write_text(json.dumps(plan, default=str), "utf-8")
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "blender")}
    command = [BLENDER, HERE / "animator.py", folder / "plan.json"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-3000:]
    return json.loads((folder / "seen.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def rigs(request):
    try:
        characters = request.getfixturevalue("shared") / "characters"
    except pytest.skip.Exception:
        return {"own": OWN}
    return {name: shot | {"rig": str(characters / shot["rig"])} for name, shot in OUTSIDE.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("Blender ü")


@pytest.fixture(scope="module")
def cuts(folder, sample, performer):
    """Two versions of a scene, in which Ben answers Ann after 2 s and after 3 s."""
    rows = f"audio,speaker,range,start\n{sample},Ann,0:2,0\n{sample},Ben,2:4,2"
    (sheet := folder / "talk.csv").write_text(rows, "utf-8")
    talk = import_scene(sheet, performer=lambda _: performer).project
    recut = talk.with_line(talk.lines[1].with_start(3))
    save_project(talk, folder / "talk.lipwright")
    save_project(recut, folder / "recut.lipwright")
    return {"loaded": Scene(talk), "saved": Scene(recut)}


@pytest.fixture(scope="module")
def seen(folder, sample, rigs, cuts):
    steps = {name: ("animate_rig", {"name": name, "frames": FRAMES, **shot}) for name, shot in rigs.items()}
    steps["work"] = "work", {"rig": DEFAULT_HEAD}
    steps["strips"] = "edit_strips", {"rig": DEFAULT_HEAD}
    if "bones" in rigs:
        steps["lying"] = "lie_down", {"rig": rigs["bones"]["rig"]}
    for step in ("edit_keys", "change_scene", "animate_no_part", "save_earlier", "split_strips", "change_program"):
        steps[step] = step, {"rig": DEFAULT_HEAD}
    if os.name != "nt":
        steps["move_folder"] = "move_folder", {"rig": DEFAULT_HEAD}
    for step in ("save_for_two", "rename_speaker"):
        steps[step] = step, {"rig": DEFAULT_HEAD, "talk": folder / "talk.lipwright"}
    projects = {name: folder / f"{name}.lipwright" for name in ("talk", "recut")}
    return in_blender(folder, sample, steps | {"scene": ("play_scene", {"rig": DEFAULT_HEAD, **projects})})


def opened(path):
    """Return what the window would show of a project: its puppet, its line and its frame rate."""
    project = load_project(path)
    return load_puppet(*project.character_of(None)), project.lines[0], project.rate


def over_walk(puppet, poses, bones):
    """Add one frame's poses to the turns that a walk gives some bones."""
    joints = puppet.character.joints
    own = dict(zip(poses.joints, Rotation.from_quat(poses.rotations[0]), strict=True))
    for name, values in bones.items():
        joint = puppet.character.joint_names.index(name)
        rest = Rotation.from_matrix(joints[joint].rest[:3, :3])
        own[joint] = rest * Rotation.from_quat(values[:4], scalar_first=True) * rest.inv() * own.get(joint, rest)
    shifts = {} if poses.shifts is None else dict(zip(poses.joints, poses.shifts[0], strict=True))
    order = tuple(sorted(own))
    rotations = np.array([[own[joint].as_quat() for joint in order]])
    return Poses(poses.weights, order, rotations, np.array([[shifts.get(joint, np.zeros(3)) for joint in order]]))


def vertex_errors(name, shot, found, folder):
    """Give the most millimetres between a vertex in Blender and in the viewport, and the most that one moved."""
    puppet, line, rate = opened(found["project"])
    saved, start = np.load(folder / f"{name}.npz"), 101 - line.before * rate
    assert rate == Fraction(shot["fps"]).limit_denominator(1001)
    assert found["strips"] and all(strip["start"] == start and strip["slot"] for strip in found["strips"])

    def shown(poses, index):
        walked = {bone: found["before"][index][bone] for bone in shot.get("swung", ())}
        points = np.vstack(puppet.deform(over_walk(puppet, poses, walked), 0))
        return points @ puppet.character.placement[:3, :3]

    rest = shown(puppet.rest(), 0)
    shift = saved["rest"].max(axis=0) - rest.max(axis=0)
    errors, moves = [], []
    for index, frame in enumerate(FRAMES, 1):
        points = shown(puppet.pose(line.animation(), range(int(frame - start), int(frame - start) + 1), rate), index)
        errors.append(KDTree(saved["moved"][index]).query(points + shift)[0].max())
        moves.append(np.abs(points - shown(puppet.rest(), index)).max())
    assert np.abs(saved["moved"][0] - saved["rest"]).max() < 1e-5
    return 1000 * max(errors), 1000 * max(moves)


def check_rigs(seen, rigs, folder):
    for name, shot in rigs.items():
        found = seen[name]
        error, move = vertex_errors(name, shot, found, folder)
        print(f"{name}: {error:.4f} mm of {move:.1f} mm", *found["notes"])
        assert error < 0.05 and move > 3, name
        puppet = opened(found["project"])[0]
        driven = {puppet.character.joint_names[joint] for joint in puppet.rest().joints}
        for index, (before, after) in enumerate(zip(found["before"], found["after"], strict=True)):
            for bone in before.keys() - (driven if 0 < index <= len(FRAMES) else set()):
                assert after[bone] == pytest.approx(before[bone], abs=1e-6), (name, bone)
        for bone in shot.get("swung", ()):
            assert np.ptp([frame[bone] for frame in found["after"][1:]], axis=0).max() > 0.01
        assert "bare" not in shot or any(note.startswith(f"{shot['bare']} was given") for note in found["notes"])
        assert name != "bones" or (puppet.shifted_joints and not puppet.character.shape_names)


def check_weights(found, path, tolerance):
    puppet, line, rate = opened(path)
    assert {strip["start"] for strip in found["strips"]} == {101 - line.soundtrack.origin * rate}
    jaw = np.array(found["weights"]["jawOpen"])
    wanted = puppet.pose(line.animation(), range(len(jaw)), rate).weights
    assert np.abs(jaw - wanted[:, puppet.character.shape_names.index("jawOpen")]).max() < tolerance
    return line


def check_work(work):
    assert not work["working"]["strips"] and "lipwright.cancel" in work["working"]["panel"]
    assert work["working"]["tasks"]
    made = work["made"]
    assert {(strip["action"], strip["start"]) for strip in made["strips"]} == {("line", 108), ("next", 156)}
    assert made["mode"] == "POSE" and made["panel"].count("lipwright.edit") == 2
    line = load_project(made["project"]).lines[0]
    assert line.trim == (Fraction(1, 2), Fraction(5, 2)) and line.direction.has_emotions
    assert work["undone"] == {"strips": [], "actions": []}
    assert work["redone"] == {"strips": made["strips"], "posed": pytest.approx(work["posed"], abs=1e-6)}

    cubic, saved = work["cubic"], work["saved"]
    assert cubic["is_warm"] and cubic["most_keys"] < len(cubic["weights"]["jawOpen"]) / 2
    assert cubic["head"] == pytest.approx(work["posed"], abs=1e-6) and not any(cubic["weights"]["browInnerUp"])
    assert not any("brow" in path or '"head"' in path for path in cubic["paths"])
    assert {strip["start"] for strip in cubic["strips"]} == {108}
    assert check_weights(saved, cubic["project"], 0.0201).before == 1
    assert max(saved["weights"]["jawOpen"]) < 0.8 * max(cubic["weights"]["jawOpen"])
    assert saved["kept"] == ["line (edited)"] and not saved["error"]

    assert work["reloaded"]["frames"] == 3 * 48 and work["reloaded"]["project"].startswith("//lipwright")

    assert work["no sound"].endswith("gone.wav does not exist.")
    assert "No mouth was found" in work["no mouth"]["error"]
    assert any(text.startswith("No mouth was found") for text in work["no mouth"]["panel"])
    assert work["cancelled"]["unchanged"] and "lipwright.animate" in work["cancelled"]["panel"]
    assert "Lipwright was not found" in work["missing"]


def check_strips(seen):
    assert seen["renamed"] == {"lines": [["left", 96]], "jaw": seen["first"]["jaw"]}
    line = load_project(seen["edited"]["project"]).lines[0]
    assert (line.direction.value("jaw_strength"), [each.draw.seed for each in line.variants]) == (0.4, [0, 1])
    assert line.variant.draw.seed == 1 and line.direction.emotions() == {"joy": 0.5}
    assert seen["cut"]["lines"] == [["left", 77], ["right", 137]]
    assert seen["faster"] == pytest.approx(-48, abs=1) and "Make Single User" in seen["shared"]


def check_scene(seen, cuts):
    assert seen["voices"] == ["Ann", "Ben", "line"]
    assert seen["unknown"].endswith("choose from Ann, Ben.")
    head = load_puppet()
    for (name, scene), volume in zip(cuts.items(), (1, 0.5), strict=True):
        found, ben = seen[name], scene.project.speakers[1].id
        assert found["said"] == [""]
        assert {(each["action"], each["start"]) for each in found["strips"]} == {("Ben", 101)}
        wanted = head.pose(scene.animation(ben), range(int(24 * scene.duration)), Fraction(24)).weights
        played = np.transpose([found["weights"][shape] for shape in head.character.shape_names])
        assert played == pytest.approx(wanted, abs=1e-3)
        ((start, loudness, path),) = found["voices"]
        voice, rate = soundfile.read(path)
        assert (start, loudness) == (101, volume)
        assert np.flatnonzero(voice)[0] / rate == pytest.approx(scene.lines[1].start, abs=0.05)


def check_keys(seen):
    for edit, found in seen.items():
        assert found == {"error": None, "kept": int(edit != "nothing"), "scale": 1}, edit


def check_other_scene(seen):
    assert seen["again"] == seen["first"]
    assert [strip["start"] for strip in seen["saved"]] == [101 - 24] * len(seen["first"])
    assert not seen["deleted"]


def check_messages(seen):
    assert "NLA" in seen["save_for_two"]["error"] and seen["save_for_two"]["is_updated"]
    refused = seen["animate_no_part"]
    assert "cannot move the parts" in refused["error"] and refused["after"] == refused["before"] != []
    assert "Lipwright was not found" in seen["change_program"]


def check_moved_folder(seen):
    assert seen["stored"].startswith("//lipwright") and not seen["error"]
    assert "lacks any edits" in seen["notes"][0]


def check_earlier_save(seen):
    line = load_project(seen["project"]).lines[0]
    assert (line.direction.value("jaw_strength"), line.variant.draw.seed, line.trim) == (0.4, 2, (0, 3))
    assert {strip["start"] for strip in seen["strips"]} == {101 - 24}
    assert not seen["said"][0] and "animated again" in seen["said"][1]
    assert seen["second"]["project"] == seen["project"] and "another window" in seen["second"]["error"]


def check_split_strips(seen):
    assert seen["reloaded"]["spans"] == seen["split"]["spans"] == [[96, 118], [118, 153], [296, 353], [496, 553]]
    assert seen["reloaded"]["jaw"] == pytest.approx(seen["split"]["jaw"], abs=1e-6)
    assert seen["saved"]["spans"] == [[77, 118], [118, 148], [277, 348], [477, 548]]
    split, linked, copied = np.reshape(seen["saved"]["jaw"], (-1, 3)).T
    assert split.min() > 0 and linked == pytest.approx(split, abs=1e-5) and copied == pytest.approx(split, abs=1e-5)
    assert seen["faster"]["spans"] == [[53, 135], [135, 196], [253, 396], [453, 596]]


def check_renamed_speaker(seen):
    assert seen["is_updated"]
    assert seen["voices"] == [["Ann", 0.5, True]] and seen["names"] == ["Ann", "Ben", "line", "voices"]


def test_blender_installs_the_addon_and_animates_with_it(seen, rigs, cuts, folder):
    """Check it all in one test, so that parallel workers do not each start Blender."""
    check_rigs(seen, rigs, folder)
    check_work(seen["work"])
    check_strips(seen["strips"])
    check_scene(seen["scene"], cuts)
    check_keys(seen["edit_keys"])
    check_other_scene(seen["change_scene"])
    check_messages(seen)
    check_earlier_save(seen["save_earlier"])
    check_split_strips(seen["split_strips"])
    check_renamed_speaker(seen["rename_speaker"])
    if "move_folder" in seen:
        check_moved_folder(seen["move_folder"])
    assert "bones" not in rigs or np.allclose(*seen["lying"], atol=0.01)


@pytest.mark.parametrize("name", ["other.zip", "shot.blend"])
def test_the_command_replaces_only_its_own_zip(tmp_path, capsys, name):
    with ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("work.txt", "mine")
    before = (tmp_path / name).read_bytes()
    assert main(["addon", "blender", "-o", str(tmp_path / name)]) == 1
    assert name in capsys.readouterr().err and (tmp_path / name).read_bytes() == before
    assert [main(["addon", "blender", "-o", str(tmp_path)]) for _ in range(2)] == [0, 0]


def test_bad_requests_and_other_versions_get_a_sentence():
    command = [sys.executable, "-m", "lipwright.app.cli", "addon", "serve"]
    result = subprocess.run(command, input=b'{"protocol": 0}\nnonsense\n', capture_output=True, check=True)
    first, second = map(json.loads, result.stdout.splitlines())
    assert "another version" in first["error"] and "JSON" in second["error"]
