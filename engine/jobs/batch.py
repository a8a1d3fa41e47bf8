"""Running a list of lines, so that no line's failure stops the rest."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ..errors import LipwrightError, explain
from ..files import replacing
from ..progress import CancelledError, Progress, silently
from .job import Job, Line, Outcome
from .receipts import Receipts
from .report import report, report_path
from .shard import Shard
from .studio import Studio, check_folder

AHEAD = 2
"""Short lines that are performed on other threads while one is written. Files are written one by one, in order."""

Finish = Callable[[Progress], Outcome]


def run_batch(
    lines: Sequence[Line],
    output: Path,
    studio: Studio,
    progress: Progress = silently,
    shard: Shard | None = None,
    force: bool = False,
) -> Iterator[Outcome]:
    """Yield each line's outcome. However the run ends, its report is left at `report_path`."""
    check_folder(output)
    lines = shard.of(lines) if shard else lines
    receipts = Receipts(output)
    outcomes: list[Outcome] = []

    def save_report() -> None:
        with replacing(report_path(output, shard)) as draft:
            draft.write_text(report(outcomes, len(lines), shard))

    def show(index: int, task: str, done: float) -> None:
        progress(f"Line {index + 1} of {len(lines)}: {task}", index / len(lines))

    save_report()  # A kill must not leave an earlier run's report to speak for this one.
    threads, begun = ThreadPoolExecutor(AHEAD, "batch"), deque[Finish]()
    try:
        for index, line in enumerate(lines):
            show(index, line.label, 0)
            for coming in lines[index + len(begun) : index + 1 + AHEAD]:
                begun.append(_begin(coming, studio, receipts, force, threads))
            outcomes.append(begun.popleft()(partial(show, index)))
            yield outcomes[-1]
    finally:
        save_report()
        threads.shutdown(cancel_futures=True)


def _begin(line: Line, studio: Studio, receipts: Receipts, force: bool, threads: Executor) -> Finish:
    """Do what can be done before a line's turn, none of which writes anything, and return the rest."""
    if not isinstance(job := line, Job):
        return lambda _: job
    try:
        studio.check(job)
        fingerprint = receipts.fingerprint(job, studio.puppet(job.options))
        if not force and (files := receipts.finished(job, fingerprint)):
            return lambda _: job.outcome("skipped", files)
        makeshift = () if force else receipts.finished(job, receipts.of_stand_in(fingerprint))
        early = threads.submit(studio.perform, job) if studio.is_quick(job) and not makeshift else None
    except Exception as error:
        failure = job.outcome("failed", error=explain(error))
        return lambda _: failure

    def finish(progress: Progress) -> Outcome:
        try:
            if makeshift and studio.is_offline(job, progress):
                return job.outcome("skipped", makeshift)
            # Among the recordings, a file of the same name may well be a transcript or a rig.
            if not force and _lies_beside_source(job) and not receipts.has_one_for(job):
                raise LipwrightError(f"{job.output} is in the way, and no batch wrote it: move it, or force the batch.")
            receipts.issue(job, "", ())  # A kill just after the export must not leave the old receipt vouching for it.
            files = tuple(studio.write(job, *(early.result() if early else studio.perform(job, progress)), progress))
            receipts.issue(job, receipts.of_stand_in(fingerprint) if studio.is_offline(job) else fingerprint, files)
        except CancelledError:
            raise
        except Exception as error:
            return job.outcome("failed", error=explain(error))
        return job.outcome("done", files)

    return finish


def _lies_beside_source(job: Job) -> bool:
    return job.output.exists() and job.output.parent.resolve() == job.source.parent.resolve()
