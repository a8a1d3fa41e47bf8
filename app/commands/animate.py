"""Animate a recording, the sound of a video, a take (.take, .json, .csv), or every recording in a folder tree.

A project (.lipwright) is exported as the window shows it, with no model loaded.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.animate import plan
from ...engine.jobs.job import Job
from ...engine.jobs.runner import JobRunner
from .batch import add_batch_options, run_lines
from .common.arguments import GROUPS, add_groups, add_output, check_output_is_file, chosen_options
from .common.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright animate SOURCE -o OUT [options]"
    parser.add_argument("source", metavar="SOURCE", type=Path, help="a file, or a folder")
    add_output(
        parser, "OUT", "a file, whose extension picks the format; a folder for a folder, or a project of several lines"
    )
    add_groups(parser, *GROUPS)
    add_batch_options(parser, "for a folder or a project")


def run(arguments: Namespace) -> int:
    work = plan(Job(arguments.source, arguments.output, chosen_options(arguments), force=arguments.force))
    if not isinstance(work, Job):
        return run_lines(work, arguments)
    if arguments.shard:
        raise LipwrightError(f"--shard divides a folder or a sheet, and {arguments.source} is one line.")
    check_output_is_file(arguments)
    with Console() as console:
        console.wrote(JobRunner(announce=console.say).run(work, console))
    return 0
