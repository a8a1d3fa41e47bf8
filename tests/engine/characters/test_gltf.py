import base64
import json
import struct
import sys
from dataclasses import replace
from fractions import Fraction

import DracoPy
import meshopt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipwright.engine.characters import load_character
from lipwright.engine.characters.gltf import arrays
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.automap import automatic_mapping
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take
from lipwright.engine.formats import export

SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
FACES = np.uint16([0, 1, 2, 0, 2, 3])
LIFT = np.float32([[0, 0, 0], [0, 0, 0], [0, 0, 1], [0, 0, 0]])
TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}


class Gltf:
    """A square with one morph target, to be changed by each test."""

    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": [], "scenes": [{"nodes": [0]}]}
        self.attributes = {"POSITION": self.accessor(SQUARE)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(FACES[:, None])}
        self.primitive["targets"] = [{"POSITION": self.accessor(LIFT)}]
        self.mesh = {"primitives": [self.primitive], "extras": {"targetNames": ["lift"]}}
        self.json |= {"meshes": [self.mesh], "nodes": [{"mesh": 0, "name": "square"}]}

    def view(self, data, **more):
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)} | more)
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, array, **more):
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array.shape[1]]
        entry = {"bufferView": self.view(array.tobytes()), "componentType": TYPES[array.dtype.str[1:]]}
        self.json["accessors"].append(entry | {"count": len(array), "type": kind} | more)
        return len(self.json["accessors"]) - 1

    def texture(self, image, extension=None, **use):
        self.primitive["material"] = 0
        self.json["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0} | use}}]
        self.json["textures"] = [{"extensions": {extension: {"source": 0}}} if extension else {"source": 0}]
        self.json["images"] = [{"uri": image} if isinstance(image, str) else {"bufferView": self.view(image)}]

    def glb(self, folder, name="rig.glb"):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        (folder / name).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return folder / name

    def gltf(self, folder, uri):
        content = self.json | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}
        (folder / "rig.gltf").write_text(json.dumps(content), "utf-8-sig")
        return folder / "rig.gltf"


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def check(morphed):
    def is_the_square(path):
        (mesh,) = load_character(path).meshes
        np.testing.assert_allclose(mesh.vertices[mesh.triangles.ravel()], SQUARE[FACES], atol=1e-3)
        np.testing.assert_allclose(morphed(mesh, "lift"), SQUARE + LIFT, atol=1e-3)
        np.testing.assert_allclose(mesh.normals, [[0, 0, 1]] * 4, atol=1e-3)

    return is_the_square


def test_a_glb_under_any_extension(gltf, tmp_path, check):
    check(gltf.glb(tmp_path))
    check(gltf.glb(tmp_path, "rig.FBX"))


def test_text_with_its_buffer_inside_or_beside_it(gltf, tmp_path, check):
    check(gltf.gltf(tmp_path, "data:application/octet-stream;base64," + base64.b64encode(gltf.data).decode()))
    (tmp_path / "tête 1.bin").write_bytes(gltf.data)
    check(gltf.gltf(tmp_path, "t%C3%AAte%201.bin"))


def test_a_sparse_target(gltf, tmp_path, check):
    target = gltf.json["accessors"][2]
    del target["bufferView"]
    indices = {"bufferView": gltf.view(bytes([2])), "componentType": 5121}
    target["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": gltf.view(LIFT[2].tobytes())}}
    check(gltf.glb(tmp_path))


