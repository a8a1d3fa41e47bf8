"""Capture the mouth, brows, blinks, gaze and head of a face in a video. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.jobs.job import Job
from ...engine.jobs.runner import JobRunner
from .common.arguments import add_force, add_groups, add_output, check_output_is_file, chosen_options
from .common.console import Console
from .common.faces import add_face


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright track VIDEO -o OUT [options]"
    parser.add_argument("video", metavar="VIDEO", type=Path, help="a video of a face")
    add_output(parser, "OUT", "a file, whose extension picks the format")
    add_force(parser)
    add_face(parser)
    add_groups(parser, "character", "export")


def run(arguments: Namespace) -> int:
    check_output_is_file(arguments)
    job = Job(arguments.video, arguments.output, chosen_options(arguments), force=arguments.force)
    with Console() as console:
        console.wrote(JobRunner(announce=console.say).track(job, console, arguments.face))
    return 0
