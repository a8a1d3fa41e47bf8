"""Run by Blender's own Python: installs the add-on, uses it as an animator would, and saves what it sees."""

import importlib
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np

PLAN = json.loads(Path(sys.argv[1]).read_text("utf-8"))
FOLDER = Path(sys.argv[1]).parent
PACKAGE = "bl_ext.user_default.lipwright"

bpy.ops.extensions.package_install_files(filepath=PLAN["zip"], repo="user_default", enable_on_install=True)
session, interface = (importlib.import_module(f"{PACKAGE}.{name}") for name in ("session", "interface"))
SESSION = session.SESSION


def scene():
    return bpy.context.scene


def preferences():
    return bpy.context.preferences.addons[PACKAGE].preferences


def meshes():
    return [each for each in scene().objects if each.type == "MESH"]


def stage():
    return scene().objects["stage"]


def character():
    return interface.character_of(bpy.context.view_layer.objects.active)


def open_shot(name, rig, fps=24):
    """Import a rig, and place it off the origin and at an angle, with a sound strip on frame 101."""
    bpy.ops.wm.read_homefile(use_empty=True)
    preferences().program = ""
    if rig.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=rig, use_anim=False)
    else:
        bpy.ops.import_scene.gltf(filepath=rig, disable_bone_shape=True)
    roots = [each for each in scene().objects if not each.parent]
    scene().collection.objects.link(placed := bpy.data.objects.new("stage", None))
    for each in roots:
        each.parent = placed
    placed.location, placed.rotation_euler.z = (2, -1, 0.5), 2.9
    bpy.context.view_layer.objects.active = meshes()[0] if meshes()[0].find_armature() else placed
    scene().render.fps, scene().render.fps_base = round(fps), round(fps) / fps
    scene().sequence_editor_create().strips.new_sound("line", PLAN["sound"], 1, 101).select = True
    scene().lipwright.emotions.joy = 0.5
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{name}.blend"))


def walk(bones):
    """Key a cycle that swings some bones, and move the character along."""
    for frame, angle in ((1, 0.3), (13, -0.3), (25, 0.3)):
        for name, share in bones.items():
            bone = character().pose.bones[name]
            bone.rotation_quaternion = (np.cos(angle * share / 2), 0, 0, np.sin(angle * share / 2))
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    for curve in character().animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        curve.modifiers.new("CYCLES")
    for frame in (1, 300):
        stage().location.y = -frame / 50
        stage().keyframe_insert("location", frame=frame)


def pose(frame):
    scene().frame_set(frame)
    bones = character().pose.bones if character().pose else ()
    return {bone.name: list(bone.matrix_basis.to_quaternion()) + list(bone.location) for bone in bones}


def vertices(frame):
    """Give the vertices as they would be if the character had not been placed, with y up."""
    scene().frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for each in (each.evaluated_get(graph) for each in meshes()):
        local = np.empty(3 * len(each.data.vertices), np.float32)
        each.data.vertices.foreach_get("co", local)
        matrix = np.array(stage().matrix_world.inverted() @ each.matrix_world)
        found.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)[:, [0, 2, 1]] * (1, 1, -1)


def strips():
    owners = [each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data]
    return [
        {"action": strip.action.name, "start": strip.frame_start, "slot": strip.action_slot.name_display == owner.name}
        for owner in owners
        for track in owner.animation_data.nla_tracks
        for strip in track.strips
        if strip.action.lipwright.project
    ]


def line():
    return session.lines_of(character())[0]


def project():
    return line().lipwright.full_path


def jaw(frame):
    scene().frame_set(frame)
    return next(keys.key_blocks["jawOpen"].value for keys in bpy.data.shape_keys if "jawOpen" in keys.key_blocks)


def weights():
    """Give each shape key's value on every frame of the line's strip."""
    blocks, start = [block for keys in bpy.data.shape_keys for block in keys.key_blocks], round(strips()[0]["start"])
    values = []
    for frame in range(start, start + int(line().frame_range[1]) + 1):
        scene().frame_set(frame)
        values.append([block.value for block in blocks])
    return dict(zip((block.name for block in blocks), np.transpose(values).tolist(), strict=True))


def press():
    """Press Animate. With no window, Blender would call `execute`, which waits."""
    SESSION.clear_messages()
    SESSION.animate(character(), interface.selected_sounds(bpy.context))


