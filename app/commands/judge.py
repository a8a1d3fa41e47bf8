"""The part of `train` and `evaluate` that is about hearing emotion in a voice."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .console import Console


def add_training(parser: ArgumentParser) -> None:
    parser.add_argument("--judge", action="store_true", help="train the judge of emotion that --emotion auto uses")


def add_evaluation(parser: ArgumentParser) -> None:
    help = "measure the judge of emotion instead, on the test split: the shipped one, or one from 'train --judge'"
    parser.add_argument("--judge", metavar="FILE", nargs="?", type=Path, const=True, help=help)


def train(arguments: Namespace) -> int:
    from ...engine.training.feeling.train import train_judge

    with Console() as console:
        for name, figure in train_judge(arguments.data, arguments.output, console).items():
            console.say(f"{name}: {figure:.3f}")
        console.wrote([arguments.output])
    return 0


def evaluate(arguments: Namespace) -> dict[str, float]:
    from ...engine.feeling.judge import Judge
    from ...engine.training.feeling.evaluate import evaluate_judge

    judge = Judge.load() if arguments.judge is True else Judge.load(arguments.judge)
    with Console() as console:
        return evaluate_judge(arguments.data, judge, console)
