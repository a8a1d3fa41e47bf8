"""Train a model on your own data, or repeat the training of a shipped model. Needs the train extra."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from ...engine.errors import LipwrightError
from ...engine.jobs.options import Options
from ...engine.models.description import DEFAULT_MODEL, describe, model_file, styles
from ...engine.models.diffusion.design import Decoder
from ...engine.training.config import CONFIGS
from ...engine.training.user_data.recipe import LOSSES, Recipe
from .common.arguments import add_output, add_setting
from .common.console import Console
from .common.modes import Mode, check_options, describe_modes
from .common.training import (
    VIDEO_SYSTEMS,
    WORK,
    add_data,
    check_data,
    check_weights_output,
    is_shipped_data,
    names,
)

SOUNDFONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
"""Where Debian's fluid-soundfont-gm puts it."""
WIDTHS, NARROWEST, WIDEST = (64, 192), 8, 2048


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright train DATA -o WEIGHTS [options]"
    describe_modes(parser, "What it can train", MODES)
    add_output(parser, "WEIGHTS", "the .safetensors file to write")
    add_data(parser)
    add_setting(parser, "device")
    add = parser.add_argument
    add("--steps", metavar="N", type=int, help="training steps (default: the full schedule)")
    add("--from", dest="from", metavar="MODEL", help="the model to start from")

    add = parser.add_argument_group("your own data").add_argument
    add("--seed", metavar="N", type=int, help="(default: 0)")
    add("--losses", metavar="A,B", type=names, help=f"simple, and any of the others (default: {','.join(LOSSES)})")
    add("--fresh", action="store_true", help="start from random weights, as the paper does; the next four imply it")
    add("--no-diffusion", action="store_true", help="predict the face directly")
    add("--decoder", choices=get_args(Decoder), help=f"(default: {Recipe.decoder})")
    add("--encoder", metavar="NAME", help="a wav2vec 2.0 or HuBERT checkpoint, or its folder")
    add("--tune-encoder", action="store_true", help="train the encoder's Transformer layers too")

    add = parser.add_argument_group("the shipped models' data").add_argument
    add("--soundfont", metavar="FILE", type=Path, help="an SF2 file, to make music for training")
    add("--prepare-only", action="store_true", help="stop before the steps that a GPU speeds up")
    add("--model", choices=[*CONFIGS, "formant"], help=f"the model to train (default: {DEFAULT_MODEL})")
    add("--teacher", metavar="MODEL", help="the diffusion model that labels the speech")
    widths = "of its formant and articulation layers (default: {} {}; the paper's: 256 256)".format(*WIDTHS)
    add("--widths", metavar="N", nargs=2, type=int, help=widths)
    add("--video", choices=VIDEO_SYSTEMS, help="train the network for that command's --weights")
    add("--scale", choices=("small", "paper"), help="its size (default: small; the paper's needs a GPU)")
    add("--judge", action="store_true", help="train the classifier of --emotion auto")


def run(arguments: Namespace) -> int:
    check_data(arguments.data)
    mode = _mode(arguments)
    check_options(arguments, mode, MODES)
    if arguments.steps is not None and arguments.steps < 1:
        raise LipwrightError(f"Training takes 1 step or more, not {arguments.steps}.")
    arguments.work = arguments.work or WORK
    arguments.soundfont = arguments.soundfont or SOUNDFONT
    arguments.device = Options().updated({"device": arguments.device or "auto"}).device
    with Console() as console:
        for path in mode.run(arguments, console):
            console.wrote([path])
    return 0


def _mode(arguments: Namespace) -> Mode:
    asked = {EMOTION: arguments.judge, VIDEO: arguments.video, FORMANT: arguments.model == "formant"}
    return next(filter(asked.get, asked), DIFFUSION if arguments.model or is_shipped_data(arguments.data) else OWN)


def _own(arguments: Namespace, console: Console) -> list[Path]:
    settings: dict[str, Any] = vars(arguments) | {
        "tutor": vars(arguments)["from"],
        "diffusion": not arguments.no_diffusion,
    }
    recipe = Recipe(**{field.name: value for field in fields(Recipe) if (value := settings[field.name]) is not None})
    encoder = Path(recipe.encoder, "model.safetensors") if recipe.encoder else None
    check_weights_output(arguments.output, model_file(recipe.tutor), encoder)

    from ...engine.training.user_data.labels import Selection
    from ...engine.training.user_data.train import train

    selection = Selection(arguments.clips, arguments.unseen or ())
    return train(
        arguments.data, arguments.output, arguments.work, recipe, selection, arguments.device, console, console.say
    )


