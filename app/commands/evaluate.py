"""Measure a model on speech and faces that it was not trained on. Needs the train extra."""

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.options import Options
from ...engine.jobs.runner import JobRunner
from ...engine.models.description import model_file
from ...engine.training.user_data.recipe import character_file
from .common.arguments import add_groups, chosen_options
from .common.console import Console
from .common.modes import Mode, check_options, describe_modes
from .common.training import VIDEO_SYSTEMS, WORK, add_data, check_data, is_shipped_data

Figures = dict[str, float]


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright evaluate DATA [options]"
    describe_modes(parser, "What it can measure", MODES)
    add_data(parser)
    parser.add_argument("--split", choices=("test", "validation"), help="(default: test)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    add = parser.add_argument_group("the shipped models' data").add_argument
    add("--baselines", action="store_true", help="also measure a ridge regression and the tracked faces")
    add("--live", metavar="SECONDS", type=int, help="measure the live face, on this much of each kind of speech")
    add("--fitted", action="store_true", help="measure styles that are fitted to speakers")
    add("--video", choices=VIDEO_SYSTEMS, help="measure that command on filmed faces")
    add("--judge", action="store_true", help="measure the classifier of --emotion auto")
    add("--weights", metavar="FILE", type=Path, help="from 'train --video' or '--judge' (default: the shipped ones)")
    add_groups(parser, "character", "model")


def run(arguments: Namespace) -> int:
    check_data(arguments.data)
    mode = _mode(arguments)
    check_options(arguments, mode, MODES)
    arguments.work, arguments.split = arguments.work or WORK, arguments.split or "test"
    options = chosen_options(arguments)
    with Console() as console:
        runner = JobRunner(announce=console.say)
        runner.check_options(options)
        figures = mode.run(arguments, options, runner, console)
    bases = {}
    if mode is LIPS:
        from ...engine.training.evaluation.evaluate import basis

        bases = {name: basis(name) for name in figures}
    print(_as_json(figures, bases) if arguments.json else _as_table(figures, bases))
    return 0


def _mode(arguments: Namespace) -> Mode:
    from ...engine.training.user_data.vertices import is_vertex_set

    asked = {
        EMOTION: arguments.judge,
        VIDEO: arguments.video,
        FITTED: arguments.fitted,
        LIVE: arguments.live is not None,
    }
    asked |= {LIPS: is_shipped_data(arguments.data), VERTICES: is_vertex_set(arguments.data)}
    return next(filter(asked.get, asked), FOOTAGE)


def _footage(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    from ...engine.training.user_data.evaluate import evaluate_footage
    from ...engine.training.user_data.labels import Selection

    selection, performer = Selection(arguments.clips, arguments.unseen or ()), runner.performer(options, console)
    return evaluate_footage(arguments.data, performer, arguments.work, selection, arguments.split, console, console.say)


def _vertices(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    character = options.character or character_file(model_file(options.model))
    if not character.exists():
        raise LipwrightError(f"Give --character the .glb file that training on {arguments.data} wrote.")
    puppet = runner.puppet(replace(options, character=character))

    from ...engine.training.user_data.evaluate import evaluate_vertices
    from ...engine.training.user_data.labels import Selection

    selection, performer = Selection(arguments.clips, arguments.unseen or ()), runner.performer(options, console)
    return evaluate_vertices(arguments.data, performer, puppet, selection, arguments.split, console)


def _lips(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    from ...engine.training.evaluation.evaluate import evaluate

    puppet = runner.puppet(options) if options.character or options.mapping else None
    performer = runner.performer(options, console)
    return evaluate(arguments.data, performer, arguments.work, arguments.split, console, puppet, arguments.baselines)


def _live(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    if arguments.live < 1:
        raise LipwrightError(f"--live takes 1 second or more, not {arguments.live}.")

    from ...engine.training.evaluation.live import evaluate_live

    performer = runner.performer(options, console)
    return evaluate_live(arguments.data, performer, arguments.work, arguments.split, arguments.live, console)


def _fitted(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    from ...engine.training.evaluation.fitted import evaluate_fitted

    return evaluate_fitted(arguments.data, runner.performer(options, console), arguments.work, arguments.split, console)


def _video(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    if arguments.video == "dub":
        from ...engine.training.video.dub.evaluate import evaluate
    else:
        from ...engine.training.video.portrait.evaluate import evaluate

    performer = runner.performer(options, console)
    return evaluate(arguments.data, performer, arguments.work, arguments.split, arguments.weights, console)


def _classifier(arguments: Namespace, options: Options, runner: JobRunner, console: Console) -> Figures:
    from ...engine.emotion.classifier import SHIPPED, EmotionClassifier
    from ...engine.training.emotion.evaluate import evaluate_classifier

    return evaluate_classifier(arguments.data, EmotionClassifier.load(arguments.weights or SHIPPED), console)


def _as_json(figures: Figures, bases: dict[str, str]) -> str:
    finite = {name: float(value) if math.isfinite(value) else None for name, value in figures.items()}
    return json.dumps(finite | ({"basis": bases} if bases else {}), indent=2)


def _as_table(figures: Figures, bases: dict[str, str]) -> str:
    """Format the figures. Very small ones, as a vertex set's own units can give, use scientific notation."""
    width = max(map(len, figures))
    return "\n".join(
        f"{name:<{width}}  {value:9.3{'e' if 0 < abs(value) < 0.01 else 'f'}}  {bases.get(name, '')}".rstrip()
        for name, value in figures.items()
    )


_MODEL, _OWN, _RIG = "--model --encoder --device --split --work", "--clips --unseen", "--character --mapping"
MODES = (
    FOOTAGE := Mode("your own videos or takes", "DATA has them", f"{_OWN} {_MODEL}", _footage),
    VERTICES := Mode("your own vertex sequences", "DATA has them", f"{_OWN} {_RIG} {_MODEL}", _vertices),
    LIPS := Mode("the lip measures", "DATA is the shipped models'", f"--baselines {_RIG} {_MODEL}", _lips),
    LIVE := Mode("the live face", "with --live", f"--live {_MODEL}", _live),
    FITTED := Mode("fitted styles", "with --fitted", f"--fitted {_MODEL}", _fitted),
    VIDEO := Mode("dubbing or portraits", "with --video", f"--video --weights {_MODEL}", _video),
    EMOTION := Mode("the emotion classifier", "with --judge", "--judge --weights", _classifier),
)
