"""Make the face in a video speak a recording, a take or a project's line. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.jobs.job import Job
from ...engine.jobs.studio import Studio
from .arguments import add_face_options, add_groups, add_output, check_output_is_file, chosen_options
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright dub VIDEO AUDIO -o OUT.mp4 [options]"
    parser.add_argument("video", metavar="VIDEO", type=Path, help="footage, played back and forth if it is too short")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="a recording, a take or a project")
    add_output(parser, "OUT.mp4", "the video to write, which is marked as synthetic")
    add_face_options(parser)
    parser.add_argument("--adapt", action="store_true", help="first tune the network on this footage, for some minutes")
    add_groups(parser, "performance", "model")


def run(arguments: Namespace) -> int:
    check_output_is_file(arguments)
    job = Job(arguments.audio, arguments.output, chosen_options(arguments))

    from ...engine.video.dub.job import run as dub

    with Console() as console:
        studio = Studio(announce=console.say)
        console.wrote([dub(arguments.video, job, arguments.face, arguments.adapt, arguments.weights, studio, console)])
    return 0
