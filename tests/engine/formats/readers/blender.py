"""Run by Blender's own Python: imports the files of a list, and saves what it sees beside each."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

IMPORTERS = {
    ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    # The usual FBX importer of Blender 4.5 places keys as if 29.97 were 30. Its newer one does not.
    "ntsc.fbx": lambda path: bpy.ops.wm.fbx_import(filepath=path, anim_offset=0),
    ".usd": lambda path: bpy.ops.wm.usd_import(filepath=path),
    ".abc": lambda path: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
    ".obj": lambda path: bpy.ops.wm.obj_import(filepath=path),
    ".pc2": lambda path: import_cache(path, "PC2"),
    ".mdd": lambda path: import_cache(path, "MDD"),
}


def import_cache(path, kind):
    bpy.ops.wm.obj_import(filepath=str(Path(path).with_suffix(".obj")))
    (mesh,) = meshes()
    cache = mesh.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = kind, path


def meshes():
    return [item for item in bpy.context.scene.objects if item.type == "MESH"]


def lend_animation(path):
    """Play another file's actions on the rig that is open, as an animator would."""
    rig = list(bpy.context.scene.objects)
    (armature,), (mesh,) = [item for item in rig if item.type == "ARMATURE"], meshes()
    IMPORTERS[".fbx"](path)
    for lender in [item for item in bpy.context.scene.objects if item not in rig]:
        source, target = (lender.data.shape_keys, mesh.data.shape_keys) if lender.type == "MESH" else (lender, armature)
        playing = target.animation_data_create()
        playing.action, playing.action_slot = source.animation_data.action, source.animation_data.action_slot
        bpy.data.objects.remove(lender)


def vertices(frame):
    bpy.context.scene.frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for item in (item.evaluated_get(graph) for item in meshes()):
        local = np.empty(3 * len(item.data.vertices), np.float32)
        item.data.vertices.foreach_get("co", local)
        world = np.array(item.matrix_world)
        found.append(local.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])
    return np.concatenate(found)


def images(material):
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node.image for node in nodes if node.type == "TEX_IMAGE"]


def describe():
    scene = bpy.context.scene
    keys = [item.data.shape_keys for item in meshes() if item.data.shape_keys]
    materials = {material for item in meshes() for material in item.data.materials}
    return {
        "fps": scene.render.fps / scene.render.fps_base,
        "last_key": max((action.frame_range[1] for action in bpy.data.actions), default=None),
        "shapes": [block.name for key in keys for block in key.key_blocks[1:]],
        "bones": [bone.name for armature in bpy.data.armatures for bone in armature.bones],
        "have_uvs": all(item.data.uv_layers for item in meshes()),
        "materials": len(materials),
        "textured": sum(any(image.size[0] for image in images(material)) for material in materials),
    }


for job in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    path, render = Path(job["path"]), bpy.context.scene.render
    whole = round(job["fps"])
    if path.suffix != ".fbx":  # Only FBX sets the scene's rate. The glTF importer multiplies by the base, in error.
        render.fps, render.fps_base = whole, job["fps"] / whole if path.suffix == ".glb" else whole / job["fps"]
    if job["onto"]:
        IMPORTERS[".fbx"](job["onto"])
        lend_animation(str(path))
    else:
        IMPORTERS["ntsc.fbx" if path.suffix == ".fbx" and whole != job["fps"] else path.suffix](str(path))
    np.savez(f"{path}.npz", vertices=[vertices(frame) for frame in job["frames"]], scene=json.dumps(describe()))
