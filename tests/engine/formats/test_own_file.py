"""A character's FBX or GLB comes back with one more animation, which may be laid over a body clip."""

import io
import re
import shutil
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import yaml
from PIL import Image
from scipy.spatial.transform import Rotation

from lipwright.engine import ExportOptions, LipwrightError, animate, export, load_puppet
from lipwright.engine.characters import DEFAULT_HEAD, load_character
from lipwright.engine.characters.fbx import graph, nodes
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.face.character import Joint, Shape
from lipwright.engine.face.deformer import deformer_of
from lipwright.engine.face.mapping import Mapping, Transform
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import FORMATS, body_clips, own_body_clips
from lipwright.engine.formats.common.signature import is_replaceable
from lipwright.engine.formats.fbx import records, verbatim
from lipwright.engine.formats.glb import scene
from lipwright.engine.formats.glb.body import GltfBodyClip, animations
from lipwright.engine.formats.glb.builder import Builder

SECOND = 46_186_158_000
WALK = ExportOptions(body_clip="Walk")
MAPPING = Mapping({"jawOpen": {"face.open": 1}, "browInnerUp": {"face.brow": 1}}, {"head": "Head"})


def listed(name, *values):
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}"


def curve(id, seconds, values, flags=4, slopes=(0, 0)):
    data = (*np.array(slopes, np.float32).view(np.int32), 218434821, 0)
    return f"""AnimationCurve: {id}, "AnimCurve::", "" {{
        Default: 0
        KeyVer: 4009
        {listed("KeyTime", *(round(SECOND * time) for time in seconds))}
        {listed("KeyValueFloat", *values)}
        {listed("KeyAttrFlags", flags)}
        {listed("KeyAttrDataFloat", *data)}
        {listed("KeyAttrRefCount", len(values))}
    }}"""


def shape(id, name):
    return f"""Deformer: {id}, "SubDeformer::face.{name}", "BlendShapeChannel" {{
        Version: 100
        DeformPercent: 0
        {listed("FullWeights", 100)}
    }}
    Geometry: {id + 1}, "Geometry::{name}", "Shape" {{
        Version: 100
        {listed("Indexes", 0, 1)}
        {listed("Vertices", 0, -2, 0, 0, -2, 0)}
    }}"""


def curve_node(id, name, *parts):
    rows = "\n".join(f'P: "d|{part}", "Number", "", "A",{value}' for part, value in parts)
    return f'AnimationCurveNode: {id}, "AnimCurveNode::{name}", "" {{\nProperties70: {{\n{rows}\n}}\n}}'