def run_timer():
    """Call the timer's function as Blender's event loop would, and list the tasks that the panel would show."""
    tasks = []
    while session.tick() and SESSION.job:
        tasks.append(SESSION.job.task)
        time.sleep(0.005)
    return list(dict.fromkeys(tasks))


def open_window():
    """Press Edit in Lipwright, with a program that exits at once."""
    preferences().program = shutil.which("true")
    bpy.ops.lipwright.edit(action=line().name)
    preferences().program = ""


def edit_in_window():
    """Press Edit in Lipwright, and wait until the window's stand-in has saved."""
    preferences().program, saved = PLAN["window"], Path(project()).stat().st_mtime_ns
    bpy.ops.lipwright.edit(action=line().name)
    preferences().program, deadline = "", time.monotonic() + 60
    while Path(project()).stat().st_mtime_ns == saved and time.monotonic() < deadline:
        time.sleep(0.02)


def refusal(operator=bpy.ops.lipwright.animate):
    try:
        operator()
    except RuntimeError as error:
        return str(error).strip()


class Layout:
    """Stands in for a panel's layout, which needs a window, and checks each call against Blender's own interface."""

    def __init__(self, shown):
        self.shown = shown

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            assert name != "prop" or arguments[1] in arguments[0].bl_rna.properties
            self.shown.append(arguments[0] if name == "operator" else options.get("text"))
            return (self, self) if name == "panel" else self

        return call


def panel():
    context = SimpleNamespace(region=SimpleNamespace(width=4000))
    vars(context).update({name: getattr(bpy.context, name) for name in ("scene", "view_layer", "preferences")})
    interface.ViewportPanel.draw(SimpleNamespace(layout=Layout(shown := [])), context)
    return list(filter(None, shown))


def animate_rig(name, rig, fps, frames, swung=None, euler=False, bare=None):
    open_shot(name, rig, fps)
    if bare:
        scene().objects[bare].shape_key_clear()
    if swung:
        walk(swung)
    for bone in character().pose.bones if euler else ():
        bone.rotation_mode = "ZXY"
    frames = [1, *frames, 400]
    before, rest = [pose(frame) for frame in frames], vertices(1)
    bpy.ops.lipwright.animate()
    np.savez(FOLDER / f"{name}.npz", rest=rest, moved=[vertices(frame) for frame in frames])
    after = [pose(frame) for frame in frames]
    return {"project": project(), "strips": strips(), "before": before, "after": after, "notes": SESSION.notes}


def work(rig):
    seen = {}
    open_shot("work", rig)
    bpy.context.view_layer.objects.active = character()
    bpy.ops.object.mode_set(mode="POSE")
    sounds = scene().sequence_editor.strips
    sounds["line"].frame_final_start, sounds["line"].frame_final_end = 113, 161
    copy = shutil.copy(PLAN["sound"], FOLDER)  # In Blender 5, the strips of one file share its packing.
    sounds.new_sound("next", copy, 2, 161).sound.pack()
    sounds["next"].select = True
    character().pose.bones["head"].rotation_quaternion = (0.8, 0.6, 0, 0)
    seen["posed"] = pose(1)["head"]
    bpy.ops.ed.undo_push()
    press()
    seen["working"] = {"strips": strips(), "panel": panel(), "tasks": run_timer()}
    seen["made"] = {"strips": strips(), "panel": panel(), "mode": bpy.context.mode, "project": project()}
    bpy.ops.ed.undo()
    seen["undone"] = {"strips": strips(), "actions": bpy.data.actions.keys()}
    bpy.ops.ed.redo()
    seen["redone"] = {"strips": strips(), "posed": pose(1)["head"]}

    scene().sequence_editor.strips["next"].select = False
    session.strips.remove(bpy.data.actions["next"], session.members_of(character()))
    scene().lipwright.key_type, scene().lipwright.parts = "cubic", {"mouth"}
    process = SESSION.child.process
    scene().frame_set(130)
    bpy.ops.lipwright.animate()
    curves = [curve for bag in line().layers[0].strips[0].channelbags for curve in bag.fcurves]
    seen["cubic"] = {
        "project": project(),
        "strips": strips(),
        "weights": weights(),
        "most_keys": max(len(curve.keyframe_points) for curve in curves),
        "paths": [curve.data_path for curve in curves],
        "head": pose(130)["head"],
        "is_warm": SESSION.child.process is process,
    }

    curves[0].keyframe_points[0].co.y += 0.1
    edit_in_window()
    run_timer()
    kept = [action.name for action in bpy.data.actions if action.use_fake_user]
    seen["saved"] = {"strips": strips(), "weights": weights(), "kept": kept, "error": SESSION.error}

    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    scene().render.fps = 48
    bpy.ops.lipwright.reload(action=line().name)
    seen["reloaded"] = {"frames": line().frame_range[1] + 1, "project": line().lipwright.project}

    scene().sequence_editor.strips["line"].sound.filepath = str(FOLDER / "gone.wav")
    seen["no sound"] = refusal()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.shape_key_add()
    bpy.context.object.shape_key_add(name="dent").data[0].co.x = 0
    seen["no mouth"] = {"error": refusal(), "panel": panel()}

    before = strips()
    press()
    bpy.ops.lipwright.cancel()
    process.wait(30)
    seen["cancelled"] = {"unchanged": not run_timer() and strips() == before, "panel": panel()}
    preferences().program = str(FOLDER / "nowhere")
    seen["missing"] = refusal()
    return seen


