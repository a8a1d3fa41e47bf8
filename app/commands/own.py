"""What `train` and `evaluate` do with a folder of the user's own."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ...engine.errors import LipwrightError
from ...engine.jobs.options import Options
from ...engine.jobs.studio import Studio
from ...engine.models.diffusion.design import Decoder
from ...engine.models.styles import DEFAULT_MODEL, model_file
from ...engine.training.own.labels import Selection
from ...engine.training.own.recipe import LOSSES, Recipe, character_file
from .console import Console


def add_selection(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("your own data (give train and evaluate the same)")
    group.add_argument("--clips", metavar="N", type=int, help="use only the first N files of each subject")
    group.add_argument("--unseen", metavar="A,B", type=_names, default=(), help="subjects to keep for testing alone")


def add_recipe(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("how to train on your own data").add_argument
    add("--from", dest="tutor", metavar="MODEL", default=DEFAULT_MODEL, help="the shipped model to start from")
    add("--seed", dest="training_seed", metavar="N", type=int, default=0, help="(default: %(default)s)")
    add("--losses", metavar="A,B", type=_names, default=LOSSES, help=f"simple and more (default: {','.join(LOSSES)})")
    add("--fresh", action="store_true", help="start from random weights, as the paper does; the next four imply it")
    add("--no-diffusion", dest="diffusion", action="store_false", help="predict the face directly")
    add("--decoder", choices=get_args(Decoder), default="transformer", help="(default: %(default)s)")
    add("--encoder", dest="checkpoint", metavar="NAME", help="a wav2vec 2.0 or HuBERT checkpoint, or its folder")
    add("--tune-encoder", action="store_true", help="train the encoder's Transformer layers too")


def is_own(arguments: Namespace) -> bool:
    """Anything but the data of the shipped weights, or a training set that was prepared from it."""
    shipped = all((arguments.data / corpus).is_dir() for corpus in ("grid", "librispeech"))
    return not shipped and not (arguments.data / "corpus" / "clips.json").exists()


def refuse_settings(arguments: Namespace) -> None:
    """Where they would have no effect."""
    if _selection(arguments) != Selection() or ("tutor" in arguments and _recipe(arguments, None) != Recipe()):
        raise LipwrightError("The settings for your own data go with a folder of videos, takes or vertex sequences.")


def train(arguments: Namespace, steps: int | None, device: str) -> int:
    recipe, selection, output = _recipe(arguments, steps), _selection(arguments), arguments.output
    if not arguments.data.is_dir():
        raise LipwrightError(f"{arguments.data} is not a folder.")
    checkpoint = Path(recipe.encoder or "", "model.safetensors")
    if output.resolve() in (model_file(recipe.tutor).resolve(), recipe.encoder and checkpoint.resolve()):
        raise LipwrightError(f"Training starts from {output}: give the new weights another name.")

    from ...engine.training.own.train import train

    with Console() as console:
        for path in train(arguments.data, output, arguments.work, recipe, selection, device, console, console.say):
            console.wrote([path])
    return 0


def evaluate(arguments: Namespace, options: Options, studio: Studio) -> dict[str, float]:
    selection, beside = _selection(arguments), character_file(model_file(options.model))

    from ...engine.training.own.evaluate import evaluate
    from ...engine.training.own.vertices import is_vertex_set

    if not options.character and beside.is_file():
        options = replace(options, character=beside)
    puppet = studio.puppet(options) if options.character and is_vertex_set(arguments.data) else None
    with Console() as console:
        performer = studio.performer(options, console)
        return evaluate(
            arguments.data, performer, arguments.work, selection, arguments.split, puppet, console, console.say
        )


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.lower().split(","))))


def _selection(arguments: Namespace) -> Selection:
    return Selection(arguments.clips, arguments.unseen)


def _recipe(arguments: Namespace, steps: int | None) -> Recipe:
    return Recipe(
        tutor=arguments.tutor,
        fresh=arguments.fresh,
        diffusion=arguments.diffusion,
        decoder=arguments.decoder,
        losses=arguments.losses,
        encoder=arguments.checkpoint,
        tune_encoder=arguments.tune_encoder,
        steps=steps,
        seed=arguments.training_seed,
    )