def packed_by_meshopt(gltf):
    rows = np.pad(SQUARE * 32767, ((0, 0), (0, 1))).astype(np.int16)
    packed = gltf.json["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(rows, "ATTRIBUTES"))]
    extension = {"EXT_meshopt_compression": packed | {"count": 4, "byteStride": 8, "mode": "ATTRIBUTES"}}
    view = gltf.view(b"", byteStride=8, extensions=extension)
    gltf.json["accessors"][0] |= {"bufferView": view, "componentType": 5122, "normalized": True}


def packed_by_draco(gltf):
    view = gltf.view(DracoPy.encode(SQUARE, FACES.reshape(-1, 3).astype(np.uint32), preserve_order=True))
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
    del gltf.json["accessors"][0]["bufferView"], gltf.json["accessors"][1]["bufferView"]


@pytest.mark.parametrize("pack", [packed_by_meshopt, packed_by_draco])
def test_compressed_and_quantised_positions(gltf, tmp_path, check, pack):
    pack(gltf)
    check(gltf.glb(tmp_path))


def test_what_exporters_write_for_nothing(gltf, tmp_path, check):
    gltf.attributes["NORMAL"] = gltf.primitive["material"] = gltf.json["nodes"][0]["skin"] = -1
    gltf.json["nodes"][0] |= {"children": None, "rotation": [0, 0, 0, 0]}
    gltf.json["accessors"][0]["count"] = 4.0
    check(gltf.glb(tmp_path))


def test_a_fan_with_no_indices(gltf, tmp_path, check):
    del gltf.primitive["indices"]
    gltf.primitive["mode"] = 6
    check(gltf.glb(tmp_path))


def test_target_names_may_be_on_the_primitive_repeated_or_missing(gltf, tmp_path):
    del gltf.mesh["extras"]
    gltf.primitive |= {"extras": {"targetNames": ["a", "a"]}, "targets": [*gltf.primitive["targets"] * 2, {}]}
    gltf.mesh["weights"] = [0, 0.5, 0]
    shapes = load_character(gltf.glb(tmp_path)).meshes[0].shapes
    assert {name: shape.default for name, shape in shapes.items()} == {"a": 0, "a.001": 0.5, "square.2": 0}


def test_a_target_may_be_named_by_its_own_extras_or_by_its_data(gltf, tmp_path):
    del gltf.mesh["extras"]
    gltf.primitive["targets"] = [{"POSITION": 2, "extras": {"name": "a"}}, {"POSITION": gltf.accessor(LIFT, name="b")}]
    assert load_character(gltf.glb(tmp_path)).shape_names == ("a", "b")


def test_targets_that_are_listed_by_index_take_their_datas_names_but_keep_older_mappings(gltf, tmp_path):
    gltf.mesh["extras"]["targetNames"] = ["0"]
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(LIFT, name="jawOpen")}]
    character = load_character(gltf.glb(tmp_path))
    assert character.shape_names == ("jawOpen",)
    older = Puppet(character, Mapping({"jawOpen": {"0": 1}}, version=1))
    assert older.character.shape_names == ("0",) and older.preview("jawOpen").weights[0] == [1]


def test_only_the_finest_level_of_detail_is_kept(gltf, tmp_path):
    gltf.json["nodes"] = [{"mesh": 0, "name": name} for name in ("Face_LOD1", "Face_LOD0", "Melody2")]
    gltf.json["scenes"] = [{"nodes": [0, 1, 2]}]
    character = load_character(gltf.glb(tmp_path))
    assert [mesh.name for mesh in character.meshes] == ["Face_LOD0", "Melody2"]
    assert "Face_LOD1" in character.notes[0]
    puppet = Puppet(character, Mapping({"jawOpen": {character.shape_names[0]: 1}}))
    exported = GltfDocument.open(export(Take.resting(Fraction(1), Fraction(30)), tmp_path / "out.glb", puppet)[0])
    assert {channel["target"]["node"] for channel in exported.json["animations"][0]["channels"]} == {0, 1, 2}


