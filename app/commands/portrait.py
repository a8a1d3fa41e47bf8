"""Make the face in a picture speak a recording, a take or a project's line. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.jobs.runner import JobRunner
from .common.console import Console
from .common.faces import add_speech, speech_job


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright portrait IMAGE AUDIO -o OUT.mp4 [options]"
    parser.add_argument("image", metavar="IMAGE", type=Path, help="a photograph of a face")
    add_speech(parser)
    parser.add_argument("--fps", metavar="RATE", help="such as 24, 29.97 or 30000/1001 (default: 25)")
    parser.add_argument("--size", metavar="WxH", default="1920x1920", help="shrink to fit this (default: %(default)s)")
    parser.add_argument("--cartoon", action="store_true", help="draw the eyelids, if a cartoon's blink smears")


def run(arguments: Namespace) -> int:
    job = speech_job(arguments)

    from ...engine.jobs.portrait import run as animate

    with Console() as console:
        runner = JobRunner(announce=console.say)
        video = animate(arguments.image, job, arguments.face, arguments.cartoon, arguments.weights, runner, console)
        console.wrote([video])
    return 0
