"""Runs the batch dialog, with the window's character, mapping, style and model."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from ....engine.errors import LipwrightError
from ....engine.formats import would_replace
from ....engine.jobs.job import BatchEntry, Job, Outcome
from ....engine.jobs.options import Options
from ....engine.models.styling.choice import title
from ....engine.progress import Progress
from ....widgets.dialogs.batch import BatchDialog
from ....widgets.parts import ask, counted
from ..performance.model_cache import ModelCache
from ..performance.take_generator import TakeGenerator
from ..shell import Shell
from .writing import writer_for

if TYPE_CHECKING:
    from ....engine.models.performer import Performer

RESULTS = {"done": "done", "skipped": "up to date", "failed": "failed"}


class BatchPlan(NamedTuple):
    lines: list[BatchEntry]
    output: Path
    options: Options
    existing: int
    """How many of the lines have files where theirs would go."""


def _plan(source: Path, output: Path, options: Options, progress: Progress) -> BatchPlan:
    from ....engine.jobs.sources import batch_lines

    lines = batch_lines(source, output, options)
    existing = sum(bool(would_replace(line.output, line.options.export)) for line in lines if isinstance(line, Job))
    return BatchPlan(lines, output, options, existing)


class BatchExport(QObject):
    _line_finished = Signal(object, object)

    def __init__(self, shell: Shell, model: ModelCache, generator: TakeGenerator) -> None:
        super().__init__(shell)
        self.dialog = BatchDialog(shell)
        self.writing = writer_for(self.dialog, shell)
        self.action = shell.action(
            "File", "&Batch…", self.show, "Ctrl+B", "batch", "Animate a folder of recordings or a sheet", "Batch"
        )
        self._document, self._notice, self._model, self._generator = (shell.document, shell.notice, model, generator)
        self._tally: Counter[str] = Counter()

        self.dialog.start.clicked.connect(self._start)
        self.writing.cancelled.connect(lambda: self._report("Cancelled (run it again to continue)"))
        self._line_finished.connect(self._add)
        events = self._document.events
        shell.follow(self._follow_document, self._document.stepped, events.line_id, events.speaker)

    def show(self, source: Path | None = None) -> None:
        if source and not self.writing.busy:
            self.dialog.source.set_path(source)
        self._follow_document()
        self.dialog.bring_up()

    def _follow_document(self) -> None:
        draw, (character, _) = self._generator.draw, self._document.project.character_of(self._document.speaker_id)
        if not self.writing.busy:
            who = character.name if character else "The default head"
            self.dialog.cast.setText(
                f"{who}, style {title(draw.style)}, seed {draw.seed}, variation {draw.variation:g}"
            )
            self.dialog.form.set_window_rate(self._document.rate)

    def _options(self) -> Options:
        draw = self._generator.draw
        character, mapping = self._document.project.character_of(self._document.speaker_id)
        return Options(
            style=draw.style,
            seed=draw.seed,
            variation=draw.variation,
            character=character,
            mapping=mapping,
            model=self._document.model,
            device=self._document.device,
            export=self.dialog.form.options(),
        )

    def _start(self) -> None:
        source, output = self.dialog.source.path(), self.dialog.output.path()
        try:
            if not (source and output):
                raise LipwrightError("Choose the lines, and a folder to export them to.")
            options = self._options()
        except LipwrightError as error:
            self.dialog.complain(str(error))
            return
        self._follow_document()
        self._tally = Counter()
        self.dialog.clear_results()
        self.dialog.say("")
        self.writing.start("Listing the lines", partial(_plan, source, output, options), self._confirm)

    def _confirm(self, plan: BatchPlan) -> None:
        force = self.dialog.force.isChecked()
        which = "all of them, even edited ones" if force else "the out-of-date files that a batch wrote"
        question = f"{plan.output} already has files for {counted(plan.existing, 'line')}. Replace {which}?"
        if not plan.existing or ask(self.dialog, question, "Replace"):
            work = partial(self._run, plan, force, self._tally)
            self.writing.start("Starting the batch", work, lambda _: self._report("Finished"))

    def _run(self, plan: BatchPlan, force: bool, tally: Counter[str], progress: Progress) -> None:
        from ....engine.jobs.batch import Batch
        from ....engine.jobs.runner import JobRunner, load_performer

        def get_performer(wanted: Options, progress: Progress) -> Performer:
            """Return the window's model if it is the one wanted, or else load that one."""
            if (wanted.model, wanted.encoder, wanted.device) == (self._model.name, None, plan.options.device):
                return self._model.performer(wanted.device, progress)
            return load_performer(wanted, progress)

        for outcome in Batch(plan.lines, plan.output, JobRunner(get_performer), force=force).run(progress):
            self._line_finished.emit(tally, outcome)

    def _add(self, tally: Counter[str], outcome: Outcome) -> None:
        if tally is self._tally:
            tally[outcome.status] += 1
            result = outcome.error or RESULTS[outcome.status].capitalize()
            result += f". {outcome.warning}" if outcome.warning else ""
            self.dialog.add_result(outcome.label, result, bool(outcome.error or outcome.warning))

    def _report(self, ending: str) -> None:
        counts = ", ".join(f"{count:,} {word}" for status, word in RESULTS.items() if (count := self._tally[status]))
        sentence = f"{ending}: {counts or 'no line done'}."
        self.dialog.say(sentence, problem=bool(self._tally["failed"]))
        if not self.dialog.isVisible():
            self._notice.tell(f"Batch: {sentence}", "Show the lines", self.show, topic="batch")
