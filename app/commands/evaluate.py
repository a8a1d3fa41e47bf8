"""Measure the model's lips on speech and faces that it was not trained on. Needs the train extra."""

import json
import math
from argparse import ArgumentParser, Namespace

from ...engine.errors import LipwrightError
from ...engine.jobs.options import Options
from ...engine.jobs.studio import Studio
from . import judge, own, video
from .arguments import add_data, add_groups, chosen_options
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="(default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument("--teacher", metavar="MODEL", help="also say how closely the lips follow this model's")
    parser.add_argument(
        "--live", metavar="SECONDS", type=int, help="measure the live face instead, on this much of each kind of speech"
    )
    parser.add_argument("--fitted", action="store_true", help="measure styles that are fitted to speakers instead")
    add_groups(parser, "character", "model")
    own.add_selection(parser)
    video.add_evaluation(parser)
    judge.add_evaluation(parser)


def run(arguments: Namespace) -> int:
    options, studio = chosen_options(arguments), Studio()
    if not arguments.data.is_dir():
        raise LipwrightError(f"{arguments.data} is not a folder.")
    studio.check_options(options)
    if arguments.judge:
        figures = judge.evaluate(arguments)
    elif own.is_own(arguments) and not (arguments.fitted or arguments.video or arguments.teacher or arguments.live):
        figures = own.evaluate(arguments, options, studio)
    else:
        own.refuse_settings(arguments)
        figures = (video.evaluate if arguments.video else _measured)(arguments, options, studio)
    print(as_json(figures) if arguments.json else as_table(figures))
    return 0


def _measured(arguments: Namespace, options: Options, studio: Studio) -> dict[str, float]:
    puppet = studio.puppet(options) if options.character or options.mapping else None

    from ...engine.live.evaluation import evaluate_live
    from ...engine.training.evaluation.evaluate import evaluate
    from ...engine.training.evaluation.fitted import evaluate_fitted

    with Console() as console:
        subject = arguments.data, studio.performer(options, console), arguments.work, arguments.split
        taught = arguments.teacher and options.updated({"model": arguments.teacher})
        teacher = studio.performer(taught, console) if taught else None
        if arguments.fitted:
            return evaluate_fitted(*subject, console)
        if arguments.live:
            return evaluate_live(*subject, max(arguments.live, 1), console)
        return evaluate(*subject, progress=console, puppet=puppet, teacher=teacher)


def as_json(figures: dict[str, float]) -> str:
    return json.dumps(
        {name: float(value) if math.isfinite(value) else None for name, value in figures.items()}, indent=2
    )


def as_table(figures: dict[str, float]) -> str:
    width = max(map(len, figures))
    return "\n".join(f"{name:<{width}}  {_legible(value)}" for name, value in figures.items())


def _legible(value: float) -> str:
    """A vertex set's own units can make its figures very small."""
    return f"{value:9.3e}" if 0 < abs(value) < 0.01 else f"{value:9.3f}"
