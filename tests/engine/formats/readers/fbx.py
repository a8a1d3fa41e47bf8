"""Prints what ufbx, at its strictest, finds in an FBX file and one of its takes."""

import json
import os
import sys

import ufbx

kept = []


def keep(item):
    """The bindings crash as soon as one of their objects is collected."""
    kept.append(item)
    return item


def each(items):
    return [keep(item) for item in keep(items)]


scene = keep(ufbx.load_file(sys.argv[1], strict=True))
(stack,) = (stack for stack in each(scene.anim_stacks) if stack.name == sys.argv[2])
settings, anim = keep(scene.settings), keep(stack.anim)
found = {
    "warnings": [warning.description for warning in each(keep(scene.metadata).warnings)],
    "fps": settings.frames_per_second,
    "metres": settings.unit_meters,
    "up": keep(settings.axes).up.name,
    "span": [stack.time_begin, stack.time_end],
    "meshes": {node.name: keep(node.mesh).num_vertices for node in each(scene.nodes) if keep(node.mesh)},
    "bones": [node.name for node in each(scene.nodes) if keep(node.bone)],
    "shape_sizes": [shape.num_offsets for shape in each(scene.blend_shapes)],
    "last_weights": {c.name: c.evaluate_blend_weight(anim, stack.time_end) for c in each(scene.blend_channels)},
    "interpolations": sorted({each(curve.keyframes)[0].interpolation.name for curve in each(scene.anim_curves)}),
    "bind_poses": sum(pose.is_bind_pose for pose in each(scene.poses)),
}
print(json.dumps(found), flush=True)
os._exit(0)
