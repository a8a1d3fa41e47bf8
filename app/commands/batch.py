"""Animate each row of a sheet with the columns audio, output, and any of the options below.

Options given here apply where a cell is empty. A JSON report goes to standard output, unless that is a terminal.
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from ...engine.jobs.batch import Batch
from ...engine.jobs.job import BatchEntry, Outcome
from ...engine.jobs.report import Report
from ...engine.jobs.runner import JobRunner
from ...engine.jobs.shard import Shard
from ...engine.jobs.sources import batch_lines
from .common.arguments import GROUPS, add_force, add_groups, add_output, chosen_options
from .common.console import Console

MOST_REPEATED = 20
"""The most failures that are listed again at the end."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright batch SHEET -o FOLDER [options]"
    parser.add_argument(
        "sheet", metavar="SHEET", type=Path, help="CSV, XLSX or ODS; paths in it start from its own folder"
    )
    add_output(parser, "FOLDER", "where the exports go, as FBX unless a name or an option says otherwise")
    add_groups(parser, *GROUPS)
    add_batch_options(parser, "batch")


def add_batch_options(parser: ArgumentParser, title: str) -> None:
    group = parser.add_argument_group(title)
    group.add_argument("--shard", metavar="I/N", help="do only part I of N of the list, counting from 1")
    add_force(parser, "; in a batch, also do finished lines again")


def run(arguments: Namespace) -> int:
    return run_lines(batch_lines(arguments.sheet, arguments.output, chosen_options(arguments)), arguments)


def run_lines(lines: list[BatchEntry], arguments: Namespace) -> int:
    shard = None if arguments.shard is None else Shard.parse(arguments.shard)
    with Console() as console:
        runner = JobRunner(announce=console.say)
        runner.check_options(chosen_options(arguments))
        batch = Batch(lines, arguments.output, runner, shard, arguments.force)
        try:
            with closing(batch.run(console)) as outcomes:
                for outcome in outcomes:
                    if outcome.status == "failed":
                        console.say(_failure(outcome))
                    elif outcome.status == "done" and not console.has_bar:
                        console.wrote(outcome.files)
                    if outcome.warning:
                        console.say(f"Check {outcome.label}: {outcome.warning}")
        finally:
            _sum_up(batch.report, console)
    return 1 if batch.report.counts()["failed"] else 0


def _failure(outcome: Outcome) -> str:
    return f"Failed, {outcome.label}: {outcome.error}"


def _sum_up(report: Report, console: Console) -> None:
    counts = report.counts()
    if counts["done"] > MOST_REPEATED and not console.has_bar:  # In a log, the failures are lost among the rest.
        for outcome in [outcome for outcome in report.outcomes if outcome.error][:MOST_REPEATED]:
            console.say(_failure(outcome))
    console.say(", ".join(f"{n:,} {status}" for status, n in counts.items() if n or status != "unfinished") + ".")
    if sys.stdout.isatty():  # Thousands of lines of JSON would push all that off the screen.
        console.say(f"The report is in {report.path}.")
    else:
        print(report.text(), end="")
