"""Putting a line's curves on a character as one action, with a slot and an NLA strip for each data-block."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, NlaStrip

from .child import floats
from .rig import Snapshot, members_of, shape_keys_of, values_of

Curves = dict[tuple[str, int], np.ndarray]
"""By data path and index, the (3, K, 2) keys, left handles and right handles."""

TRACK = "Lipwright"
POINTS = ("co", "handle_left", "handle_right")
LAST_FRAME = 1_000_000
REST = {"location": (0, 0, 0), "rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


class Span(NamedTuple):
    """The part of a line that one strip plays. It is in frames of the sound file, which new handles do not move."""

    origin: float
    """The scene's frame at which the sound file begins."""
    first: float = -inf
    last: float = inf


def span_of(strip: NlaStrip, scale: float) -> Span:
    """Give a strip's span, at `scale` times its frame rate. An end that was not trimmed stays open."""
    lead, first, last = strip.action.lipwright.lead, strip.action_frame_start, strip.action_frame_end
    return Span(
        strip.frame_start - first - lead,
        (lead + first) * scale if first > 0 else -inf,
        (lead + last) * scale if last < strip.action.frame_range[1] else inf,
    )


def curves_of(line: dict[str, Any], snapshot: Snapshot, members: list[bpy.types.Object]) -> dict[ID, Curves]:
    """Sort a reply's curves by the data-block that they animate."""
    found: dict[ID, Curves] = defaultdict(dict)
    for keys in shape_keys_of(members):
        for block in (block for block in keys.key_blocks if block.name in line["shapes"]):
            found[keys][block.path_from_id("value"), 0] = floats(line["shapes"][block.name]).reshape(3, -1, 2)
    for node, properties in line["nodes"].items():
        target = snapshot.target(int(node))
        for name, components in properties.items():
            for index, points in enumerate(components):
                found[target.id_data][target.path_from_id(name), index] = floats(points).reshape(3, -1, 2)
    return found


def conflicts(owner: ID, curves: Curves) -> Iterator[str]:
    """Name the shape keys and bones that will not follow their curves, each with the cause."""
    driven = {curve.data_path for curve in owner.animation_data.drivers if not curve.mute}
    if soloed := next((track for track in owner.animation_data.nla_tracks if track.is_solo), None):
        yield f"{owner.name} (the track {soloed.name} is soloed)"
    if isinstance(owner, bpy.types.Key):
        users = (each for each in bpy.context.scene.objects if each.data == owner.user)
        yield from (f"{each.name} (a shape key is pinned)" for each in users if each.show_only_shape_key)
    for path in dict.fromkeys(path for path, _ in curves):
        above, _, name = path.rpartition(".")
        target = owner.path_resolve(above) if above else owner
        if path in driven:
            yield f"{target.name} (driven)"
        elif getattr(target, "mute", False):
            yield f"{target.name} (muted)"
        elif any(each.enabled and each.influence for each in getattr(target, "constraints", ())):
            yield f"{target.name} (constrained)"
        elif name == "rotation_quaternion" and target.rotation_mode == "AXIS_ANGLE":
            yield f"{target.name} (in Axis Angle mode)"
        elif name == "location" and above and target.bone.use_connect:
            yield f"{target.name} (connected)"


def new_action(name: str, curves: dict[ID, Curves], is_cubic: bool) -> tuple[Action, dict[ID, bpy.types.ActionSlot]]:
    action, slots = bpy.data.actions.new(name), {}
    keyed = action.layers.new("Layer").strips.new(type="KEYFRAME")
    for owner, own in curves.items():
        slots[owner] = action.slots.new(owner.id_type, owner.name)
        bag = keyed.channelbag(slots[owner], ensure=True)
        for (path, index), points in own.items():
            curve = bag.fcurves.new(path, index=index)
            if path.startswith("pose."):
                bone = owner.path_resolve(path.rpartition(".")[0]).name
                curve.group = bag.groups.get(bone) or bag.groups.new(bone)
            _set_keys(curve, points, is_cubic)
    return action, slots


def place(owner: ID, curves: Curves, slot: bpy.types.ActionSlot, spans: list[Span], frames: int) -> None:
    """Add a strip for each span, combined with all the animation that the data-block has."""
    data = owner.animation_data_create()
    _hold_unkeyed(owner, curves)
    if data.action_blend_type == "REPLACE" and not _channels(data.action, data.action_slot).isdisjoint(curves):
        _push_down(data)
    action, placed = slot.id_data, []
    lead = action.lipwright.lead
    for span in spans:
        if (first := max(span.first - lead, 0)) < (last := min(span.last - lead, frames - 1)):
            placed.append((round(span.origin + lead + first, 3), first, last))
    placed = placed or [(round(spans[0].origin + lead, 3), 0, frames - 1)]
    end = inf
    for start, first, last in placed:
        # The halves of a split strip share a track, or else both would play on the frame where they meet.
        if start < end - 0.01:
            track = _free_track(data, start, max(placed)[0] + frames)
        strip = _add_strip(track, action, slot, start, (first, last))
        strip.blend_type, strip.extrapolation, end = "COMBINE", "NOTHING", strip.frame_end


def strips_of(members: list[bpy.types.Object]) -> Iterator[tuple[bpy.types.NlaTrack, NlaStrip]]:
    """Yield the strips of Lipwright's lines on a character."""
    for owner in (*members, *shape_keys_of(members)):
        for track in owner.animation_data.nla_tracks if owner.animation_data else ():
            yield from ((track, strip) for strip in track.strips if strip.action and strip.action.lipwright.project)


