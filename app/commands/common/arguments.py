"""Arguments that several commands share."""

import os
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ....engine.errors import LipwrightError
from ....engine.jobs.options import CHARACTER, EXPORT, MODEL, PERFORMANCE, SETTINGS, Options, Setting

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
    parser.add_argument("-o", "--output", metavar=placeholder, action=_Output, required=True, help=help)


def add_force(parser: ArgumentParser, also: str = "") -> None:
    help = f"replace a file that Lipwright did not write, or that has been changed since{also}"
    parser.add_argument("--force", action="store_true", help=help)


class _Output(Action):
    """An action that also keeps the typed text, since a `Path` drops the slash after a folder's name."""

    def __call__(self, parser: ArgumentParser, arguments: Namespace, text: Any, option: str | None = None) -> None:
        arguments.output, arguments.typed_output = Path(text), text


def check_output_is_file(arguments: Namespace) -> None:
    """Refuse a folder's name, or a script's loop would write every line to one file with that name."""
    if (text := arguments.typed_output) == "-" or text.endswith(("/", os.sep)):
        raise LipwrightError(f"The output of one line is a file, such as anim/line.fbx, not '{text}'.")


def chosen_options(arguments: Namespace) -> Options:
    given = {name: text for name, text in vars(arguments).items() if name in SETTINGS and text is not None}
    return Options().updated({name: "+".join(text) if isinstance(text, list) else text for name, text in given.items()})
