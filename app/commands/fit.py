"""Make a style for --style from half a minute of one speaker: videos, or Live Link takes with their sound."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from ...engine.jobs.runner import JobRunner
from .common.arguments import add_groups, add_output, chosen_options
from .common.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright fit FILE... -o NAME.style [options]"
    parser.add_argument(
        "sources",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="a video, a take (.csv, .json, .take), or the sound of one",
    )
    add_output(parser, "NAME.style", "the file to write, which holds the performance's sound and motion")
    add_groups(parser, "model")


def run(arguments: Namespace) -> int:
    options, runner = chosen_options(arguments), JobRunner()
    runner.check_model(options)

    from ...engine.jobs.fit import fit_with

    with Console() as console:
        style = fit_with(partial(runner.performer, options), arguments.sources, arguments.output, console)
        console.say(f"{style.description}.")
        console.wrote([arguments.output])
    return 0