@pytest.mark.parametrize("scales", [([1, 1, -1], [1, 1, 1]), ([-2, -2, -2], [1, -1, 1]), ([1, 1, 1], [-1, -1, -1])])
def test_a_mirrored_head_turns_in_its_export_as_it_does_in_the_viewport(gltf, tmp_path, scales):
    group = {"scale": scales[0], "rotation": [0.6, 0, 0, 0.8], "children": [0]}
    gltf.json["nodes"][0] |= {"scale": scales[1], "rotation": [0, 0.6, 0, 0.8]}
    gltf.json |= {"nodes": [gltf.json["nodes"][0], group], "scenes": [{"nodes": [1]}]}
    puppet = Puppet(load_character(gltf.glb(tmp_path)), Mapping(joints={"head": "square"}))
    take = Take.resting(Fraction(1, 10), Fraction(30)).with_curves({"headYaw": 20, "headPitch": 10, "headRoll": 5})
    exported = GltfDocument.open(export(take, tmp_path / "out.glb", puppet)[0])
    (sampler,) = exported.json["animations"][0]["samplers"]
    gltf.json["nodes"][0]["rotation"] = arrays.read(exported, sampler["output"], 4, np.arange(1))[0].tolist()
    shown = puppet.deform(puppet.pose(take, range(1), take.rate), 0)[0]
    np.testing.assert_allclose(load_character(gltf.glb(tmp_path)).meshes[0].vertices, shown, atol=1e-5)


def test_a_mirrored_node_keeps_its_faces_outward(gltf, tmp_path):
    gltf.json["nodes"][0]["scale"] = [-1, 1, 1]
    (mesh,) = load_character(gltf.glb(tmp_path)).meshes
    first, second, third = mesh.vertices[mesh.triangles[0]]
    assert np.cross(second - first, third - first)[2] > 0
    assert mesh.normals[0, 2] == 1


def test_a_skinned_mesh_under_a_mirrored_node_is_wound_the_other_way(gltf, tmp_path):
    gltf.json["nodes"] = [{"mesh": 0, "skin": 0, "scale": [-1, 1, 1]}, {}]
    gltf.json["skins"] = [{"joints": [1]}]
    gltf.attributes["JOINTS_0"] = gltf.attributes["WEIGHTS_0"] = gltf.accessor(np.zeros((4, 4), np.uint8))
    (mesh,) = load_character(gltf.glb(tmp_path)).meshes
    np.testing.assert_array_equal(mesh.vertices, SQUARE)
    np.testing.assert_array_equal(mesh.triangles, FACES.reshape(-1, 3)[:, ::-1])


def test_a_skin_under_a_scaled_armature(gltf, tmp_path, morphed):
    quarter = [0, 0, 0.5**0.5, 0.5**0.5]
    gltf.json["nodes"] = [
        {"name": "head", "translation": [0, 100, 0], "rotation": quarter},
        {"name": "armature", "scale": [0.01] * 3, "children": [0]},
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"mesh": 0, "name": "in no scene"},
    ]
    gltf.json["scenes"] = [{"nodes": [1, 2]}]
    binds = gltf.accessor(np.diag(np.float32([100, 100, 100, 1])).reshape(1, 16))
    gltf.json["skins"] = [{"joints": [0], "inverseBindMatrices": binds}]
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.zeros((4, 4), np.uint8))
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(np.uint8([[254, 0, 0, 0]] * 4), normalized=True)
    character = load_character(gltf.glb(tmp_path))
    (mesh,) = character.meshes
    np.testing.assert_allclose(morphed(mesh, "lift"), [[0, 1, 0], [0, 2, 0], [-1, 2, 1], [-1, 1, 0]], atol=1e-6)
    assert [(joint.name, joint.node) for joint in character.joints] == [("armature", 1), ("head", 0)]
    np.testing.assert_allclose(character.joints[1].rest[:3], [[0, -1, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]], atol=1e-6)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "KTX2"])
def test_textures(gltf, tmp_path, picture, color_of, kind):
    image = picture("blue", "PNG" if kind == "KTX2" else kind)
    if kind == "KTX2":
        image = pytest.importorskip("alktx2").encode_bytes_to_ktx2(image, mime="image/png")
    gltf.texture(image, {"WEBP": "EXT_texture_webp", "KTX2": "KHR_texture_basisu"}.get(kind))
    assert color_of(load_character(gltf.glb(tmp_path)).meshes[0]) == (0, 0, 1)


