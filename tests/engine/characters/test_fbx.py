import base64
import io
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lipwright.engine.characters import load_character, load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import ExportOptions, export

SQUARE = np.array([[0, 0, 0], [100, 0, 0], [100, 100, 0], [0, 100, 0]])


def numbers(name, values):
    values = np.ravel(values).tolist()
    return f"{name}: *{len(values)} {{\n a: " + ",\n".join(map(str, values)) + "\n}\n"


def properties(**values):
    rows = (
        f'P: "{name.replace("_", " ")}", "", "", "A",{",".join(map(str, np.ravel(v)))}\n' for name, v in values.items()
    )
    return f"Properties70:  {{\n{''.join(rows)}}}\n"


def shape(number, lift):
    body = numbers("Indexes", [2]) + numbers("Vertices", [0, 0, lift])
    return f'Geometry: {number}, "Geometry::target", "Shape" {{\n{body}}}\n'


def scene(objects="", links=(), model="", settings="", layers="", weights=(100,)):
    """ASCII FBX of a square: model 1, geometry 2, and a channel 4 whose last shape lifts a corner by a metre."""
    mesh = numbers("Vertices", SQUARE) + numbers("PolygonVertexIndex", [0, 1, 2, ~3]) + layers
    links = [(1, 0), (2, 1), (3, 2), (4, 3), *links, (5, 4)]
    rows = "".join(
        f'C: "O{"P" if fed else "O"}",{a},{b}{"".join(f", {chr(34)}{p}{chr(34)}" for p in fed)}\n'
        for a, b, *fed in links
    )
    return f"""; FBX 7.7.0 project file
FBXHeaderExtension:  {{\nFBXVersion: 7700\n}}
GlobalSettings:  {{\n{settings}}}
Objects:  {{
Model: 1, "Model::rig:square", "Mesh" {{\n{model}Shading: T\n}}
Geometry: 2, "Geometry::", "Mesh" {{\n{mesh}}}
Deformer: 3, "Deformer::shapes", "BlendShape" {{\n}}
; A comment: {{ "
Deformer: 4, "SubDeformer::shapes.lift", "BlendShapeChannel" {{\n{numbers("FullWeights", weights)}}}
{shape(5, 100)}{objects}}}
Connections:  {{\n{rows}}}
"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "rig.fbx").write_bytes(text.replace("\n", "\r\n").encode())
        return load_character(tmp_path / "rig.fbx")

    return write_and_load


def test_ascii_in_centimetres(load, morphed):
    (mesh,) = load(scene()).meshes
    assert mesh.name == "rig:square"
    assert len(mesh.triangles) == 2
    np.testing.assert_allclose(morphed(mesh, "shapes.lift"), [[0, 0, 0], [1, 0, 0], [1, 1, 1], [0, 1, 0]])


def test_inches_with_z_up(load):
    settings = properties(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54)
    np.testing.assert_allclose(load(scene(settings=settings)).meshes[0].vertices[2], [2.54, 0, -2.54], atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_the_chain_of_pivots_is_the_one_that_autodesk_documents(load, seed):
    random = np.random.default_rng(seed)
    names = (
        "Lcl_Translation RotationOffset RotationPivot PreRotation Lcl_Rotation PostRotation ScalingOffset ScalingPivot"
    )
    order = ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"][seed]

    def transform():
        return {name: random.uniform(-90, 90, 3) for name in names.split()} | {"Lcl_Scaling": random.uniform(0.5, 2, 3)}

    def apply(t, points):
        points = (points - t["ScalingPivot"]) * t["Lcl_Scaling"] + t["ScalingPivot"] + t["ScalingOffset"]
        pre, post = (Rotation.from_euler("xyz", t[name], degrees=True) for name in ("PreRotation", "PostRotation"))
        turn = Rotation.from_euler(order, t["Lcl_Rotation"][["xyz".index(axis) for axis in order]], degrees=True)
        points = (pre * turn * post.inv()).apply(points - t["RotationPivot"])
        return points + t["RotationPivot"] + t["RotationOffset"] + t["Lcl_Translation"]

    own, above, active = transform(), transform(), {"RotationActive": 1, "RotationOrder": seed, "InheritType": 1}
    parent = f'Model: 6, "Model::group", "Null" {{\n{properties(**above, **active)}}}\n'
    character = load(scene(parent, [(1, 6)], properties(**own, **active, GeometricTranslation=(5, 6, 7))))
    expected = apply(above, apply(own, np.vstack([SQUARE + np.array([5, 6, 7])]))) / 100
    np.testing.assert_allclose(character.meshes[0].vertices, expected, atol=1e-5)


@pytest.mark.parametrize(("kind", "corner"), [(0, (-3, 2, 0)), (1, (-2, 3, 0)), (2, (-1, 1, 0))])
def test_a_parents_scale_is_inherited_in_the_way_that_the_child_asks(load, kind, corner):
    parent = f'Model: 6, "Model::group", "Null" {{\n{properties(Lcl_Scaling=(2, 3, 1))}}}\n'
    character = load(scene(parent, [(1, 6)], properties(Lcl_Rotation=(0, 0, 90), InheritType=kind)))
    np.testing.assert_allclose(character.meshes[0].vertices[2], corner, atol=1e-6)


def twin(**values):
    """A second model of the square's name and geometry."""
    return f'Model: 6, "Model::rig:square", "Mesh" {{\n{properties(**values)}}}\n', [(2, 6)]


