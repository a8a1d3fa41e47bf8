"""What the dialogs that write files share: a worker, and the question before replacing."""

from itertools import filterfalse
from pathlib import Path

from ....engine.formats.common.signature import is_replaceable
from ....engine.formats.table import SIGNED_EXTENSIONS
from ....widgets.dialogs.job import JobDialog
from ..shell import Shell
from ..worker import Worker


def writer_for(dialog: JobDialog, shell: Shell) -> Worker:
    """Create a worker that reports progress and failures in the dialog, and in the window in case that is closed."""

    def fail(sentence: str) -> None:
        dialog.complain(sentence)
        if not dialog.isVisible():
            shell.notice.warn(sentence)

    writer = shell.watch(Worker(shell), warn=False)
    writer.report_to(dialog.activity)
    writer.progressed.connect(lambda: dialog.set_running(True))
    writer.idle.connect(lambda: dialog.set_running(False))
    writer.cancelled.connect(lambda: dialog.say("Cancelled."))
    writer.failed.connect(fail)
    shell.writers.append(writer)
    shell.closing.connect(dialog.close)
    return writer


def replacing_question(files: list[Path]) -> str | None:
    """Return the question to ask before replacing files, if any. It reads them, so call it on a worker."""
    if not files:
        return None
    others = f" and {len(files) - 1:,} more" if files[1:] else ""
    question = f"Replace {files[0].name}{others} in {files[0].parent}?"
    signed = (file for file in files if file.is_file() and file.suffix.lower() in SIGNED_EXTENSIONS)
    if theirs := next(filterfalse(is_replaceable, signed), None):
        return f"{question} {theirs.name} is not a file that Lipwright wrote, or has been changed since."
    return question
