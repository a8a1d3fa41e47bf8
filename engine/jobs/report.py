"""The JSON report of a batch."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from ..system.files import replacing
from .job import Outcome, Status
from .receipts import RECORDS
from .shard import Shard

VERSION = 1


class Report:
    def __init__(self, output: Path, expected: int, shard: Shard | None = None) -> None:
        # In a separate folder from the exports, which may be JSON too.
        self.path = output / RECORDS / (f"report-{shard.number}-of-{shard.total}.json" if shard else "report.json")
        self.outcomes: list[Outcome] = []
        self._expected, self._shard = expected, shard

    def counts(self) -> dict[str, int]:
        counts = {status: sum(outcome.status == status for outcome in self.outcomes) for status in get_args(Status)}
        return counts | {"unfinished": self._expected - len(self.outcomes)}

    def text(self) -> str:
        content = {
            "version": VERSION,
            "shard": f"{self._shard.number}/{self._shard.total}" if self._shard else None,
            **self.counts(),
            "lines": [asdict(outcome) for outcome in self.outcomes],
        }
        return json.dumps(content, indent=2, default=str) + "\n"

    def save(self) -> None:
        with replacing(self.path) as draft:
            draft.write_text(self.text())
