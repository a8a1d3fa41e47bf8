"""The thread behind a dialog that writes the user's files."""

from ....widgets.dialogs.job import JobDialog
from ..shell import Shell
from ..worker import Worker


def writer_for(dialog: JobDialog, shell: Shell) -> Worker:
    """Its progress and its failures show in the dialog, and in the window too, since the dialog may be closed."""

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
