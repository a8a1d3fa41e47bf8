"""A character's source FBX file, with its textures embedded and otherwise unchanged."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

from ...characters.assembly import sparse_shape, unique
from ...characters.fbx import graph, transforms
from ...characters.fbx.graph import Object, array, text_of, value
from ...characters.fbx.nodes import Node
from ...characters.folder import Folder, read_file
from ...errors import LipwrightError
from ...face import quaternions
from ...face.character import Character
from ...system.log import LOG
from ..common.caching import cached_on_first_argument
from ..common.clip import Clip
from ..common.signature import PLACEHOLDER
from ..common.source import follower_offsets, reopening, shift_matrix
from ..options import UNITS
from . import verbatim
from .body import BodyClip, Property, Track
from .document import FIRST_ID, TICKS_PER_SECOND, EncodedFile, FbxDocument, leaves, with_children
from .geometry import add_shapes, path_property, triangle_records
from .records import CREATION_TIME, FILE_ID
from .static import Bone, Channel, StaticScene

NEWER_TICKS_PER_SECOND = 141_120_000
ANIMATION = {"AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve"}
SHADING = {"Material", "Texture", "LayeredTexture", "Video", "Implementation", "BindingTable"}
IMAGES = (".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".bmp", ".dds", ".exr", ".hdr", ".psd", ".webp")


def exists(character: Character) -> bool:
    return character.source is not None and all(joint.pre_rotation is not None for joint in character.joints)


def keeps_source(clip: Clip) -> bool:
    """Tell whether to write the source file again. Only a new scene can have another unit or up axis."""
    character, asked = clip.puppet.character, clip.asked
    if not exists(character):
        return False
    if not (asked.unit or asked.up):
        return True
    # The placement takes the file's unit to metres, and its up axis to y.
    upward = np.abs(character.placement[1, :3])
    metres, up = np.linalg.norm(upward), "xyz"[upward.argmax()]
    if asked.up in (None, up) and (not asked.unit or np.isclose(UNITS[asked.unit], metres)):
        return True
    LOG.warning(f"{character.source} has another unit or up axis, so its scene is rebuilt, without its own animation.")
    return False


def reopen(character: Character, animation_only: bool) -> StaticScene:
    assert character.source
    with reopening(character):
        status = character.source.stat()
        return _read(character, character.source, (status.st_mtime_ns, status.st_size), animation_only)


@cached_on_first_argument
def _read(character: Character, path: Path, stamp: tuple[int, int], animation_only: bool) -> StaticScene:
    """Read and encode the file. `stamp` is for the cache, which a changed file must miss."""
    (settings, objects), root = graph.read(path), verbatim.parse(read_file(path))
    records = {int(node.values[0]): node for node in root["Objects"].children if len(node.values) >= 3}
    models = [item for item in objects if item.record.name == "Model"]
    nested = {child for model in models for child in model.connected("Model")}
    roots = [model for model in models if model not in nested]
    paths = dict(_paths(roots, (), set()))
    channels = _channels(paths)
    used = {id // FIRST_ID for id in records}
    free = FIRST_ID * next(block for block in count(1) if block not in used)
    added = FbxDocument(free)
    for name, channel in _add_follower_shapes(added, character, paths, animation_only):
        channels.setdefault(name, []).append(channel)
    if set(character.shape_names) - {shape.name for shape in character.inbetweens} - channels.keys():
        raise LookupError("a shape is gone")

    rate, metres = _ticks_per_second(root), (abs(settings.number("UnitScaleFactor")) or 1) / 100
    stacks = [item for item in objects if item.record.name == "AnimationStack"]
    animatable = (item for item in objects if not (animation_only and item.record.name in SHADING))
    owners = {source: (_id(item), fed) for item in animatable for source, fed in item.sources if fed}
    names = unique(stack.name for stack in stacks)
    clips = {name: _body_clip(stack, owners, records, rate) for name, stack in zip(names, stacks, strict=True)}

    if animation_only:
        kept = _stand_ins(objects, records, 0.001 / metres)
        links = [link for link in root["Connections"].children if {*link.values[1:3]} <= {0, *kept}]
        root, names = with_children(root, Node("Takes")), []
    else:
        kept, links = records | _embedded(records, Folder(path.parent)), root["Connections"].children
    written, free = [*kept.values(), *added.objects], free + len(added.objects)
    encoded = EncodedFile.of(_signed(root), written, links + added.connections, free, rate, names)
    joints = enumerate(_joint_models(character, models, roots))
    bones = [_bone(model, paths[model], shift_matrix(character, joint)) for joint, model in joints]
    return StaticScene(encoded, bones, channels, len(roots), metres, {n: c for n, c in clips.items() if c.layers})


def _id(item: Object) -> int:
    return int(item.record.values[0])


def _paths(models: list[Object], above: tuple[str, ...], seen: set[Object]) -> Iterator[tuple[Object, tuple[str, ...]]]:
    for model in models:
        if model not in seen:
            seen.add(model)
            yield model, (path := (*above, model.name))
            yield from _paths(model.connected("Model"), path, seen)


def _channels(paths: dict[Object, tuple[str, ...]]) -> dict[str, list[Channel]]:
    """Find the channels of every mesh, so that hidden meshes and lower levels of detail move too."""
    meshes = {mesh: path for model, path in paths.items() for mesh in model.connected("Geometry", "Mesh")}
    found = defaultdict(list)
    for mesh, path in meshes.items():
        deformers = mesh.connected("Deformer", "BlendShape")
        channels = [item for deformer in deformers for item in deformer.connected("Deformer", "BlendShapeChannel")]
        for channel, name in zip(channels, unique(channel.name for channel in channels), strict=True):
            found[name].append(Channel(np.int64(_id(channel)), channel.name, path))
    return dict(found)


def _add_follower_shapes(
    document: FbxDocument, character: Character, paths: dict[Object, tuple[str, ...]], animation_only: bool
) -> Iterator[tuple[str, Channel]]:
    """Give shapes to the teeth and lashes that follow the face, and yield their channels."""
    followers = [] if animation_only else [mesh for mesh in character.meshes if mesh.derived]
    for name in dict.fromkeys(mesh.name for mesh in followers):
        models = [m for m in paths if m.name in (name, name.rpartition(".")[0]) and m.connected("Geometry", "Mesh")]
        model = models[unique(m.name for m in models).index(name)]
        geometry = model.connected("Geometry", "Mesh")[0]
        points = graph.rows(geometry.record, "Vertices", 3)
        offsets: dict[str, np.ndarray] = {}
        for mesh in followers:
            if mesh.name == name and mesh.points is not None:
                for shape, moved in follower_offsets(mesh).items():
                    offsets.setdefault(shape, np.zeros(points.shape))[mesh.points[mesh.shapes[shape].indices]] = moved
        shapes = {shape: sparse_shape(moved) for shape, moved in offsets.items() if moved.any()}
        for shape, id in add_shapes(document, name, shapes, np.int64(_id(geometry)), True).items():
            yield shape, Channel(id, shape, paths[model])


def _joint_models(character: Character, models: list[Object], roots: list[Object]) -> list[Object]:
    """Find each joint's model among its parent's children. Loading numbered repeated names in the file's order."""
    order = {model: index for index, model in enumerate(models)}
    found: list[Object] = []
    for joint in character.joints:
        siblings = (
            roots if joint.parent is None else sorted(found[joint.parent].connected("Model"), key=order.__getitem__)
        )
        named = [m for name in (joint.name, joint.name.rpartition(".")[0]) for m in siblings if m.name == name]
        if not (unused := [model for model in named if model not in found]):
            raise LookupError("a joint is gone")
        found.append(unused[0])
    return found


