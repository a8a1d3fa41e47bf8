"""Animate a recording, the sound of a video, a take (.take, .json, .csv), or every recording in a folder tree.

A project (.lipwright) is exported as the window shows it, with no model loaded.
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.folder import folder_lines
from ...engine.jobs.job import Job
from ...engine.jobs.projects import goes_to_folder, line_job, opened, project_lines
from ...engine.jobs.studio import Studio
from ...engine.project.file import is_project
from .arguments import GROUPS, add_groups, add_output, check_output_is_file, chosen_options
from .batch import add_batch_options, run_lines
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright animate SOURCE -o OUT [options]"
    parser.add_argument("source", metavar="SOURCE", type=Path, help="a file, or a folder")
    add_output(
        parser, "OUT", "a file, whose extension picks the format; a folder for a folder, or a project of several lines"
    )
    add_groups(parser, *GROUPS)
    add_batch_options(parser, "for a folder or a project")


def run(arguments: Namespace) -> int:
    if arguments.source.is_dir():
        return run_lines(folder_lines, arguments.source, arguments)
    if not arguments.source.exists():
        raise LipwrightError(f"{arguments.source} does not exist.")
    job = Job(arguments.source, arguments.output, chosen_options(arguments))
    if is_project(job.source):
        project = opened(job.source)
        if goes_to_folder(job):
            return run_lines(partial(project_lines, project), job.source, arguments)
        job = line_job(job, project)
    if arguments.shard:
        raise LipwrightError(f"--shard divides a folder or a sheet, and {arguments.source} is one line.")
    check_output_is_file(arguments)
    with Console() as console:
        console.wrote(Studio(announce=console.say).run(job, console))
    return 0
