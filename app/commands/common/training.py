"""Arguments and checks of the commands that train and evaluate models."""

from argparse import ArgumentParser
from pathlib import Path

from ....engine.errors import LipwrightError
from ....engine.system.files import CACHE, check_folder, is_one_of

WORK = CACHE / "training"
VIDEO_SYSTEMS = ("dub", "portrait")


def add_data(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="a folder of your own, or the one that the shipped models came from")
    add("--work", metavar="FOLDER", type=Path, help="keeps tracks and checkpoints between runs (default: your cache)")
    add("--clips", metavar="N", type=int, help="use the first N files of each subject, in train and evaluate alike")
    add("--unseen", metavar="A,B", type=names, help="keep these subjects for testing, in train and evaluate alike")


def names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.lower().split(","))))


def check_data(data: Path) -> None:
    if not data.is_dir():
        raise LipwrightError(f"{data} does not exist, or is not a folder.")


def is_shipped_data(data: Path) -> bool:
    """Tell whether a folder has the corpora that the shipped models were trained on."""
    return all((data / name).is_dir() for name in ("grid", "librispeech"))


def check_weights_output(output: Path, *inputs: Path | None) -> None:
    if output.suffix != ".safetensors" or output.is_dir():
        raise LipwrightError(f"The weights go to a file whose name ends in .safetensors, not to {output}.")
    if is_one_of(output, inputs):
        raise LipwrightError(f"{output} is one of the inputs: give the new weights another name.")
    check_folder(output.parent)


def add_formant_model(parser: ArgumentParser) -> None:
    help = "a formant model's name or weights file (default: %(default)s)"
    parser.add_argument("--model", dest="formant", metavar="NAME", default="formant", help=help)