def play_scene(rig, talk, recut):
    def seen():
        sounds = [each for each in scene().sequence_editor.strips if each.name != "line"]
        voices = [(each.frame_start, each.volume, bpy.path.abspath(each.sound.filepath)) for each in sounds]
        return {"strips": strips(), "weights": weights(), "voices": voices, "said": [SESSION.error, *SESSION.notes]}

    open_shot("scene", rig)
    scene().frame_start, scene().lipwright.project = 101, talk
    found = {"unknown": refusal(bpy.ops.lipwright.load)}
    scene().lipwright.speaker = "ben"
    for _ in range(2):
        bpy.ops.lipwright.load()
    found["loaded"] = seen()
    scene().sequence_editor.strips["Ben"].volume = 0.5
    Path(recut).replace(talk)
    run_timer()
    found["saved"] = seen()

    before = set(scene().objects)
    bpy.ops.import_scene.gltf(filepath=rig, disable_bone_shape=True)
    bpy.context.view_layer.objects.active = next(each for each in set(scene().objects) - before if each.pose)
    for scene().lipwright.speaker in ("ben", "ann"):
        bpy.ops.lipwright.load()
    return found | {"voices": sorted(scene().sequence_editor.strips.keys())}


def edit_strips(rig):
    """Animate again after each of the things that an editor does to a sound strip."""

    def again(*chosen):
        for each in sounds:
            each.select = each in chosen
        bpy.ops.lipwright.animate()
        lines = sorted({(each["action"].partition(".0")[0], each["start"]) for each in strips()})
        return {"lines": lines, "jaw": jaw(125)}

    open_shot("edit", rig)
    sounds = scene().sequence_editor.strips
    sound = sounds["line"]
    sound.frame_final_end = 221
    seen = {"first": again(sound)}
    sound.name = "left"
    seen["renamed"] = again(sound)
    subprocess.run([PLAN["window"], project()], check=True)
    scene().lipwright.seed = 1
    seen["edited"] = again(sound) | {"project": project()}

    sound.frame_final_end = 161
    right = sounds.new_sound("right", PLAN["sound"], 2, 101)
    right.frame_final_start, right.frame_final_end = 161, 221
    seen["cut"] = again(right)
    scene().render.fps = 48
    bpy.ops.lipwright.reload(action=session.lines_of(character())[1].name)
    seen["faster"] = max(each["start"] for each in strips()) - right.frame_final_start

    scene().collection.objects.link(twin := next(each for each in meshes() if each.data.shape_keys).copy())
    twin.parent = None
    twin.modifiers.clear()
    return seen | {"shared": refusal()}


def open_short_shot(name, rig):
    open_shot(name, rig)
    scene().sequence_editor.strips["line"].frame_final_end = 149


