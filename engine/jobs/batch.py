"""Running a list of lines, so that a failed line does not stop the rest."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from ..errors import explain
from ..progress import CancelledError, Progress, silently
from ..system.files import check_folder
from ..system.log import captured_warnings
from .job import BatchEntry, Job, Outcome
from .receipts import Receipts
from .report import Report
from .runner import JobRunner
from .shard import Shard

AT_ONCE = 3
"""The number of short lines that run at once, so that the cores have work while one waits for the disk."""


class Batch:
    """A list of lines to run. `force` repeats finished lines and replaces any file. `shard` selects a part."""

    def __init__(
        self,
        lines: Sequence[BatchEntry],
        output: Path,
        runner: JobRunner,
        shard: Shard | None = None,
        force: bool = False,
    ) -> None:
        check_folder(output)
        self._lines, self._runner, self._force = shard.of(lines) if shard else lines, runner, force
        self._receipts = Receipts(output)
        self.report = Report(output, len(self._lines), shard)

    def run(self, progress: Progress = silently) -> Generator[Outcome, None, None]:
        """Yield each line's outcome, in order. However the run ends, the report is saved."""
        outcomes, total, stopped = self.report.outcomes, len(self._lines), Event()
        running = deque[tuple[Job, Future[Outcome]]]()

        def show(task: str, done: float) -> None:
            progress(f"Line {len(outcomes) + 1} of {total}: {task}", len(outcomes) / total)

        def unless_stopped(task: str, done: float) -> None:
            if stopped.is_set():
                raise CancelledError

        self.report.save()  # If this run is killed, an earlier run's report must not remain.
        threads = ThreadPoolExecutor(AT_ONCE, "batch")
        try:
            for index, line in enumerate(self._lines):
                show(line.label, 0)
                for coming in self._lines[index + len(running) : index + 2 * AT_ONCE]:
                    if not isinstance(coming, Job) or not self._may_join(coming, [job for job, _ in running]):
                        break
                    running.append((coming, threads.submit(self._attempt, coming, unless_stopped)))
                if running:
                    wait([running[0][1]])
                    outcomes.append(running.popleft()[1].result())
                else:
                    outcomes.append(self._attempt(line, show) if isinstance(line, Job) else line)
                yield outcomes[-1]
        finally:
            stopped.set()
            threads.shutdown(cancel_futures=True)
            outcomes += (work.result() for _, work in running if not work.cancelled() and not work.exception())
            with suppress(OSError):  # On a full disk, the lines' own errors say more.
                self.report.save()

    def _may_join(self, job: Job, running: list[Job]) -> bool:
        """Tell whether a job can run beside others. Exports with the same stem cannot: they may share side files."""
        stems = {other.output.stem.casefold() for other in running}
        return self._runner.is_quick(job) and job.output.stem.casefold() not in stems

    def _attempt(self, job: Job, progress: Progress) -> Outcome:
        try:
            return self._do(job, progress)
        except CancelledError:
            raise
        except Exception as error:
            return job.outcome("failed", error=explain(error))

    def _do(self, job: Job, progress: Progress) -> Outcome:
        runner, receipts = self._runner, self._receipts
        runner.check_options(job.options)
        inputs = receipts.inputs_of(job, runner.puppet(job.options))
        if not self._force and (files := receipts.finished(job, inputs)):
            return job.outcome("skipped", files, warning=receipts.warning(job))

        def check() -> None:
            if not self._force:
                receipts.check_replaceable(job)

        def before_commit(draft: Path) -> None:
            check()  # Someone may have saved there meanwhile.
            checksums.extend(receipts.expect(job, draft))

        forced = replace(job, force=True)  # The receipts decide what may be replaced.
        runner.check(forced)  # Only now, since a finished export may well be read-only.
        check()
        checksums: list[int] = []
        with captured_warnings() as warnings:
            files = tuple(runner.write(forced, *runner.perform(job, progress), progress, before_commit))
        receipts.issue(job, inputs, files, tuple(checksums), warning := " ".join(warnings) or None)
        return job.outcome("done", files, warning=warning)