def _bone(model: Object, path: tuple[str, ...], per_shift: np.ndarray) -> Bone:
    order = transforms.ORDERS.get(model.number("RotationOrder") * bool(model.number("RotationActive")), "xyz")
    pre, angles = transforms.pre_rotation(model)[:3, :3], model.vector("Lcl Rotation")
    bone = Bone(np.int64(_id(model)), path, model.vector("Lcl Translation"), per_shift, pre, angles, order=order)
    return bone._replace(post_rotation=quaternions.to_matrix(bone.rest()).T @ transforms.rotation(model)[:3, :3])


def _ticks_per_second(root: Node) -> int:
    flags = (root.get("FBXHeaderExtension") or Node("")).get("OtherFlags") or Node("")
    return TICKS_PER_SECOND if value(flags, "TCDefinition", 127) == 127 else NEWER_TICKS_PER_SECOND


def _body_clip(stack: Object, owners: dict[Object, Property], records: dict[int, Node], rate: int) -> BodyClip:
    def track(node: Object) -> Track:
        curves = ((part, records[_id(curve)]) for curve, part in node.sources if curve.record.name == "AnimationCurve")
        keyed = {part: curve for part, curve in curves if len(array(curve, "KeyTime"))}
        return Track(records[_id(node)], keyed, node.properties)

    layers = [
        {owners[node]: track(node) for node in layer.connected("AnimationCurveNode") if node in owners}
        for layer in stack.connected("AnimationLayer")
    ]
    layers = [layer for layer in layers if any(track.curves for track in layer.values())]
    start, stop = int(stack.number("LocalStart")), int(stack.number("LocalStop"))
    if layers and stop <= start:  # The file gives no span.
        times = np.concatenate([array(c, "KeyTime") for track in layers[0].values() for c in track.curves.values()])
        start, stop = int(times.min()), int(times.max())
    return BodyClip(start, stop, rate, layers)


