"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ...engine.files import CACHE
from ...engine.jobs.options import CHARACTER, EXPORT, MODEL, PERFORMANCE, SETTINGS, Options, Setting

GROUPS = {"performance": PERFORMANCE, "character": CHARACTER, "export": EXPORT, "model": MODEL}


def add_groups(parser: ArgumentParser, *titles: str) -> None:
    for title in titles:
        group = parser.add_argument_group(title)
        for name, setting in GROUPS[title].items():
            group.add_argument(f"--{name}", **_described(name, setting))


def add_setting(parser: ArgumentParser, name: str) -> None:
    parser.add_argument(f"--{name}", **_described(name, SETTINGS[name]))


def _described(name: str, setting: Setting) -> dict[str, Any]:
    form = {"metavar": setting.placeholder} if setting.placeholder else {"action": "store_const", "const": "yes"}
    if setting.repeatable:
        form["action"] = "append"
    return {"dest": name, "help": setting.help, **form}


def add_output(parser: ArgumentParser, placeholder: str, help: str) -> None:
    parser.add_argument("-o", "--output", metavar=placeholder, type=Path, required=True, help=help)


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="the folder of data sets that docs/training.md lays out"
    )
    parser.add_argument(
        "--work",
        metavar="FOLDER",
        type=Path,
        default=CACHE / "training",
        help="where tracks and alignments are kept between runs (default: %(default)s)",
    )


def chosen_options(arguments: Namespace) -> Options:
    given = {name: text for name, text in vars(arguments).items() if name in SETTINGS and text is not None}
    return Options().updated({name: " ".join(text) if isinstance(text, list) else text for name, text in given.items()})
