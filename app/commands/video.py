"""What `train --video` and `evaluate --video` do."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ...engine.jobs.options import Options
from ...engine.jobs.studio import Studio
from .console import Console

SYSTEMS = {
    "dub": ("dub.training.train", "dub.training.evaluation"),
    "portrait": ("portrait.training", "portrait.evaluation"),
}
"""The modules of engine/video that train each, and that measure it."""


def add_training(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("real faces")
    group.add_argument("--video", choices=SYSTEMS, help="train this system's network, for use with its --weights")
    group.add_argument("--scale", choices=("small", "paper"), default="small", help="the paper's needs a GPU")


def add_evaluation(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("real faces")
    group.add_argument("--video", choices=SYSTEMS, help="measure this system on filmed faces")
    group.add_argument("--weights", metavar="FILE", type=Path, help="its network (default: the shipped one)")


def train(arguments: Namespace, steps: int | None, device: str) -> int:
    module = _module(SYSTEMS[arguments.video][0])
    with Console() as console:
        module.train(arguments.data, arguments.output, arguments.work, arguments.scale, steps, device, console)
        console.wrote([arguments.output])
    return 0


def evaluate(arguments: Namespace, options: Options, studio: Studio) -> dict[str, float]:
    module = _module(SYSTEMS[arguments.video][1])
    with Console() as console:
        performer = studio.performer(options, console)
        return module.evaluate(arguments.data, performer, arguments.work, arguments.split, arguments.weights, console)


def _module(name: str) -> ModuleType:
    return import_module(f"...engine.video.{name}", __package__)