def test_two_meshes_of_one_name_are_exported_as_two(load, tmp_path, talking_take):
    puppet = Puppet(load(scene(*twin(Lcl_Translation=(500, 0, 0)))))
    exported = load_character(export(talking_take, tmp_path / "out.fbx", puppet)[0])
    assert [mesh.vertices[:, 0].max() for mesh in exported.meshes] == pytest.approx([1, 6])


def test_a_hidden_mesh_is_left_out_and_named(load):
    character = load(scene(*twin(Visibility=0)))
    assert len(character.meshes) == 1
    assert "rig:square" in character.notes[0]


@pytest.mark.parametrize("point", [-2, 4])
def test_a_shape_of_a_point_that_is_gone_moves_no_other(load, point):
    character = load(scene().replace(numbers("Indexes", [2]), numbers("Indexes", [point])))
    assert len(character.meshes[0].shapes["shapes.lift"].indices) == 0


def test_a_normal_that_windows_could_not_print_costs_nothing(load):
    normals = numbers("Normals", [0, 0, 1] * 4).replace("a: 0", "a: -1.#IND")
    layer = f'LayerElementNormal: 0 {{\nMappingInformationType: "ByVertice"\n{normals}}}\n'
    np.testing.assert_array_equal(load(scene(layers=layer)).meshes[0].normals, [[0, 0, 1]] * 4)


def test_a_joint_turns_about_its_pivot(load):
    character = load(scene(model=properties(RotationPivot=(10, 20, 30))))
    np.testing.assert_allclose(character.world_rest[0, :3, 3], (0.1, 0.2, 0.3))


def test_a_skin_follows_its_bone_and_loose_points_stay_with_the_mesh(load):
    bind = np.eye(4)
    bind[3, 1] = -100
    cluster = numbers("Indexes", [2, 3]) + numbers("Weights", [1, 1]) + numbers("Transform", bind)
    objects = f"""Model: 6, "Model::head", "LimbNode" {{\n{properties(Lcl_Translation=(0, 150, 0))}}}
Deformer: 7, "Deformer::", "Skin" {{\n}}
Deformer: 8, "SubDeformer::", "Cluster" {{\n{cluster}}}\n"""
    character = load(scene(objects, [(7, 2), (8, 7), (6, 8)]))
    np.testing.assert_allclose(character.meshes[0].vertices[:, 1], [0, 0, 1.5, 1.5])
    np.testing.assert_array_equal(character.carried_by(character.joint_names.index("head")), [0, 0, 1, 1])


@pytest.mark.parametrize(("weight", "lift"), [(0, 0), (0.125, 0.4), (0.25, 0.8), (0.625, 0.9), (1, 1)])
def test_a_shape_passes_through_its_in_between(load, weight, lift):
    character = load(scene(shape(6, 80), [(6, 4)], weights=(25, 100)))
    puppet = Puppet(character, Mapping({"cheekPuff": {"shapes.lift": 1}}))
    assert puppet.deform(puppet.preview("cheekPuff", weight), 0)[0][2, 2] == pytest.approx(lift)


def test_uvs_by_index(load):
    kinds = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "IndexToDirect"\n'
    layer = f"LayerElementUV: 0 {{\n{kinds}{numbers('UV', [0, 0, 0.5, 0.25])}{numbers('UVIndex', [0, 1, 1, 0])}}}\n"
    np.testing.assert_allclose(load(scene(layers=layer)).meshes[0].uvs, [[0, 1], [0.5, 0.75], [0.5, 0.75], [0, 1]])