LINKS = [
    (1, 0), (2, 1), (3, 2), (4, 3), *((id, 4) for id in (10, 12, 14)), (11, 10), (13, 12), (15, 14), (5, 2),
    (6, 5, "DiffuseColor"), (7, 6), (21, 20), *((id, 21) for id in (22, 24, 28, 30)),
    (22, 1, "Lcl Translation"), (23, 22, "d|Z"), (24, 2, "Lcl Rotation"), (25, 24, "d|X"), (26, 24, "d|Y"),
    (27, 24, "d|Z"), (28, 14, "DeformPercent"), (29, 28, "d|DeformPercent"), (30, 12, "DeformPercent"),
    (31, 30, "d|DeformPercent"),
]  # fmt: skip
CONNECTIONS = "\n".join(f'C: "OP",{a},{b},"{to[0]}"' if to else f'C: "OO",{a},{b}' for a, b, *to in LINKS)
KINDS = "Model Geometry Deformer Material Texture Video AnimationStack AnimationLayer AnimationCurveNode AnimationCurve"
DEFINITIONS = "\n".join(f'ObjectType: "{kind}" {{\nCount: 1\n}}' for kind in KINDS.split())
WALKER = f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
    FBXHeaderVersion: 1003
    FBXVersion: 7400
}}
GlobalSettings: {{
    Version: 1000
}}
Documents: {{
    Count: 1
    Document: 99, "", "Scene" {{
        RootNode: 0
    }}
}}
Definitions: {{
    Version: 100
    {DEFINITIONS}
}}
Objects: {{
    Model: 1, "Model::Body", "Null" {{
        Version: 232
    }}
    Model: 2, "Model::Head", "Mesh" {{
        Version: 232
        Properties70: {{
            P: "RotationActive", "bool", "", "",1
            P: "RotationOrder", "enum", "", "",3
            P: "PreRotation", "Vector3D", "Vector", "",5,-10,0
            P: "PostRotation", "Vector3D", "Vector", "",20,0,30
            P: "DefaultAttributeIndex", "int", "Integer", "",0
            P: "Lcl Translation", "Lcl Translation", "", "A",0,150,0
            P: "Lcl Rotation", "Lcl Rotation", "", "A+",10,0,25
        }}
        Shading: T
    }}
    Geometry: 3, "Geometry::", "Mesh" {{
        {listed("Vertices", -9, -9, 9, 9, -9, 9, 9, 9, 9, -9, 9, 9)}
        {listed("PolygonVertexIndex", 0, 1, 2, -4)}
        GeometryVersion: 124
        LayerElementMaterial: 0 {{
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            {listed("Materials", 0)}
        }}
        LayerElementUV: 0 {{
            Name: "map1"
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            {listed("UV", 0, 0, 1, 0, 1, 1, 0, 1)}
        }}
        Layer: 0 {{
            LayerElement: {{
                Type: "LayerElementUV"
                TypedIndex: 0
            }}
            LayerElement: {{
                Type: "LayerElementMaterial"
                TypedIndex: 0
            }}
        }}
    }}
    Deformer: 4, "Deformer::face", "BlendShape" {{
        Version: 100
    }}
    Material: 5, "Material::skin", "" {{
        Version: 102
        ShadingModel: "lambert"
    }}
    Texture: 6, "Texture::skin", "" {{
        Type: "TextureVideoClip"
        FileName: "D:/art/maps/skin.png"
        RelativeFilename: "maps/skin.png"
    }}
    Video: 7, "Video::skin", "Clip" {{
        Type: "Clip"
        Filename: "D:/art/maps/skin.png"
        RelativeFilename: "maps/skin.png"
    }}
    {shape(10, "open")}
    {shape(12, "brow")}
    {shape(14, "ears")}
    AnimationStack: 20, "AnimStack::Walk", "" {{
        Properties70: {{
            P: "LocalStart", "KTime", "Time", "",{SECOND}
            P: "LocalStop", "KTime", "Time", "",{4 * SECOND}
        }}
    }}
    AnimationLayer: 21, "AnimLayer::Base", "" {{
    }}
    {curve_node(22, "T", ("X", 0), ("Y", 0), ("Z", 0))}
    {curve(23, (1, 4), (0, 300))}
    {curve_node(24, "R", ("X", 10), ("Y", 0), ("Z", 25))}
    {curve(25, (1, 2, 4), (10, -20, 15), 0xC08, (12, -30))}
    {curve(26, (1, 4), (0, 50))}
    {curve(27, (1, 2.51, 4), (25, 40, 0), 2)}
    {curve_node(28, "DeformPercent", ("DeformPercent", 0))}
    {curve(29, (1, 4), (0, 90))}
    {curve_node(30, "DeformPercent", ("DeformPercent", 0))}
    {curve(31, (1, 4), (90, 0))}
}}
Connections: {{
{CONNECTIONS}
}}
"""
"""As Maya saves a head with no skeleton, on a body that walks from 1 s to 4 s."""
SECOND_LAYER = 'AnimationLayer: 40, "AnimLayer::B", ""\n}\nConnections: {\nC: "OO",40,20\nC: "OO",24,40'


@pytest.fixture
def walker(tmp_path):
    (tmp_path / "rig" / "maps").mkdir(parents=True)
    Image.new("RGB", (8, 8), "tan").save(tmp_path / "rig" / "maps" / "skin.png")
    (tmp_path / "rig" / "walker.fbx").write_text(WALKER)
    return load_puppet(tmp_path / "rig" / "walker.fbx", MAPPING)


@pytest.fixture
def glb_walker(tmp_path):
    source = GltfDocument.open(DEFAULT_HEAD)
    gltf = Builder(source.json, bytearray(source.buffer(0)))
    node = {each["name"]: index for index, each in enumerate(source.json["nodes"])}
    turns = Rotation.from_euler("yx", [(0, 0), (70, 10), (-20, -15)], degrees=True).as_quat()
    cubic = np.stack([turns * 0 + 0.1, turns, turns * 0 - 0.1], axis=1).reshape(-1, 4)
    tracks = [
        ("root", "translation", "LINEAR", np.outer([0, 1, 3], (0, 0, 1))),
        ("neck", "rotation", "LINEAR", turns * [[1], [-1], [1]]),
        ("head", "rotation", "CUBICSPLINE", cubic),
        ("skin", "weights", "LINEAR", np.repeat([0, 0.3, 0.9], 52)),
    ]
    times = gltf.accessor(np.array([0, 1, 3], np.float32), bounded=True)
    samplers = [{"input": times, "output": gltf.accessor(v.astype("f4")), "interpolation": k} for *_, k, v in tracks]
    channels = [{"sampler": n, "target": {"node": node[t[0]], "path": t[1]}} for n, t in enumerate(tracks)]
    gltf.add("animations", {"name": "Walk", "samplers": samplers, "channels": channels})
    for each in source.json["nodes"]:
        if "mesh" in each and each["name"] != "skin":  # Then the skin's are the only weights that a player reports.
            del each["mesh"], each["skin"]
    gltf.save(tmp_path / "walker.glb")
    return load_puppet(tmp_path / "walker.glb")


def encoded(node):
    file = io.BytesIO()
    records.write([node], file)
    return file.getvalue()


def objects(path):
    return {node.values[0]: encoded(node) for node in verbatim.parse(path.read_bytes())["Objects"].children}


def links(path):
    return {link.values for link in nodes.parse(path.read_bytes())["Connections"].children}


def on_top(body, face):
    """Compose a joint's turn in a body clip with its turn in a shorter line, whose last frame is held."""
    return body * face[np.minimum(np.arange(len(body)), len(face) - 1)]