def _diffusion(arguments: Namespace, console: Console) -> list[Path]:
    given = vars(arguments)["from"]
    name = arguments.model or (given if given in CONFIGS else DEFAULT_MODEL)
    config, start = CONFIGS[name], model_file(given) if given else None
    teacher = model_file(arguments.teacher) if arguments.teacher else start
    for source in (start, teacher):
        check_weights_output(arguments.output, source)
    if arguments.teacher and teacher and not describe(teacher).design.explicit:
        raise LipwrightError(f"{arguments.teacher} does not find effort, so it cannot label the speech.")
    if start:
        if (describe(start).design, len(describe(start).styles)) != (config.design, len(styles(name))):
            raise LipwrightError(f"{given} does not have the design and the styles of the model {name}.")
        config = config.for_fine_tuning()
    if steps := arguments.steps:
        config = replace(config, encoder_steps=steps, denoiser_steps=min(steps, config.denoiser_steps))

    from ...engine.training.evaluation.validation import Validation
    from ...engine.training.history import logged
    from ...engine.training.train import prepare_store, train

    store, corpora = prepare_store(arguments.data, arguments.work, arguments.soundfont, console)
    if arguments.prepare_only:
        return []
    with logged(console.say):
        validation = Validation(arguments.data)
        train(store, corpora, validation, arguments.output, config, arguments.device, console, start, teacher)
    return [arguments.output]


def _formant(arguments: Namespace, console: Console) -> list[Path]:
    widths, teacher = _widths(*arguments.widths or WIDTHS), model_file(arguments.teacher or DEFAULT_MODEL)
    check_weights_output(arguments.output, teacher)
    if describe(teacher).kind == "formant":
        raise LipwrightError(f"{arguments.teacher} is a formant model: the teacher must be a diffusion model.")

    from ...engine.training.formant.train import train_formant
    from ...engine.training.train import prepare_store

    store, _ = prepare_store(arguments.data, arguments.work, arguments.soundfont, console)
    train_formant(store, teacher, arguments.output, widths, arguments.steps, arguments.device, console)
    return [arguments.output]


def _widths(formant: int, articulation: int) -> tuple[int, int]:
    if not all(NARROWEST <= width <= WIDEST for width in (formant, articulation)):
        raise LipwrightError(f"A width is from {NARROWEST} to {WIDEST} channels.")
    return formant, articulation


def _video(arguments: Namespace, console: Console) -> list[Path]:
    check_weights_output(output := arguments.output)
    if arguments.video == "dub":
        from ...engine.training.video.dub.train import train
    else:
        from ...engine.training.video.portrait.train import train

    train(
        arguments.data, output, arguments.work, arguments.scale or "small", arguments.steps, arguments.device, console
    )
    return [output]


def _classifier(arguments: Namespace, console: Console) -> list[Path]:
    check_weights_output(arguments.output)

    from ...engine.training.emotion.train import train_classifier

    for name, figure in train_classifier(arguments.data, arguments.output, console).items():
        console.say(f"{name}: {figure:.3f}")
    return [arguments.output]


_STEPS = "--steps --device --work"
_CORPUS = f"{_STEPS} --soundfont"
_RECIPE = "--from --seed --losses --fresh --no-diffusion --decoder --encoder --tune-encoder"
MODES = (
    OWN := Mode("your own data", "DATA has videos, takes or vertices", f"{_STEPS} --clips --unseen {_RECIPE}", _own),
    DIFFUSION := Mode(
        "a shipped diffusion model",
        "DATA is the shipped models'",
        f"--model --from --teacher --prepare-only {_CORPUS}",
        _diffusion,
    ),
    FORMANT := Mode("the formant model", "with --model formant", f"--model --widths --teacher {_CORPUS}", _formant),
    VIDEO := Mode("dubbing or portraits", "with --video", f"--video --scale {_STEPS}", _video),
    EMOTION := Mode("the emotion classifier", "with --judge", "--judge", _classifier),
)
