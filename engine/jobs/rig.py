"""`lipwright rig`, as one function and as its steps."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ..characters import load_character
from ..errors import LipwrightError
from ..face.channels import SHAPES
from ..face.character import Character
from ..face.mapping import Mapping
from ..face.puppet import Puppet
from ..face.take import Take
from ..formats import export
from ..formats.common.signature import check_replaceable, sign
from ..formats.glb import original, scene
from ..progress import Progress, silently
from ..rigging.gltf import with_rig
from ..rigging.landmarks import Landmarks, NoFaceError, detect
from ..rigging.rigger import Rigged, lacking_shapes, rig_character
from ..system.files import check_folder, is_one_of, replacing
from ..system.log import LOG

EXTENSIONS = (".glb", ".fbx")
MOST_VERTICES = 500_000


def rig(
    mesh: Path | str,
    output: Path | str,
    *,
    all_shapes: bool = False,
    force: bool = False,
    progress: Progress = silently,
) -> str:
    """Give a head the ARKit shapes that it lacks, and save it as a new file. Needs the capture extra.

    A sealed mouth is cut open. A mouth bag, teeth, a tongue and joints are added if the head has none.

    Args:
        mesh: A GLB, glTF, VRM, FBX, OBJ, PLY or STL file, which is not changed.
        output: The .glb or .fbx file to write.
        all_shapes: Make all 52 shapes, in place of the head's own ARKit shapes.
        force: Replace a file that Lipwright did not write, or that was edited.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.

    Returns:
        A sentence that says what was added.

    Raises:
        LipwrightError: The mesh cannot be read, has no face or has all 52 shapes, or the output may not be written.
    """
    mesh, output = Path(mesh), Path(output)
    check_output(mesh, output, force)
    source = load_mesh(mesh)
    names = shapes_to_add(source, all_shapes)
    for note in source.notes:
        LOG.warning(f"{mesh}: {note}")
    rigged = rig_character(source, find_face(source, progress), names, progress)
    save_rig(source, rigged, output, force, progress)
    return rigged.summary


def load_mesh(path: Path) -> Character:
    character = load_character(path, static=True).undrawn
    if sum(len(mesh.vertices) for mesh in character.meshes) > MOST_VERTICES:
        raise LipwrightError(f"{path} has more than {MOST_VERTICES:,} vertices: decimate it before it is rigged.")
    return replace(character, name=path.stem)


def shapes_to_add(character: Character, all_shapes: bool) -> list[str]:
    if not (names := list(SHAPES) if all_shapes else lacking_shapes(character)):
        raise LipwrightError(f"{character.name} has all 52 shapes already: ask for all shapes to make them anew.")
    return names


def find_face(character: Character, progress: Progress) -> Landmarks:
    if landmarks := detect(character, progress):
        return landmarks
    raise NoFaceError(
        f"No human face was found on {character.name}: if it has a face, point at its features in the window, under"
        " Character > Rig a head."
    )


def check_output(mesh: Path, output: Path, force: bool) -> None:
    if output.suffix.lower() not in EXTENSIONS or output.is_dir():
        raise LipwrightError(f"A rig goes to a file whose name ends in {' or '.join(EXTENSIONS)}, not to {output}.")
    if is_one_of(output, [mesh]):
        raise LipwrightError(f"{output} is the mesh itself, which is never changed: give the rig another name.")
    check_folder(output.parent)
    if not force:
        check_replaceable([output])


def save_rig(source: Character, rigged: Rigged, output: Path, force: bool, progress: Progress) -> None:
    assert source.source
    progress(f"Writing {output.name}", 0)
    if output.suffix.lower() == ".fbx":
        # With nothing mapped, the export has the rig and no curves.
        puppet = Puppet(replace(rigged.character, source=None), Mapping())
        export(Take.resting(Fraction(1, 30), Fraction(30)), output, puppet, inputs=[source.source], force=force)
        return
    gltf = with_rig(source, rigged) if original.exists(source) else scene.build(rigged.character)[0]
    gltf.add_placeholder()
    with replacing(output) as draft:
        gltf.save(draft)
        sign(draft)
        progress(f"Writing {output.name}", 1)
        check_output(source.source, output, force)  # Someone may have saved there meanwhile.
