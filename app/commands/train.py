"""Train a model on your own videos, takes or vertex sequences, or as the shipped ones were. Needs the train extra."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.studio import check_folder
from ...engine.models.styles import BEST_MODEL, model_file
from . import judge, own, video
from .arguments import add_data, add_output, add_setting, check_weights_name, chosen_options
from .console import Console

WIDTHS = (64, 192)
NARROWEST, WIDEST = 8, 2048


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    add_output(parser, "WEIGHTS", "the .safetensors file to write, for use with --model")
    parser.add_argument(
        "--steps", dest="training_steps", metavar="N", type=int, help="training steps (default: the full schedule)"
    )
    parser.add_argument("--teacher", metavar="MODEL", help="distil a compact model from this wav2vec 2.0 one")
    parser.add_argument("--model", dest="kind", choices=["formant"], help="train the Audio2Face network")
    parser.add_argument(
        "--widths",
        metavar="N",
        nargs=2,
        type=int,
        help="of its formant and articulation layers (default: {} {}; the paper's: 256 256)".format(*WIDTHS),
    )
    parser.add_argument("--soundfont", metavar="FILE", type=Path, help="an SF2 file, to make music to train against")
    parser.add_argument("--prepare-only", action="store_true", help="stop after tracking and aligning")
    add_setting(parser, "device")
    own.add_selection(parser)
    own.add_recipe(parser)
    video.add_training(parser)
    judge.add_training(parser)


def run(arguments: Namespace) -> int:
    device, steps, output = chosen_options(arguments).device, arguments.training_steps, arguments.output
    if steps is not None and steps < 1:
        raise LipwrightError(f"Training takes 1 step or more, not {steps}.")
    check_weights_name(output)
    for path in filter(None, (arguments.data, arguments.soundfont)):
        if not path.exists():
            raise LipwrightError(f"{path} does not exist.")
    teacher = model_file(arguments.teacher or BEST_MODEL) if arguments.teacher or arguments.kind else None
    if teacher and output.exists() and output.samefile(teacher):
        raise LipwrightError(f"{output} is the teacher: give the new weights another name.")
    check_folder(output.parent)
    if arguments.judge:
        if teacher or steps or arguments.video:
            raise LipwrightError("--judge takes no steps, teacher or other network: it is solved in one go.")
        return judge.train(arguments)
    formant = _formant_widths(arguments)
    if own.is_own(arguments) and not (arguments.video or teacher or arguments.prepare_only or arguments.soundfont):
        return own.train(arguments, steps, device)
    own.refuse_settings(arguments)
    if arguments.video:
        return video.train(arguments, steps, device)

    from ...engine.training.train import train

    with Console() as console:
        train(
            arguments.data,
            output,
            arguments.work,
            steps=steps,
            device=device,
            soundfont=arguments.soundfont,
            prepare_only=arguments.prepare_only,
            progress=console,
            teacher=teacher,
            formant=formant,
        )
        if not arguments.prepare_only:
            console.wrote([output])
    return 0


def _formant_widths(arguments: Namespace) -> tuple[int, int] | None:
    if not arguments.kind:
        if arguments.widths:
            raise LipwrightError("--widths goes with --model formant.")
        return None
    if arguments.video:
        raise LipwrightError("Train one network at a time: give --model or --video.")
    formant, articulation = widths = arguments.widths or WIDTHS
    if not NARROWEST <= min(widths) <= max(widths) <= WIDEST:
        raise LipwrightError(f"A width is from {NARROWEST} to {WIDEST} channels.")
    return formant, articulation