def edit_keys(rig):
    """Reload a line after each kind of edit to its action, and list the actions that are kept."""
    open_short_shot("keys", rig)
    bpy.ops.lipwright.animate()
    seen = {}
    for edit in ("nothing", "interpolation", "modifier", "mute", "scale", "property"):
        bag = next(bag for bag in line().layers[0].strips[0].channelbags if bag.slot.target_id_type == "OBJECT")
        if edit == "interpolation":
            bag.fcurves[0].keyframe_points[5].interpolation = "CONSTANT"
        elif edit == "modifier":
            bag.fcurves[0].modifiers.new("NOISE")
        elif edit == "mute":
            bag.fcurves[0].mute = True
        elif edit == "scale":
            bag.fcurves.new('pose.bones["head"].scale').keyframe_points.insert(0, 2)
        elif edit == "property":
            character().pose.bones["head"]["squash"] = 0.5
            bag.fcurves.new('pose.bones["head"]["squash"]').keyframe_points.insert(0, 0.5)
        scene().frame_set(110)
        error = refusal(lambda: bpy.ops.lipwright.reload(action=line().name))
        kept = [action for action in bpy.data.actions if action.use_fake_user]
        seen[edit] = {"error": error, "kept": len(kept), "scale": character().pose.bones["head"].scale.x}
        bpy.data.batch_remove(kept)
    return seen


def change_scene(rig):
    """Go to another scene while Lipwright works, and again while its window saves."""
    open_short_shot("scenes", rig)
    shot, other = scene(), bpy.data.scenes.new("other")
    bpy.ops.lipwright.animate()
    seen = {"first": strips()}
    press()
    bpy.context.window.scene = other
    run_timer()
    bpy.context.window.scene = shot
    seen["again"] = strips()

    edit_in_window()
    bpy.context.window.scene = other
    run_timer()
    bpy.context.window.scene = shot
    run_timer()
    seen["saved"] = strips()

    path = Path(project())
    bpy.data.objects.remove(character())
    path.touch()
    run_timer()
    return seen | {"deleted": SESSION.error}


def load_two(name, rig, talk):
    """Load Ann on one character and Ben on another, who stays active. Return the first."""
    open_shot(name, rig)
    first, path = character(), shutil.copy(talk, FOLDER / f"{name}.lipwright")
    scene().lipwright.project, scene().lipwright.speaker = str(path), "ann"
    bpy.ops.lipwright.load()
    bpy.ops.import_scene.gltf(filepath=rig, disable_bone_shape=True)
    bpy.context.view_layer.objects.active = next(each for each in scene().objects if each.pose and each != first)
    scene().lipwright.speaker = "ben"
    bpy.ops.lipwright.load()
    return first


def save_for_two(rig, talk):
    """Save a scene that two characters play, when the first of them cannot be updated."""
    first = load_two("two", rig, talk)
    first.animation_data.use_nla, before = False, line().session_uid
    Path(project()).touch()
    for _ in range(2):
        run_timer()
    return {"error": SESSION.error, "is_updated": line().session_uid != before}


def animate_no_part(rig):
    """Ask for only the head's motion, on a face that has no bones."""
    open_short_shot("boneless", rig)
    bpy.data.objects.remove(character())
    for each in meshes():
        each.parent = stage()
    bpy.context.view_layer.objects.active = stage()
    bpy.ops.lipwright.animate()
    before, scene().lipwright.parts = strips(), {"head"}
    return {"error": refusal(), "before": before, "after": strips()}


def move_folder(rig):
    """Work through a symbolic link, move the folder, and then save the blend file away from its projects."""
    open_short_shot("moved", rig)
    (FOLDER / "shots").mkdir()
    (FOLDER / "link").symlink_to(FOLDER / "shots")
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "link" / "moved.blend"))
    bpy.ops.lipwright.animate()
    bpy.ops.lipwright.reload(action=line().name)
    stored = line().lipwright.project
    bpy.ops.wm.save_mainfile()
    (FOLDER / "link").unlink()
    moved = (FOLDER / "shots").rename(FOLDER / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "moved.blend"))
    (FOLDER / "elsewhere").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "elsewhere" / "moved.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    error = refusal(lambda: bpy.ops.lipwright.reload(action=line().name))
    shutil.rmtree(moved)
    bpy.ops.lipwright.animate()
    return {"stored": stored, "error": error, "notes": SESSION.notes}