def degrees_between(first, second):
    return np.degrees((first * second.inv()).magnitude()).max()


@pytest.mark.parametrize("rig", ["rocketbox", "sloth", "unitychan"])
def test_an_outside_fbx_gains_only_an_animation(rig, rigs, talking_take, read_with_ufbx, tmp_path):
    puppet = rigs(rig)
    source = puppet.character.source
    (path,) = export(talking_take, tmp_path / "line.fbx", puppet, ExportOptions(preset="unreal", fps=25))
    before, after = objects(source), objects(path)
    assert before.items() < after.items() and links(source) < links(path)
    assert all(b"Anim" in after[id][:60] for id in after.keys() - before.keys())
    found, last = read_with_ufbx(path), puppet.pose(talking_take, range(49, 50), Fraction(25)).weights[0]
    assert (found["warnings"], found["fps"], found["up"], found["span"]) == ([], 25, "POSITIVE_Y", [0, 49 / 25])
    assert found["last_weights"] == pytest.approx(dict(zip(puppet.character.shape_names, last, strict=True)), abs=1e-5)


def test_an_export_can_be_the_next_ones_character(walker, talking_take, tmp_path):
    (first,) = export(talking_take, tmp_path / "line.fbx", walker)
    again = load_puppet(first, MAPPING)
    (second,) = export(talking_take, tmp_path / "more" / "line.fbx", again)
    assert objects(first).items() < objects(second).items()
    assert body_clips(load_puppet(second, MAPPING), FORMATS["fbx"]) == ["line.001", "line", "Walk"]
    assert is_replaceable(second) and list(second.parent.iterdir()) == [second]