def test_a_webp_texture_is_exported_as_jpeg(gltf, tmp_path, picture):
    gltf.texture(picture("blue", "WEBP"), "EXT_texture_webp")
    character = replace(load_character(gltf.glb(tmp_path)), source=None)
    puppet = Puppet(character, Mapping({"jawOpen": {"lift": 1}}))
    for name in ("out.glb", "out.fbx"):
        export(Take.resting(Fraction(1), Fraction(30)), tmp_path / name, puppet)
        assert load_character(tmp_path / name).meshes[0].material.texture.startswith(b"\xff\xd8")


@pytest.mark.parametrize("width", [3, 4])
def test_vertex_colours(gltf, tmp_path, width):
    colors = np.uint16([[65535, 0, 13107, 65535]] * 4)[:, :width].copy()
    gltf.attributes["COLOR_0"] = gltf.accessor(colors, normalized=True)
    np.testing.assert_allclose(load_character(gltf.glb(tmp_path)).meshes[0].colors, [[1, 0, 0.2]] * 4)


def test_vertex_colours_that_leave_the_face_black_are_masks(gltf, tmp_path):
    gltf.attributes["COLOR_0"] = gltf.accessor(LIFT)
    assert load_character(gltf.glb(tmp_path)).meshes[0].colors is None


@pytest.mark.parametrize("coordinates", [0, 1])
def test_a_normal_map_is_read_if_it_shares_the_colours_coordinates(gltf, tmp_path, picture, coordinates):
    gltf.texture(picture())
    gltf.json["materials"][0]["normalTexture"] = {"index": 0, "scale": 0.5, "texCoord": coordinates}
    material = load_character(gltf.glb(tmp_path)).meshes[0].material
    assert (material.normal_map, material.normal_scale) == (None if coordinates else picture(), 0.5)


def test_unlit_and_toon_materials(gltf, tmp_path):
    def loaded(**extensions):
        gltf.primitive["material"], gltf.json["materials"] = 0, [{"extensions": extensions}]
        material = load_character(gltf.glb(tmp_path)).meshes[0].material
        return material.unlit, material.toon and [*material.toon.shade, *material.toon.edge]

    assert loaded() == (False, None)
    assert loaded(KHR_materials_unlit={}) == (True, None)
    mtoon = {"shadeColorFactor": [1, 0.5, 0], "shadingShiftFactor": -0.25, "shadingToonyFactor": 0.5}
    assert loaded(VRMC_materials_mtoon=mtoon) == (True, [1, 0.5, 0, -0.25, 0.75])
    older = {"shader": "VRM/MToon", "vectorProperties": {"_ShadeColor": [1, 0.5, 0, 1]}}
    gltf.json["extensions"] = {"VRM": {"materialProperties": [older]}}
    assert loaded() == (True, pytest.approx([1, 0.218, 0, 0, 0.1], abs=1e-3))


def test_ktx2_with_no_decoder_is_left_out(gltf, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "alktx2", None)
    gltf.texture(b"\xabKTX 20\xbb", "KHR_texture_basisu")
    assert "alktx2" in load_character(gltf.glb(tmp_path)).notes[0]


def test_a_ktx2_that_claims_to_be_vast_is_not_decoded(gltf, tmp_path, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("alktx2"), "decode_ktx2_to_bytes", lambda *_, **__: pytest.fail("decoded"))
    gltf.texture(b"\xabKTX 20".ljust(20) + struct.pack("<II", 60_000, 60_000), "KHR_texture_basisu")
    assert "too large" in load_character(gltf.glb(tmp_path)).notes[0]


def test_a_textures_own_coordinates_and_transform(gltf, tmp_path, picture):
    gltf.attributes["TEXCOORD_1"] = gltf.accessor(SQUARE[:, :2].copy())
    gltf.texture(picture(), texCoord=1, extensions={"KHR_texture_transform": {"scale": [2, 3], "offset": [1, 0]}})
    np.testing.assert_allclose(load_character(gltf.glb(tmp_path)).meshes[0].uvs, SQUARE[:, :2] * (2, 3) + (1, 0))


