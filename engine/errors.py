"""Failures that are the user's to act on, as opposed to bugs."""

import importlib
from types import ModuleType


class LipwrightError(Exception):
    """Its message is one sentence, shown as it is and without a traceback."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that belongs to one of the package's optional extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise LipwrightError(
            f'This needs {module}, which did not load ({error}): run pip install ".[{extra}]" in Lipwright\'s folder.'
        ) from error


def explain(error: Exception) -> str:
    """A failure, in one sentence."""
    if isinstance(error, LipwrightError):
        return str(error)
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"{error.filename} does not exist."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:200]!r} cannot be spelt in {error.encoding}: use a UTF-8 locale, or set PYTHONUTF8=1."
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    return f"Lipwright met an error of its own ({type(error).__name__}: {error})."
