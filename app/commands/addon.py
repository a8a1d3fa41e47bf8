"""Write the Blender add-on. In Blender, install it with Edit > Preferences > Add-ons > Install from Disk."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import msgspec

from ...engine.errors import LipwrightError, explain
from ...engine.system.files import has_content
from ...engine.system.log import LOG, STDERR, CallbackHandler
from ..blender import FILE_NAME, PROTOCOL, write_addon


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", choices=("blender", "serve"), help="blender writes the add-on, which itself runs serve")
    parser.add_argument("-o", "--output", metavar="ZIP", type=Path, default=Path(), help=f"(default: {FILE_NAME})")


def run(arguments: Namespace) -> int:
    if arguments.what == "serve":
        _serve()
        return 0
    path = arguments.output / FILE_NAME if arguments.output.is_dir() else arguments.output
    if path.suffix.lower() != ".zip":
        raise LipwrightError(f"Blender installs a zip file: give {path} the extension .zip.")
    if has_content(path) and not _is_addon(path):
        raise LipwrightError(f"{path} already exists, and is not Lipwright's add-on: choose another name.")
    write_addon(path)
    print(path)
    return 0


def _is_addon(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return "lipwright.json" in archive.namelist()


def _serve() -> None:
    """Answer each line of JSON on standard input, until it is closed. Models and characters stay loaded."""
    from ...engine.jobs.blender import Request, answer
    from ...engine.jobs.runner import JobRunner

    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(STDERR, 1)  # What a library prints must not look like a reply.

    def send(**message: object) -> None:
        replies.write(msgspec.json.encode(message) + b"\n")
        replies.flush()

    LOG.addHandler(CallbackHandler(lambda sentence: send(warning=sentence)))
    runner = JobRunner()
    for text in sys.stdin.buffer:
        try:
            message = msgspec.json.decode(text, type=dict)
            if message.get("protocol") != PROTOCOL:
                raise LipwrightError("This add-on is for another version of Lipwright: write and install it again.")
            request = msgspec.convert(message, Request, str_keys=True)
            send(result=answer(request, runner, lambda task, done: send(task=task, done=float(done))))
        except Exception as error:
            send(error=explain(error))
            runner = JobRunner()  # A runner remembers its errors, which the user may now correct.