def test_a_damaged_texture_costs_only_itself(gltf, tmp_path, picture):
    gltf.texture(picture()[:-30])
    character = load_character(gltf.glb(tmp_path))
    assert character.meshes[0].material.texture is None
    assert "image 0" in character.notes[0]


@pytest.mark.parametrize("reference", ["../x", "%2E%2E/x", "..\\x", "{outside}", "file://{outside}", "link"])
def test_references_stay_in_the_folder(gltf, tmp_path, picture, make_link, reference):
    folder, outside = tmp_path / "rig", tmp_path / "x"
    folder.mkdir()
    if reference == "link":
        make_link(folder / "link", outside)
    reference = reference.format(outside=outside)
    outside.write_bytes(gltf.data)
    with pytest.raises(LipwrightError, match="outside the character's folder"):
        load_character(gltf.gltf(folder, reference))
    outside.write_bytes(picture())
    gltf.texture(reference)
    assert load_character(gltf.glb(folder)).meshes[0].material.texture is None


def test_vrm_0_faces_the_other_way_and_binds_by_mesh(gltf, tmp_path):
    groups = [{"presetName": "a", "binds": [{"mesh": 0, "index": 0, "weight": 80}]}, {"presetName": "o", "binds": []}]
    gltf.json["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}}
    character = load_character(gltf.glb(tmp_path, "rig.vrm"))
    assert automatic_mapping(character).shapes == {"aa": {"lift": 0.8}}
    np.testing.assert_array_equal(character.placement.diagonal(), [-1, 1, -1, 1])


def test_vrm_1_binds_by_node(gltf, tmp_path):
    gltf.primitive["targets"] *= 4
    gltf.mesh["extras"]["targetNames"] = list("wxyz")
    gltf.json["nodes"] = [{"name": "頭", "children": [1]}, {"mesh": 0}]
    aa, ee, blink, puff = ({"morphTargetBinds": [{"node": 1, "index": index, "weight": 1}]} for index in range(4))
    expressions = {"preset": {"aa": aa, "ee": ee, "blink": blink, "happy": aa}, "custom": {"BrowInnerUp": puff}}
    humanoid = {"humanBones": {"head": {"node": 0}}}
    gltf.json["extensions"] = {"VRMC_vrm": {"expressions": expressions, "humanoid": humanoid}}
    character = load_character(gltf.glb(tmp_path, "rig.vrm"))
    mapping = automatic_mapping(character)
    assert mapping.joints == {"head": "頭"}
    assert mapping.shapes == {
        "aa": {"w": 1},
        "E": {"x": 1},
        "eyeBlinkLeft": {"y": 0.5},
        "eyeBlinkRight": {"y": 0.5},
        "browInnerUp": {"z": 1},
        "joy": {"w": 1},
    }
    np.testing.assert_array_equal(character.meshes[0].vertices, SQUARE)


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda gltf: gltf.json["accessors"][0].update(count=10**9), "too large"),
        (lambda gltf: gltf.json["accessors"][0].update(count=1000), "runs past the end"),
        (lambda gltf: gltf.json["nodes"][0].update(children=[0]), "its own ancestor"),
        (lambda gltf: gltf.attributes.update(POSITION=gltf.accessor(SQUARE * np.nan)), "not a usable number"),
        (lambda gltf: gltf.primitive.update(indices=gltf.accessor(FACES[:, None] + 9)), "has 4 elements, where 13"),
        (lambda gltf: gltf.primitive.update(material=3), "material 3, which does not exist"),
        (lambda gltf: gltf.primitive.update(indices=-2), r"meshes\[0\].primitives\[0\].indices"),
        (lambda gltf: gltf.attributes.update(POSITION=1), "SCALAR, where VEC3"),
        (lambda gltf: gltf.json["nodes"][0].update(scale=[1e30] * 3), "not a usable number"),
        (lambda gltf: gltf.primitive.update(targets=[{}] * 10_001), "more than 10,000 shapes"),
        (lambda gltf: gltf.mesh.update(primitives=[gltf.primitive] * 2001), "more than 2,000 meshes"),
        (lambda gltf: gltf.json["nodes"].extend({"children": [n]} for n in range(300)), "200 levels"),
        (lambda gltf: gltf.json.update(extensionsRequired=["ACME_packing"]), "needs the extension ACME_packing"),
        (lambda gltf: gltf.primitive.pop("targets"), "no face to move"),
        (lambda gltf: gltf.primitive.update(mode=0), "holds no mesh"),
        (lambda gltf: gltf.json["asset"].update(version="1.0"), "as glTF 2.0"),
    ],
)
def test_what_is_wrong_is_named(gltf, tmp_path, corrupt, message):
    corrupt(gltf)
    with pytest.raises(LipwrightError, match=message):
        load_character(gltf.glb(tmp_path))


