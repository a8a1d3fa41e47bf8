"""A character's source glTF file, with its data merged into one buffer and otherwise unchanged."""

from contextlib import suppress
from typing import Any

from ...characters.gltf.document import GltfDocument
from ...errors import LipwrightError
from ...face.character import Character
from ..common.source import reopening
from .animation import Nodes
from .builder import Builder
from .followers import add_follower_shapes

IMAGE_TYPES = {b"\x89P": "png", b"\xff\xd8": "jpeg", b"RI": "webp", b"\xabK": "ktx2"}
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def exists(character: Character) -> bool:
    is_whole = not character.drawn_shapes and all(joint.node is not None for joint in character.joints)
    return character.source is not None and is_whole


def reopen(character: Character) -> tuple[Builder, Nodes]:
    source, nodes = source_of(character)
    with reopening(character):
        gltf = Builder(source.json)
        _gather_buffers(source, gltf)
        _gather_images(source, gltf)
        nodes.shapes.update(add_follower_shapes(source, gltf, character))
    return gltf, nodes


def source_of(character: Character) -> tuple[GltfDocument, Nodes]:
    """Open a character's file, and find its parts there."""
    nodes = Nodes([joint.node for joint in character.joints if joint.node is not None], {}, in_source=True)
    for mesh in character.meshes:
        if mesh.node is not None and (own := [name for name in mesh.shapes if name not in mesh.derived]):
            nodes.shapes[mesh.node] = own
    known = set(character.shape_names)
    nodes.shapes.update({node: names for node, names in character.coarse_shapes.items() if known.issuperset(names)})
    source = document_of(character)
    with reopening(character):
        if not _matches(source.json, character, nodes):
            raise LookupError("a joint or a shape is gone")
    return source, nodes


def document_of(character: Character) -> GltfDocument:
    assert character.source
    with reopening(character):
        source = GltfDocument.open(character.source)
        _remove_nulls(source.json)
    return source


def _remove_nulls(value: Any) -> None:
    """Remove the nulls that some exporters write in place of omitting a field. Extras and extensions keep theirs."""
    if isinstance(value, list):
        for item in value:
            _remove_nulls(item)
    elif isinstance(value, dict):
        for key, item in list(value.items()):
            if item is None:
                del value[key]
            elif key not in ("extras", "extensions"):
                _remove_nulls(item)


def _matches(document: dict[str, Any], character: Character, nodes: Nodes) -> bool:
    items = document["nodes"]
    names = (items[node].get("name") or "" for node in nodes.joints)
    meshes = (document["meshes"][items[node]["mesh"]] for node in nodes.shapes)
    targets = [max(len(part.get("targets") or ()) for part in mesh["primitives"]) for mesh in meshes]
    same_joints = all(map(str.startswith, character.joint_names, names))
    return same_joints and targets == list(map(len, nodes.shapes.values()))


def _gather_buffers(source: GltfDocument, gltf: Builder) -> None:
    """Merge the buffers into one. Those with no data stay, as placeholders for decompressed meshopt data."""
    buffers: list[dict[str, Any]] = [{}]
    places = []
    for index, buffer in enumerate(source.json["buffers"]):
        if not buffer.get("uri") and (index > 0 or buffer.get("extensions", {}).keys() & MESHOPT):
            places.append((len(buffers), 0))
            buffers.append(buffer)
        else:
            places.append((0, gltf.append(source.buffer(index))))
    gltf.document["buffers"] = buffers
    for view in gltf.document["bufferViews"]:
        for span in filter(None, (view, *map(view.get("extensions", {}).get, MESHOPT))):
            span["buffer"], offset = places[span["buffer"]]
            if offset:
                span["byteOffset"] = span.get("byteOffset", 0) + offset


def _gather_images(source: GltfDocument, gltf: Builder) -> None:
    for image in gltf.document.get("images", []):
        # An image that is missing, or is outside the character's folder, stays a reference.
        with suppress(KeyError, OSError, ValueError, LipwrightError):
            content = source.fetch(image["uri"])
            image |= {"mimeType": f"image/{IMAGE_TYPES[content[:2]]}", "bufferView": gltf.view(content)}
            del image["uri"]