def lines_of(character: bpy.types.Object) -> list[bpy.types.Action]:
    """List the actions of a character's lines, in the order of their strips."""
    placed = sorted((strip for _, strip in strips_of(members_of(character))), key=lambda it: it.frame_start)
    return list(dict.fromkeys(strip.action for strip in placed))


def remove(action: Action, members: list[bpy.types.Object]) -> bool:
    """Take a line off a character. If its keys were edited, keep the action in the file, and return True."""
    for track, strip in list(strips_of(members)):
        if strip.action == action:
            _reset(track.id_data, _channels(action, strip.action_slot))
            track.strips.remove(strip)
    if checksum(action) != action.lipwright.checksum:
        action.name, action.use_fake_user = f"{action.name} (edited)", True
        return True
    if not action.users:
        bpy.data.actions.remove(action)
    return False


def checksum(action: Action) -> str:
    digest = hashlib.sha256()
    for curve in (curve for slot in action.slots for curve in _fcurves(action, slot)):
        digest.update(repr((curve.mute, len(curve.modifiers))).encode())
        digest.update(values_of(curve.keyframe_points, "interpolation", 1).tobytes())
        for name in POINTS:
            digest.update(values_of(curve.keyframe_points, name, 2).tobytes())
    return digest.hexdigest()


def _set_keys(curve: bpy.types.FCurve, points: np.ndarray, is_cubic: bool) -> None:
    keys, options = curve.keyframe_points, bpy.types.Keyframe.bl_rna.properties
    keys.add(count := points.shape[1])
    interpolation = options["interpolation"].enum_items["BEZIER" if is_cubic else "LINEAR"].value
    keys.foreach_set("interpolation", [interpolation] * count)
    if is_cubic:
        left, right = (side[:, 1] / side[:, 0] for side in points[1:] - points[0])
        kinds = options["handle_left_type"].enum_items
        handles = np.where(np.abs(left - right) < 1e-5, kinds["ALIGNED"].value, kinds["FREE"].value).tolist()
        keys.foreach_set("handle_left_type", handles)
        keys.foreach_set("handle_right_type", handles)
    for name, values in zip(POINTS, points, strict=True):
        keys.foreach_set(name, values.ravel())
    curve.update()


def _fcurves(action: Action | None, slot: bpy.types.ActionSlot | None) -> list[bpy.types.FCurve]:
    if not (action and slot):
        return []
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def _channels(action: Action | None, slot: bpy.types.ActionSlot | None) -> set[tuple[str, int]]:
    return {(curve.data_path, curve.array_index) for curve in _fcurves(action, slot)}


def _reset(owner: ID, channels: set[tuple[str, int]]) -> None:
    """Clear the values that a strip set on the current frame, which would otherwise stay without it."""
    for path, index in channels:
        with suppress(ValueError):  # Its bone or shape key was deleted.
            above, _, name = path.rpartition(".")
            if name == "value":
                owner.path_resolve(above).value = 0
            elif name in REST:  # The animator may have keyed other properties too.
                owner.path_resolve(path)[index] = REST[name][index]


def _hold_unkeyed(owner: ID, curves: Curves) -> None:
    """Key the values that were set by hand, since the NLA resets every channel that one of its strips animates."""
    data, held = owner.animation_data, {}
    sources = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
    for path, index in set(curves).difference(*(_channels(each.action, each.action_slot) for each in sources)):
        value = float(np.ravel(owner.path_resolve(path))[index])
        name = path.rpartition(".")[2]
        if abs(value - (REST[name][index] if name in REST else 0)) > 1e-6:
            held[path, index] = np.full((3, 1, 2), (0, value), np.float32)
    if held:
        action, slots = new_action(f"{owner.name} pose", {owner: held}, is_cubic=False)
        _add_strip(_new_track(data, "Pose"), action, slots[owner], 0, (0, 1)).extrapolation = "HOLD"


def _push_down(data: bpy.types.AnimData) -> None:
    """Move the active action, which would override every strip, to a strip that plays as it did."""
    curves = _fcurves(data.action, data.action_slot)
    first, last = data.action.curve_frame_range
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        first, last = min(first, bpy.context.scene.frame_start, 0), LAST_FRAME
    strip = _add_strip(_new_track(data, data.action.name), data.action, data.action_slot, first, (first, last))
    strip.extrapolation = data.action_extrapolation
    if data.action_influence < 1:
        strip.influence = data.action_influence
        strip.use_animated_influence = True
    data.action = None


def _free_track(data: bpy.types.AnimData, start: float, end: float) -> bpy.types.NlaTrack:
    """Find or add a track of Lipwright's that has room, and that no other track overrides."""
    track = None
    for each in data.nla_tracks:
        if not each.name.startswith(TRACK) or any(strip.blend_type != "COMBINE" for strip in each.strips):
            track = None
        elif not (track or each.mute or each.lock):
            is_free = all(strip.frame_end < start - 1 or strip.frame_start > end for strip in each.strips)
            track = each if is_free else None
    return track or _new_track(data, TRACK)


def _new_track(data: bpy.types.AnimData, name: str) -> bpy.types.NlaTrack:
    track = data.nla_tracks.new()
    track.name = name
    return track


def _add_strip(
    track: bpy.types.NlaTrack, action: Action, slot: bpy.types.ActionSlot, start: float, span: tuple[float, float]
) -> NlaStrip:
    strip = track.strips.new(action.name, int(start) + 1, action)  # Clear of a strip that ends at `start`.
    strip.action_slot, strip.use_sync_length = slot, False
    strip.action_frame_start, strip.action_frame_end = span
    strip.frame_start_ui = start
    return strip