def test_a_file_that_is_no_image_is_not_embedded(walker, talking_take, tmp_path):
    (tmp_path / "rig" / "maps" / "notes.txt").write_text("private words")
    walker.character.source.write_text(WALKER.replace("skin.png", "notes.txt"))
    assert b"private words" not in export(talking_take, tmp_path / "line.fbx", walker)[0].read_bytes()


def test_the_sdk_plays_the_face_over_an_fbx_walk(walker, talking_take, fbx_sdk, three, shown, tmp_path):
    (path,) = export(talking_take, tmp_path / "line.fbx", walker, WALK)
    (rest,) = export(talking_take, tmp_path / "rest.fbx", walker, ExportOptions(body_clip="Walk", parts=["mouth"]))
    original = fbx_sdk(walker.character.source)[0]
    shutil.rmtree(tmp_path / "rig" / "maps")
    converted, log = fbx_sdk(path)
    assert "could not find" not in log and Image.open(io.BytesIO(GltfDocument.open(converted).image(0))).size == (8, 8)

    walk, kept, over, mouth = three(
        91, (original, "Walk"), (converted, "Walk"), (converted, "line"), (fbx_sdk(rest)[0], "rest")
    )
    face = shown(walker, talking_take)
    assert over.seconds == pytest.approx(3) and np.ptp(walk.places["Head"][:, 2]) == pytest.approx(3)
    assert degrees_between(kept.turns["Head"], walk.turns["Head"]) < 1e-3
    assert over.places["Head"] == pytest.approx(walk.places["Head"], abs=1e-5)
    assert degrees_between(over.turns["Head"], on_top(walk.turns["Head"], face.turns["Head"])) < 0.01
    assert degrees_between(mouth.turns["Head"], walk.turns["Head"]) < 0.01
    opened, brow, ears = over.weights.values()
    assert (*opened[:60], *brow[:60]) == pytest.approx(
        (*face.weights["face.open"], *face.weights["face.brow"]), abs=1e-5
    )
    assert ears == pytest.approx(np.linspace(0, 0.9, 91), abs=1e-5)
    assert mouth.weights["1"] == pytest.approx(np.linspace(0.9, 0, 91), abs=1e-5)


def test_three_js_plays_the_face_over_a_glb_walk(glb_walker, talking_take, three, shown, gltf_errors, tmp_path):
    options = ExportOptions(body_clip="Walk", parts=["mouth", "head"])
    (path,) = export(talking_take, tmp_path / "line.glb", glb_walker, options)
    assert gltf_errors(path) == gltf_errors(glb_walker.character.source)
    (walk, over), face = three(91, (path, "Walk"), (path, "line")), shown(glb_walker, talking_take)
    assert over.places["root"] == pytest.approx(walk.places["root"]) and over.places["root"][-1, 2] == 3
    assert degrees_between(over.turns["neck"], on_top(walk.turns["neck"], face.turns["neck"])) < 0.01
    own, walks, faces = (each.turns["neck"].inv() * each.turns["head"] for each in (over, walk, face))
    assert degrees_between(own, on_top(walks, faces)) < 0.01
    assert over.weights["jawOpen"][:60] == pytest.approx(face.weights["jawOpen"], abs=1e-5)
    assert over.weights["browInnerUp"] == pytest.approx(walk.weights["browInnerUp"], abs=1e-5)


def assert_played_as_posed(played, puppet, poses):
    """Compare the joints' places and turns, and the weights, which a player lists in the character's order."""
    character, movements = puppet.character, deformer_of(puppet.character).movements(poses)
    for movement, joint in zip(movements.swapaxes(0, 1), poses.joints, strict=True):
        name, place = character.joint_names[joint], character.world_rest[joint, :, 3]
        assert played.places[name] == pytest.approx((movement @ place)[:, :3], abs=1e-5), name
        assert degrees_between(played.turns[name], Rotation.from_matrix(movement[:, :3, :3])) < 0.01, name
    assert pytest.approx(poses.weights, abs=1e-5) == np.array(list(played.weights.values())).T