def _embedded(records: dict[int, Node], folder: Folder) -> dict[int, Node]:
    """Embed the images that lie beside the file, whose references would not lead to them from another folder."""
    videos = {id: node for id, node in records.items() if node.name == "Video"}
    names = {id: text_of(video, "RelativeFilename") or text_of(video, "Filename") for id, video in videos.items()}
    inside = {names[id] for id, video in videos.items() if value(video, "Content")}
    for id, video in videos.items():
        # Only images: a character's file must not be able to copy other files into an export.
        if names[id] not in inside and names[id].lower().endswith(IMAGES):
            with suppress(OSError, LipwrightError):  # One that is missing, or is elsewhere, stays a reference.
                video = with_children(video, *leaves(Content=folder.find(names[id])))
                inside.add(names[id])
        if value(video, "Content") and not video.get("Properties70"):
            video = with_children(video, path_property(names[id]))
        videos[id] = video
    return videos


def _stand_ins(objects: list[Object], records: dict[int, Node], millimetre: float) -> dict[int, Node]:
    """Leave out shading and animation, and make each mesh a small triangle, since a shape's curve needs a mesh."""
    kept = {id: node for id, node in records.items() if node.name not in ANIMATION | SHADING}
    for item in objects:
        node = records[_id(item)]
        if node.name == "Geometry" and item.kind in ("Mesh", "Shape"):
            kept[_id(item)] = Node(
                node.name, (np.int64(_id(item)), *node.values[1:]), triangle_records(item.kind, millimetre)
            )
        for place, cluster in enumerate(item.connected("Deformer", "Cluster")):
            points = np.arange(0 if place else 3, dtype=np.int32)
            kept[_id(cluster)] = with_children(
                records[_id(cluster)], *leaves(Indexes=points, Weights=np.ones(len(points)))
            )
    return kept


def _signed(root: Node) -> Node:
    """Replace the records that identify the file, and put the checksum's placeholder among them."""
    identity = leaves(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=PLACEHOLDER)
    replaced = {"FBXHeaderExtension", *(node.name for node in identity)}
    others = [node for node in root.children if node.name not in replaced]
    return Node("", root.values, [*root.all("FBXHeaderExtension"), *identity, *others])
