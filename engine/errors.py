"""Errors that the user can correct, as opposed to bugs."""

import importlib
import re
import sys
from types import ModuleType

DEBIAN_EXCEPTIONS = {
    "libGLESv2.so.2": "libgles2",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
}
"""The libraries whose packages are not named after them by Debian's rule."""


class LipwrightError(Exception):
    """The error for input that cannot be used. Its message is one sentence, to show without a traceback."""


class NoRigError(LipwrightError):
    """The error for a character that is only a mesh."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that belongs to one of the package's optional extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if _missing_library(error):
            raise LipwrightError(explain(error)) from error
        if getattr(sys, "frozen", False):
            problem = (
                f"The standalone app does not include {module}: install Lipwright with pip, and its {extra} extra."
            )
        else:
            python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
            command = f'{python} -m pip install "lipwright[{extra}]"'
            problem = f"This needs {module}, which did not load ({error}): run {command}."
        raise LipwrightError(problem) from error


def explain(error: Exception) -> str:
    """Describe an error in one sentence for the user."""
    if isinstance(error, LipwrightError):
        return str(error)
    if library := _missing_library(error):
        return f"The system library {library} is missing: {install_advice(_debian_package(library))}."
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"{error.filename} does not exist."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        return f"{error.object[:200]!r} has bytes that are not UTF-8: give it another name."
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:200]!r} cannot be spelt in {error.encoding}: use a UTF-8 locale, or set PYTHONUTF8=1."
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, ImportError):
        cause = str(error).strip().rpartition("\n")[2]  # NumPy puts a page of advice before it.
        return f"A package that Lipwright needs did not load ({cause}): install Lipwright again."
    return f"Lipwright had an internal error ({type(error).__name__}: {error})."


def install_advice(*packages: str) -> str:
    """Say how to install Debian packages on Linux."""
    return f"run 'sudo apt install {' '.join(packages)}', or the equivalent on your distribution"


def _missing_library(error: BaseException) -> str | None:
    """Return the library that Linux's loader could not find. PyInstaller wraps the loader's error in its own."""
    found = re.search(r"\b(lib[\w.+-]+\.so\.\d+): cannot open shared object file", f"{error} {error.__cause__}")
    return found[1] if found else None


def _debian_package(library: str) -> str:
    name, version = library.lower().split(".so.")
    return DEBIAN_EXCEPTIONS.get(library) or f"{name}{'-' * name[-1].isdigit()}{version}"
