"""The `lipwright` command. A command's module is imported only when it runs, so that help is fast."""

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ..engine.errors import LipwrightError, explain
from . import signals

COMMANDS = {
    "animate": "animate a recording or a folder of them, or export a project or a take",
    "batch": "animate the lines of a sheet",
    "scene": "make a scene of several speakers from a sheet, recordings or an editor's cut",
    "check": "say how a character will be driven, and whether it can visibly speak",
    "rig": "give a head the 52 shapes, or those that it lacks",
    "addon": "write the Blender add-on",
    "styles": "list the speaking styles",
    "mine": "find the formant model's usable emotional states, and draw them",
    "name": "save states from 'mine' as named styles",
    "fit": "make a style from a filmed or captured performance",
    "track": "capture a performance from a video",
    "live": "stream a microphone's or a file's face as Live Link UDP",
    "dub": "make the face in a video speak a recording",
    "portrait": "make the face in a picture speak a recording",
    "train": "train the model",
    "evaluate": "measure the model on held-out speech",
}

FAILED, PIPE_CLOSED = 1, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command or open the window, and return the exit status. A bad command line exits with 2."""
    words = sys.argv[1:] if arguments is None else arguments
    try:
        try:
            with signals.handled_by(signals.exit_at_once):  # Until a command or the window takes them over.
                return _run_command(words[0], words[1:]) if words and words[0] in COMMANDS else _open_window(words)
        finally:
            _flush(sys.stdout)
    except BrokenPipeError:  # The reader, such as `head`, closed the pipe.
        with suppress(OSError):
            _flush(sys.stderr)
        return PIPE_CLOSED
    except (LipwrightError, OSError, ImportError, MemoryError, UnicodeEncodeError) as error:
        print(f"lipwright: {explain(error)}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return signals.report_stop()


def _flush(stream: TextIO) -> None:
    """Flush a stream. Drop what cannot be written, or Python would retry at exit and print a traceback."""
    try:
        print(end="", file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _run_command(name: str, arguments: Sequence[str]) -> int:
    # By default, the garbage collector scans all of torch's objects many times, and again at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    command = importlib.import_module(f".commands.{name}", __package__)
    # With no abbreviations, an option added later cannot break a script.
    parser = argparse.ArgumentParser(f"lipwright {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    with signals.handled_by(signals.interrupt):
        return command.run(parser.parse_args(arguments))


def _open_window(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "lipwright",
        usage="lipwright [AUDIO | PROJECT]\n       lipwright COMMAND ...",
        description="Animate a character's face from speech. With no command, opens the window.",
        epilog="commands:\n"
        + "".join(f"  {name:<10}  {summary}\n" for name, summary in COMMANDS.items())
        + "\n'lipwright COMMAND --help' lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a recording, a project or a character")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    chosen, extra = parser.parse_known_args(arguments)
    if chosen.file and not chosen.file.exists():
        parser.error(f"'{chosen.file}' is neither a file nor one of the commands {', '.join(COMMANDS)}.")
    if extra:
        parser.error(f"the window takes one file and no options: for '{extra[0]}', see 'lipwright animate --help'.")
    if chosen.version:
        from importlib.metadata import version

        print(f"lipwright {version('lipwright')}")
        return 0

    from .window import run

    return run(chosen.file)


if __name__ == "__main__":
    sys.exit(main())
