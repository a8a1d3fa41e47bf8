"""Give a head ARKit's 52 shapes, or those that it lacks, and save it as a new file. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .common.arguments import add_force, add_output, check_output_is_file
from .common.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright rig MESH -o RIGGED.glb [options]"
    parser.add_argument("mesh", metavar="MESH", type=Path, help="a GLB, glTF, VRM, FBX, OBJ, PLY or STL file")
    add_output(parser, "RIGGED.glb", "the .glb or .fbx file to write")
    parser.add_argument("--all-shapes", action="store_true", help="replace the head's own ARKit shapes too")
    add_force(parser)


def run(arguments: Namespace) -> int:
    check_output_is_file(arguments)

    from ...engine.jobs.rig import rig

    with Console() as console:
        mesh, output = arguments.mesh, arguments.output
        console.say(rig(mesh, output, all_shapes=arguments.all_shapes, force=arguments.force, progress=console))
        console.wrote([arguments.output])
    return 0