@pytest.mark.parametrize(("rig", "name"), [("walker", "line.fbx"), ("glb_walker", "line.glb")])
def test_the_viewport_plays_a_walk_as_its_export_does(rig, name, request, make_talking_take, fbx_sdk, three, tmp_path):
    puppet, take, frames, rate = request.getfixturevalue(rig), make_talking_take(3.5), range(105), Fraction(30)
    (path,) = export(take, tmp_path / name, puppet, WALK)
    (played,) = three(len(frames), (fbx_sdk(path)[0] if rig == "walker" else path, "line"))
    poses = own_body_clips(puppet)["Walk"](rate).under(puppet.pose(take, frames, rate), puppet, take, frames, rate)
    assert np.ptp(poses.shifts[:, 0, 2]) == pytest.approx(3)
    assert_played_as_posed(played, puppet, poses)


@pytest.mark.parametrize(("rig", "name"), [("walker", "line.fbx"), ("glb_walker", "line.glb")])
@pytest.mark.parametrize("frames", [range(24, 45), range(75), range(30, 75)])  # The line ends at frame 60.
def test_a_range_has_that_part_of_the_walk(rig, name, frames, request, talking_take, fbx_sdk, three, tmp_path):
    puppet, rate = request.getfixturevalue(rig), Fraction(30)
    options = replace(WALK, start=frames.start / rate, end=frames.stop / rate)
    (path,) = export(talking_take, tmp_path / name, puppet, options)
    (played,) = three(len(frames), (fbx_sdk(path)[0] if rig == "walker" else path, "line"))
    face = puppet.pose(talking_take, range(60), rate).frames([min(frame, 59) for frame in frames])
    assert played.seconds == pytest.approx((len(frames) - 1) / 30)
    assert_played_as_posed(
        played, puppet, own_body_clips(puppet)["Walk"](rate).under(face, puppet, talking_take, frames, rate)
    )


@pytest.mark.parametrize(("start", "stop"), [(2, 4), (1, 2)])
def test_an_fbx_clip_ends_with_its_take_and_not_its_keys(
    start, stop, walker, make_talking_take, fbx_sdk, three, tmp_path
):
    text = WALKER.replace(f'"",{SECOND}', f'"",{start * SECOND}').replace(f'"",{4 * SECOND}', f'"",{stop * SECOND}')
    walker.character.source.write_text(text)
    take, frames, rate = make_talking_take(2.5), range(75), Fraction(30)
    (path,) = export(take, tmp_path / "line.fbx", walker, WALK)
    (layer,) = next(item for item in graph.read(path)[1] if item.name == "line").connected("AnimationLayer")
    curves = [curve for node in layer.connected("AnimationCurveNode") for curve, _ in node.sources]
    assert min(graph.array(curve.record, "KeyTime").min() for curve in curves) == 0
    (played,) = three(len(frames), (fbx_sdk(path)[0], "line"))
    assert played.places["Head"][[0, -1], 2] == pytest.approx([start - 1, stop - 1], abs=1e-5)
    body = own_body_clips(walker)["Walk"](rate)
    assert_played_as_posed(played, walker, body.under(walker.pose(take, frames, rate), walker, take, frames, rate))


@pytest.mark.parametrize("curves", ["26", "2[567]"])
def test_an_axis_with_no_curve_has_its_curve_nodes_value(curves, walker, talking_take, fbx_sdk, three, shown, tmp_path):
    text = re.sub(f'C: "OP",{curves},24,.*', "", WALKER)
    turned = curve_node(24, "R", ("X", 10), ("Y", 0), ("Z", 25)), curve_node(24, "R", ("X", 10), ("Y", 40), ("Z", 25))
    walker.character.source.write_text(text.replace(*turned))
    converted = fbx_sdk(export(talking_take, tmp_path / "line.fbx", walker, WALK)[0])[0]
    walk, over = three(91, (converted, "Walk"), (converted, "line"))
    expected = on_top(walk.turns["Head"], shown(walker, talking_take).turns["Head"])
    assert degrees_between(over.turns["Head"], expected) < 0.01


