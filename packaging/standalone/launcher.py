"""The standalone app's entry point. It fixes what freezing breaks, and adds three options to `lipwright`."""

import ctypes.util
import os
import runpy
import sys
from pathlib import Path


def main(arguments: list[str]) -> int:
    if sys.stderr is None:
        log_to_a_file()
    if sys.platform == "linux":
        find_bundled_portaudio()
        hide_bundled_libraries_from_other_programs()
    match arguments:
        case ["-P", "-m", module, *rest]:  # As engine/system/child_process.py starts Python.
            sys.argv[1:] = rest
            runpy.run_module(module, run_name="__main__")
        case ["--register" | "--unregister" as option]:
            from standalone import desktop

            (desktop.register if option == "--register" else desktop.unregister)(Path(sys.executable))
        case ["--check"]:
            from standalone import check

            return check.main()
        case _:
            from lipwright.app import cli

            return cli.main(arguments)
    return 0


def log_to_a_file() -> None:
    """Send output to a log. On Windows a program with no console has no standard streams, so printing would fail."""
    from platformdirs import user_log_path

    log = user_log_path("lipwright", appauthor=False, ensure_exists=True) / "last-run.txt"
    sys.stdout = sys.stderr = log.open("w", buffering=1, encoding="utf-8")


def find_bundled_portaudio() -> None:
    """Point `sounddevice` at the bundled PortAudio, which the system's catalogue of libraries does not list."""
    find_library = ctypes.util.find_library
    ctypes.util.find_library = lambda name: "libportaudio.so.2" if name == "portaudio" else find_library(name)


def hide_bundled_libraries_from_other_programs() -> None:
    """Restore the library path, so that programs that the app opens load the system's.

    This process has already read it.
    """
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # So that the app's own children set theirs again.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
