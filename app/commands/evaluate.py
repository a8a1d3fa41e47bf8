"""Measure the model's lips on speech and faces that it was not trained on. Needs the train extra."""

import json
import math
from argparse import ArgumentParser, Namespace

from ...engine.errors import LipwrightError
from ...engine.jobs.studio import Studio
from .arguments import add_data, add_groups, chosen_options
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="(default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument("--teacher", metavar="MODEL", help="also say how closely the lips follow this model's")
    add_groups(parser, "character", "model")


def run(arguments: Namespace) -> int:
    options, studio = chosen_options(arguments), Studio()
    if not arguments.data.is_dir():
        raise LipwrightError(f"{arguments.data} is not a folder.")
    studio.check_options(options)
    puppet = studio.puppet(options) if options.character or options.mapping else None

    from ...engine.training.evaluate import evaluate

    with Console() as console:
        performer = studio.performer(options, console)
        taught = arguments.teacher and options.updated({"model": arguments.teacher})
        teacher = studio.performer(taught, console) if taught else None
        figures = evaluate(
            arguments.data, performer, arguments.work, arguments.split, progress=console, puppet=puppet, teacher=teacher
        )
    print(as_json(figures) if arguments.json else as_table(figures))
    return 0


def as_json(figures: dict[str, float]) -> str:
    return json.dumps(
        {name: float(value) if math.isfinite(value) else None for name, value in figures.items()}, indent=2
    )


def as_table(figures: dict[str, float]) -> str:
    width = max(map(len, figures))
    return "\n".join(f"{name:<{width}}  {value:9.3f}" for name, value in figures.items())