def test_animation_only_leaves_out_a_clips_material_curves(walker, talking_take, tmp_path):
    walker.character.source.write_text(WALKER.replace('28,14,"DeformPercent"', '28,5,"DiffuseFactor"'))
    (path,) = export(talking_take, tmp_path / "line.fbx", walker, replace(WALK, animation_only=True))
    assert {id for link in links(path) for id in link[1:3]} <= {0, *objects(path)}


def test_siblings_of_one_name_each_get_their_own_curves(walker, talking_take, tmp_path):
    limbs = "".join(f'Model: {id}, "Model::Eye", "LimbNode" {{\n}}\n' for id in (50, 51))
    text = WALKER.replace("}\nConnections: {", f'{limbs}}}\nConnections: {{\nC: "OO",51,2\nC: "OO",50,2')
    walker.character.source.write_text(text)
    mapping = replace(MAPPING, joints={}, transforms={"browInnerUp": {"Eye": Transform(turn=(10, 0, 0))}})
    (path,) = export(talking_take, tmp_path / "line.fbx", load_puppet(walker.character.source, mapping))
    assert [link[2] for link in links(path) if link[2] in (50, 51)] == [50]


def test_a_gltf_animation_with_no_channels_is_no_body_clip(talking_take, tmp_path):
    source = GltfDocument.open(DEFAULT_HEAD)
    source.json["animations"] = [{"name": "Walk", "channels": [], "samplers": []}]
    Builder(source.json, bytearray(source.buffer(0))).save(tmp_path / "rig.glb")
    puppet = load_puppet(tmp_path / "rig.glb")
    with pytest.raises(LipwrightError, match="has no body clip"):
        export(talking_take, tmp_path / "line.glb", puppet, WALK)
    assert not own_body_clips(puppet)


def test_a_gltf_clip_begins_at_its_first_key_and_keeps_its_name(glb_walker, talking_take, three, tmp_path):
    source = GltfDocument.open(glb_walker.character.source)
    gltf = Builder(source.json, bytearray(source.buffer(0)))
    for sampler in gltf.document["animations"][0]["samplers"]:
        sampler["input"] = gltf.accessor(np.array([4, 5, 7], np.float32), bounded=True)
    gltf.save(tmp_path / "late.glb")
    (path,) = export(talking_take, tmp_path / "Walk.glb", load_puppet(tmp_path / "late.glb"), WALK)
    first, second = (each["name"] for each in GltfDocument.open(path).json["animations"])
    (played,) = three(91, (path, second))
    assert first == "Walk" != second and played.places["root"][[0, 30, 90], 2] == pytest.approx([0, 1, 3])


def test_hair_on_another_branch_follows_the_head_in_an_export(head, talking_take, three, tmp_path):
    joints = (*head.character.joints, Joint("wig", None, np.eye(4)))
    meshes = tuple(
        replace(mesh, joints=mesh.joints * 0 + len(joints) - 1) if mesh.name == "hair" else mesh
        for mesh in head.character.meshes
    )
    character = replace(head.character, meshes=meshes, joints=joints, source=None)
    puppet = Puppet(character, replace(head.mapping, followers={"hair": "head"}))
    (played,) = three(60, (export(talking_take, tmp_path / "line.glb", puppet)[0], "line"))
    shifts = puppet.pose(talking_take, range(60), Fraction(30)).shifts[:, -1]
    assert np.abs(shifts).max() > 0.002 and played.places["wig"] == pytest.approx(shifts, abs=1e-5)


