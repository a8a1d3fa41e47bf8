"""Arguments of the commands that work on a video or a photograph of a face."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ....engine.jobs.job import Job
from .arguments import add_force, add_groups, add_output, check_output_is_file, chosen_options


def add_face(parser: ArgumentParser) -> None:
    parser.add_argument("--face", metavar="N", type=int, help="which of several faces, from 1 at the left")


def add_speech(parser: ArgumentParser) -> None:
    """Add the arguments that `dub` and `portrait` share."""
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="a recording, a take or a project")
    add_output(parser, "OUT.mp4", "the video to write, which is marked as synthetic")
    add_force(parser)
    add_face(parser)
    parser.add_argument("--weights", metavar="FILE", type=Path, help="a network from 'lipwright train --video'")
    add_groups(parser, "performance", "model")


def speech_job(arguments: Namespace) -> Job:
    check_output_is_file(arguments)
    return Job(arguments.audio, arguments.output, chosen_options(arguments), force=arguments.force)
