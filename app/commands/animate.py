"""Animate a recording, the sound of a video, a take (.take, .json, .csv), or every recording in a folder tree."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.folder import folder_lines
from ...engine.jobs.job import Job
from ...engine.jobs.studio import Studio
from .arguments import GROUPS, add_groups, add_output, chosen_options
from .batch import add_batch_options, run_lines
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright animate SOURCE -o OUT [options]"
    parser.add_argument("source", metavar="SOURCE", type=Path, help="a file, or a folder")
    add_output(parser, "OUT", "a file, whose extension picks the format; a folder if SOURCE is one")
    add_groups(parser, *GROUPS)
    add_batch_options(parser, "for a folder")


def run(arguments: Namespace) -> int:
    if arguments.source.is_dir():
        return run_lines(folder_lines, arguments.source, arguments)
    if not arguments.source.exists():
        raise LipwrightError(f"{arguments.source} does not exist.")
    if arguments.shard:
        raise LipwrightError(f"--shard divides a folder or a sheet, and {arguments.source} is one line.")
    job = Job(arguments.source, arguments.output, chosen_options(arguments))
    with Console() as console:
        console.wrote(Studio(announce=console.say).run(job, console))
    return 0