def test_animation_only_keeps_the_paths_and_deformers_but_no_geometry(walker, talking_take, tmp_path):
    (path,) = export(talking_take, tmp_path / "line.fbx", walker, ExportOptions(animation_only=True))
    found = {(item.record.name, item.name): item for item in graph.read(path)[1]}
    assert found["Model", "Body"].connected("Model") == [found["Model", "Head"]]
    assert found["Model", "Head"].connected("AnimationCurveNode", to="Lcl Rotation")
    assert found["Deformer", "face"].connected("Deformer")[0].name == "face.open"
    assert len(graph.array(found["Geometry", "geometry"].record, "Vertices")) == 9
    assert [name for kind, name in found if kind in ("AnimationStack", "Material", "Video")] == ["line"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("line.fbx", {"body_clip": "Run"}, "no animation called 'Run': choose from Walk"),
        ("line.glb", {"body_clip": "Walk"}, "must have that file's format"),
        ("line.fbx", {"body_clip": "Walk", "up": "z"}, "unit and up axis"),
        ("line.fbx", {"parts": ["mouth", "legs"]}, "no part called 'legs'"),
        ("line.fbx", {"parts": []}, "at least one part"),
        ("line.fbx", {"keys": "bezier"}, "choose from linear, cubic"),
    ],
)
def test_a_wrong_choice_gets_a_sentence(name, options, message, walker, talking_take, tmp_path):
    export(talking_take, tmp_path / "line.take")
    MAPPING.save(tmp_path / "mapping.json")
    rig = {"character": walker.character.source, "mapping": tmp_path / "mapping.json"}
    with pytest.raises(LipwrightError, match=message):
        animate(tmp_path / "line.take", tmp_path / name, **rig, **options)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Model::Head", "Model::Skull", "changed since it was opened"),
        ("face.open", "face.shut", "changed since it was opened"),
        (listed("KeyValueFloat", 0, 50), listed("KeyValueFloat", 0), "'Walk' is damaged"),
        (f'"",{4 * SECOND}', f'"",{4000 * SECOND}', "longer than an hour"),
        ("}\nConnections: {", SECOND_LAYER, "several animation layers"),
    ],
)
def test_a_file_that_cannot_be_used_gets_a_sentence(old, new, message, walker, talking_take, tmp_path):
    export(talking_take, tmp_path / "line.fbx", walker, WALK)
    walker.character.source.write_text(WALKER.replace(old, new))
    with pytest.raises(LipwrightError, match=message):
        export(talking_take, tmp_path / "line.fbx", walker, WALK)
    with pytest.raises(LipwrightError, match=message):
        own_body_clips(walker)["Walk"](Fraction(30))


def test_a_joint_that_the_mapping_shifts_moves_in_every_format(walker, talking_take, three, tmp_path):
    shift, jobs = {"browInnerUp": {"Head": Transform(shift=(0.01, 0.02, 0.03))}}, []
    walker = Puppet(walker.character, replace(MAPPING, joints={}, transforms=shift))
    for name, options in (("a.fbx", {}), ("b.fbx", {"unit": "m"}), ("c.glb", {})):
        jobs.append((export(talking_take, tmp_path / name, walker, ExportOptions(**options))[0], name[0]))
    moves = np.outer(walker.pose(talking_take, range(60), Fraction(30)).weights[:, 1], (0.01, 0.02, 0.03))
    for played, metres in zip(three(60, *jobs), (0.01, 1, 1), strict=True):
        assert metres * (played.places["Head"] - played.places["Head"][0]) == pytest.approx(moves, abs=1e-5)
    (path,) = export(talking_take, tmp_path / "d.anim", walker)
    (track,) = yaml.safe_load(path.read_text().partition("&7400000")[2])["AnimationClip"]["m_PositionCurves"]
    places = np.array([list(key["value"].values()) for key in track["curve"]["m_Curve"]])
    assert places == pytest.approx((moves + np.array((0, 1.5, 0))) * (-1, 1, 1), abs=1e-5)


def with_teeth_shapes(head, names):
    fangs = Shape(np.array([0]), np.array([[0, 0, 0.001]], np.float32), 0.25)
    meshes = (replace(m, shapes=dict.fromkeys(names, fangs)) if m.name == "teeth" else m for m in head.character.meshes)
    return replace(head.character, meshes=tuple(meshes), source=None)


def teeth_of(character):
    return next(mesh for mesh in character.meshes if mesh.name == "teeth")


