"""Make the face in a video speak a recording, a take or a project's line. Needs the capture extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.jobs.runner import JobRunner
from .common.console import Console
from .common.faces import add_speech, speech_job


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright dub VIDEO AUDIO -o OUT.mp4 [options]"
    parser.add_argument("video", metavar="VIDEO", type=Path, help="footage, played back and forth if it is too short")
    add_speech(parser)
    parser.add_argument("--adapt", action="store_true", help="first tune the network on this footage, for some minutes")


def run(arguments: Namespace) -> int:
    job = speech_job(arguments)

    from ...engine.jobs.dub import run as dub

    with Console() as console:
        runner = JobRunner(announce=console.say)
        console.wrote([dub(arguments.video, job, arguments.face, arguments.adapt, arguments.weights, runner, console)])
    return 0