def save_earlier(rig):
    """Animate twice more while a window is open, and save there. Then save there while a second window is open."""
    open_short_shot("earlier", rig)
    bpy.ops.lipwright.animate()
    opened = project()
    open_window()
    for scene().lipwright.seed in (1, 2):
        scene().sequence_editor.strips["line"].frame_final_end += 12
        bpy.ops.lipwright.animate()
    subprocess.run([PLAN["window"], opened], check=True)
    run_timer()
    seen = {"project": project(), "strips": strips(), "said": [SESSION.error, *SESSION.notes]}
    open_window()
    Path(opened).touch()
    run_timer()
    return seen | {"second": {"project": project(), "error": SESSION.error}}


def split_strips(rig):
    """Split a line's strip of shape keys and duplicate it twice, and then save in the window."""

    def add(action, start, first, last):
        strip = track.strips.new("copy", start, action)
        strip.action_slot = next(slot for slot in action.slots if slot.identifier == whole.action_slot.identifier)
        strip.blend_type, strip.extrapolation = "COMBINE", "NOTHING"
        strip.action_frame_start, strip.action_frame_end = first, last
        strip.frame_start_ui = start

    def seen():
        found = [each for each in session.strips.strips_of(session.members_of(character())) if each[0].id_data == keys]
        spans = sorted((strip.frame_start, strip.frame_end) for _, strip in found)
        return {"spans": spans, "jaw": [jaw(frame + shift) for frame in range(110, 130) for shift in (0, 200, 400)]}

    open_short_shot("split", rig)
    bpy.ops.lipwright.animate()
    keys = next(keys for keys in bpy.data.shape_keys if "jawOpen" in keys.key_blocks)
    track = keys.animation_data.nla_tracks[0]
    whole = track.strips[0]
    end, whole.action_frame_end = whole.action_frame_end, 22
    add(line(), 118, 22, end)
    add(line(), 296, 0, end)
    add(line().copy(), 496, 0, end)
    found = {"split": seen()}
    bpy.ops.lipwright.reload(action=line().name)
    found["reloaded"] = seen()
    edit_in_window()
    run_timer()
    found["saved"] = seen()
    scene().render.fps = 48
    bpy.ops.lipwright.reload(action=line().name)
    return found | {"faster": seen()}


def rename_speaker(rig, talk):
    """Rename a speaker's character and put their voice in a meta strip. Then reopen the file, and save the scene."""
    first = load_two("renamed", rig, talk)
    first.name, sounds = "renamed", scene().sequence_editor.strips
    sounds["Ann"].volume = 0.5
    sounds["Ann"].move_to_meta(sounds.new_meta("voices", 9, 1))
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    first, sounds = scene().objects["renamed"], scene().sequence_editor.strips_all
    before, voice = session.lines_of(first)[0].session_uid, sounds["Ann"].sound.session_uid
    open_window()
    Path(project()).touch()
    for _ in range(2):
        run_timer()
    seen = {"is_updated": session.lines_of(first)[0].session_uid != before}
    bpy.context.view_layer.objects.active = first
    bpy.ops.lipwright.reload(action=line().name)
    voices = [(each.name, each.volume, each.sound.session_uid != voice) for each in sounds["voices"].strips]
    return seen | {"voices": voices, "names": sorted(sounds.keys())}


def change_program(rig):
    open_short_shot("program", rig)
    bpy.ops.lipwright.animate()
    preferences().program = str(FOLDER / "nowhere")
    return refusal()


def lie_down(rig):
    open_shot("lying", rig)
    poses = []
    for stage().rotation_euler.x in (0, -1.2):
        bpy.context.view_layer.update()
        bpy.ops.lipwright.animate()
        poses.append(list(pose(118).values()))
    return poses


def time_lines(rig, count):
    open_shot("timed", rig)
    scene().lipwright.emotions.joy = 0
    scene().sequence_editor.strips["line"].frame_final_end = 101 + 5 * 24
    seconds = []
    for scene().lipwright.seed in range(count):
        start = time.perf_counter()
        press()
        blocked = time.perf_counter() - start
        run_timer()
        assert strips() and not SESSION.error, SESSION.error
        seconds.append({"blocked": blocked, "total": time.perf_counter() - start})
    return seconds


RESULTS = {name: globals()[step](**arguments) for name, (step, arguments) in PLAN["steps"].items()}
(FOLDER / "seen.json").write_text(json.dumps(RESULTS), "utf-8")
bpy.ops.preferences.addon_disable(module=PACKAGE)