@pytest.mark.parametrize("own", [[], ["Fangs"]])
def test_an_fbx_gains_shapes_for_teeth_that_follow_the_jaw(head, talking_take, tmp_path, own):
    bare = Puppet(with_teeth_shapes(head, own), replace(head.mapping, followers={}))
    character = load_character(export(talking_take, tmp_path / "rig.fbx", bare, ExportOptions(up="z"))[0])
    puppet = Puppet(character, replace(head.mapping, followers={"teeth": "jaw"}))
    (path,) = export(talking_take, tmp_path / "line.fbx", puppet)
    assert objects(character.source).items() < objects(path).items()
    shown, written = teeth_of(puppet.character), teeth_of(load_character(path))
    assert np.abs(shown.shapes["jawOpen"].offsets).max() > 0.005
    for name in (*own, "jawOpen"):
        assert written.shapes[name].offsets == pytest.approx(shown.shapes[name].offsets, abs=1e-6)


def test_flat_teeth_follow_the_jaw_out_of_their_plane_and_keep_their_extras(head, talking_take, tmp_path):
    character = with_teeth_shapes(head, [])
    teeth = teeth_of(character)
    flat = replace(
        teeth, vertices=teeth.vertices * np.float32((1, 1, 0)) + teeth.vertices.mean(axis=0) * np.float32((0, 0, 1))
    )
    gltf, _ = scene.build(replace(character, meshes=tuple(flat if m is teeth else m for m in character.meshes)))
    next(mesh for mesh in gltf.document["meshes"] if mesh["name"] == "teeth")["extras"] = {"asset": 17}
    gltf.save(tmp_path / "rig.glb")
    puppet = Puppet(load_character(tmp_path / "rig.glb"), replace(head.mapping, followers={"teeth": "jaw"}))
    (path,) = export(talking_take, tmp_path / "line.glb", puppet)
    shown, written = (teeth_of(each).shapes["jawOpen"].offsets for each in (puppet.character, load_character(path)))
    assert np.abs(shown[:, 2]).max() > 0.001 and written == pytest.approx(shown, abs=1e-6)
    assert next(m for m in GltfDocument.open(path).json["meshes"] if m["name"] == "teeth")["extras"]["asset"] == 17


@pytest.mark.parametrize("options", [{}, {"body_clip": "Bite"}, {"body_clip": "Bite", "parts": ("head",)}])
def test_a_glb_keeps_the_own_shapes_and_keys_of_teeth_that_follow_the_jaw(head, talking_take, tmp_path, options):
    gltf, nodes = scene.build(with_teeth_shapes(head, ["Fangs"]))
    node = next(node for node, names in nodes.shapes.items() if names == ["Fangs"])
    times, keys = gltf.accessor(np.float32([0, 1]), bounded=True), gltf.accessor(np.float32([0.5, 1]))
    channel = {"sampler": 0, "target": {"node": node, "path": "weights"}}
    gltf.add("animations", {"name": "Bite", "channels": [channel], "samplers": [{"input": times, "output": keys}]})
    gltf.save(tmp_path / "rig.glb")
    puppet = Puppet(load_character(tmp_path / "rig.glb"), replace(head.mapping, followers={"teeth": "jaw"}))
    (path,) = export(talking_take, tmp_path / "line.glb", puppet, ExportOptions(**options))
    written = load_character(path)
    shapes = teeth_of(written).shapes
    assert list(shapes)[:2] == ["Fangs", "jawOpen"] and shapes["Fangs"].default == 0.25
    assert shapes["jawOpen"].offsets == pytest.approx(teeth_of(puppet.character).shapes["jawOpen"].offsets, abs=1e-6)
    bite, line = (
        GltfBodyClip(GltfDocument.open(path), written, name, Fraction(30), 1).values(node, "weights", len(shapes))
        for name in animations(GltfDocument.open(path).json)
    )
    assert bite[[0, -1], 0].tolist() == [0.5, 1] and not bite[:, 1:].any()
    assert line[0, 0] == (0.5 if options else 0.25) and line[:, 1].any() == ("parts" not in options)