@given(st.data())
def test_a_file_cut_anywhere_is_refused(tmp_path, data):
    path = Gltf().glb(tmp_path)
    path.write_bytes(path.read_bytes()[: data.draw(st.integers(1, path.stat().st_size - 1))])
    with pytest.raises(LipwrightError, match="damaged"):
        load_character(path)


def fields(value):
    """Every dictionary or list in some JSON, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from fields(value[key])


@settings(max_examples=150)
@given(st.data(), st.sampled_from([None, -1, -2, 0, 7, 10**12, 1e30, 0.5, "x", "\ud800", [], {}, [0]]))
def test_any_wrong_field_opens_or_is_refused(tmp_path, picture, opens_or_is_refused, data, wrong):
    gltf = Gltf()
    gltf.texture(picture())
    data.draw(st.sampled_from([packed_by_meshopt, packed_by_draco, id]))(gltf)
    gltf.json["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": [{"presetName": "a", "binds": [{}]}]}}}
    places = list(fields(gltf.json))
    owner, key = places[data.draw(st.integers(0, len(places) - 1))]
    owner[key] = wrong
    opens_or_is_refused(gltf.glb(tmp_path))


@given(st.data(), st.sampled_from([packed_by_meshopt, packed_by_draco]), st.binary(min_size=1, max_size=4))
def test_damaged_data_opens_or_is_refused(tmp_path, opens_or_is_refused, data, pack, damage):
    gltf = Gltf()
    pack(gltf)
    place = data.draw(st.integers(0, len(gltf.data) - 4))
    gltf.data = gltf.data[:place] + damage + gltf.data[place + len(damage) :]
    opens_or_is_refused(gltf.glb(tmp_path))


@pytest.mark.parametrize("count", [1, 2])
def test_a_second_head_is_reported(gltf, tmp_path, count):
    gltf.json["nodes"] = [{"mesh": 0, "name": "LeftEye"} for _ in range(count)]
    gltf.json["nodes"] += [{"name": "Head", "children": [eye]} for eye in range(count)]
    gltf.json["scenes"] = [{"nodes": list(range(count, 2 * count))}]
    assert any("more than one head" in note for note in load_character(gltf.glb(tmp_path)).notes) == (count == 2)


@pytest.mark.parametrize(("scale", "is_reported"), [([2, 2, 2], False), ([-1, 1, 1], False), ([1, 1.2, 1], True)])
def test_a_non_uniform_scale_above_the_head_is_reported(gltf, tmp_path, scale, is_reported):
    gltf.json["nodes"] = [{"mesh": 0}, {"name": "Head", "children": [0]}, {"children": [1], "scale": scale}]
    gltf.json["scenes"] = [{"nodes": [2]}]
    assert any("non-uniform" in note for note in load_character(gltf.glb(tmp_path)).notes) == is_reported