def textured(name, content=None):
    content = f'Content: ,\n "{base64.b64encode(content).decode()}"\n' if content else ""
    objects = f"""Material: 6, "Material::skin", "" {{\n}}
Texture: 7, "Texture::map", "" {{\nRelativeFilename: "{name}"\n}}
Video: 8, "Video::map", "Clip" {{\nRelativeFilename: "{name}"\n{content}}}\n"""
    return objects, [(6, 1), (7, 6, "DiffuseColor"), (8, 7)]


def test_a_normal_map(load, picture):
    objects, links = textured("bumps.png", picture())
    material = load(scene(objects, [links[0], (7, 6, "NormalMap"), links[2]])).meshes[0].material
    assert (material.texture, material.normal_map) == (None, picture())


def test_vertex_colours_show_unless_there_is_a_texture(load, picture):
    layer = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "IndexToDirect"\n'
    layer += numbers("Colors", [1, 0, 0, 1, 0, 0.5, 0, 1]) + numbers("ColorIndex", [1, 0, 0, 1])
    layers = f"LayerElementColor: 0 {{\n{layer}}}\n"
    np.testing.assert_allclose(load(scene(layers=layers)).meshes[0].colors[:2], [[0, 0.218, 0], [1, 0, 0]], atol=1e-3)
    assert load(scene(*textured("skin.png", picture()), layers=layers)).meshes[0].colors is None


def test_an_embedded_texture_wins_over_another_of_its_name(load, picture, color_of):
    objects, links = textured("packed", picture("blue"))
    other = textured("packed", picture("red"))[0].split("Video: 8")[1]
    assert color_of(load(scene(f"{objects}Video: 9{other}", links)).meshes[0]) == (0, 0, 1)


def test_an_image_that_blender_left_out_is_not_replaced_by_another(load, picture):
    objects, links = textured("rig.fbm")
    other = textured("rig.fbm", picture())[0].split("Video: 8")[1]
    assert load(scene(f"{objects}Video: 9{other}", links)).meshes[0].material.texture is None


def test_an_opacity_map_cuts_out_the_colour_map(load, tmp_path, picture):
    objects, links = textured("lashes.png", picture("blue"))
    (tmp_path / "opacity.png").write_bytes(picture("#404040"))
    objects += 'Texture: 9, "Texture::opacity", "" {\nRelativeFilename: "opacity.png"\n}\n'
    material = load(scene(objects, [*links, (9, 6, "TransparentColor")])).meshes[0].material
    assert (material.alpha, Image.open(io.BytesIO(material.texture)).getpixel((0, 0))) == ("mask", (0, 0, 255, 64))


def test_a_texture_from_the_artists_own_disk_is_found_by_name(load, tmp_path, picture, color_of):
    text = scene(*textured("D:\\work\\maps\\Skin.TGA"))
    assert "Skin.TGA" in load(text).notes[0]
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures" / "skin.tga").write_bytes(picture("lime", "TGA"))
    assert color_of(load(text).meshes[0]) == (0, 1, 0)


def test_an_old_version_is_named(load):
    with pytest.raises(LipwrightError, match=r"FBX 6\.1"):
        load(scene().replace("7700", "6100"))


@given(st.integers(1, len(scene()) - 3))
def test_ascii_cut_anywhere_is_refused(load, length):
    with pytest.raises(LipwrightError, match="damaged"):
        load(scene()[:length])


@settings(max_examples=150)
@given(st.data())
def test_ascii_mistyped_anywhere_opens_or_is_refused(tmp_path, mistyped, opens_or_is_refused, data):
    model = properties(Lcl_Scaling=(1, 1, 1), RotationActive=1, RotationOrder=0)
    text = scene(shape(6, 80), [(6, 4)], model, properties(UpAxis=1, UnitScaleFactor=1), weights=(25, 100))
    (tmp_path / "rig.fbx").write_text(data.draw(mistyped(text)))
    opens_or_is_refused(tmp_path / "rig.fbx")


def test_a_binary_export_opens_as_the_same_character_and_not_when_cut(tmp_path, talking_take):
    original = load_puppet()
    (path,) = export(talking_take, tmp_path / "head.fbx", original, ExportOptions(up="z", end=Fraction(1, 10)))
    puppets = original, load_puppet(path)
    before, after = (np.vstack(p.deform(p.pose(talking_take, range(1), Fraction(24)), 0)) for p in puppets)
    assert KDTree(before).query(after)[0].max() < 1e-5
    assert puppets[1].mapping.shapes == original.mapping.shapes
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(LipwrightError, match="cut short"):
        load_character(path)
