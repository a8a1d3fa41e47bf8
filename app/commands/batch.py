"""Animate each row of a CSV sheet with the columns audio, output, and any of the options below.

Options given here hold wherever a cell is empty. A JSON report goes to standard output.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ...engine.jobs.batch import run_batch
from ...engine.jobs.folder import folder_lines
from ...engine.jobs.job import Line
from ...engine.jobs.options import Options
from ...engine.jobs.report import report_path
from ...engine.jobs.shard import Shard
from ...engine.jobs.sheet import sheet_lines
from ...engine.jobs.studio import Studio
from .arguments import GROUPS, add_groups, add_output, chosen_options
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright batch SHEET -o FOLDER [options]"
    parser.add_argument("sheet", metavar="SHEET", type=Path, help="a CSV file; paths in it start from its own folder")
    add_output(parser, "FOLDER", "where the exports go, as FBX unless a name or an option says otherwise")
    add_groups(parser, *GROUPS)
    add_batch_options(parser, "batch")


def add_batch_options(parser: ArgumentParser, title: str) -> None:
    group = parser.add_argument_group(title)
    group.add_argument("--shard", metavar="I/N", help="do only the Ith of N shares of the list, counting from 1")
    group.add_argument("--force", action="store_true", help="do finished lines again")


def run(arguments: Namespace) -> int:
    return run_lines(folder_lines if arguments.sheet.is_dir() else sheet_lines, arguments.sheet, arguments)


def run_lines(list_lines: Callable[[Path, Path, Options], list[Line]], source: Path, arguments: Namespace) -> int:
    options, output = chosen_options(arguments), arguments.output
    shard = None if arguments.shard is None else Shard.parse(arguments.shard)
    counts: Counter[str] = Counter()
    with Console() as console:
        studio = Studio(announce=console.say)
        studio.check_options(options)
        for outcome in run_batch(list_lines(source, output, options), output, studio, console, shard, arguments.force):
            counts[outcome.status] += 1
            if outcome.status == "failed":
                console.say(f"Failed, {outcome.label}: {outcome.error}")
            elif outcome.status == "done":
                console.wrote(outcome.files)
        console.say(f"{counts['done']} done, {counts['skipped']} skipped, {counts['failed']} failed.")
    print(report_path(output, shard).read_text(), end="")
    return 1 if counts["failed"] else 0
