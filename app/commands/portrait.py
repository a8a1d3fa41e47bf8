"""Make the face in a picture speak a recording, a take or a project's line. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.jobs.job import Job
from ...engine.jobs.studio import Studio
from .arguments import add_face_options, add_groups, add_output, check_output_is_file, chosen_options
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright portrait IMAGE AUDIO -o OUT.mp4 [options]"
    parser.add_argument("image", metavar="IMAGE", type=Path, help="a photograph of a face")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="a recording, a take or a project")
    add_output(parser, "OUT.mp4", "the video to write, which is marked as synthetic")
    add_face_options(parser)
    parser.add_argument("--fps", metavar="RATE", help="such as 24, 29.97 or 30000/1001 (default: 25)")
    parser.add_argument("--size", metavar="WxH", default="1920x1920", help="shrink to fit this (default: %(default)s)")
    add_groups(parser, "performance", "model")


def run(arguments: Namespace) -> int:
    check_output_is_file(arguments)
    job = Job(arguments.audio, arguments.output, chosen_options(arguments))

    from ...engine.video.portrait.job import run as animate

    with Console() as console:
        studio = Studio(announce=console.say)
        console.wrote([animate(arguments.image, job, arguments.face, arguments.weights, studio, console)])
    return 0
