"""The JSON account of a batch."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from .job import Outcome, Status
from .receipts import RECORDS
from .shard import Shard

VERSION = 1


def report_path(output: Path, shard: Shard | None = None) -> Path:
    """Apart from the exports, which may be JSON too."""
    return output / RECORDS / (f"report-{shard.number}-of-{shard.total}.json" if shard else "report.json")


def tally(outcomes: Sequence[Outcome]) -> dict[str, int]:
    return {status: sum(outcome.status == status for outcome in outcomes) for status in get_args(Status)}


def report(outcomes: Sequence[Outcome], expected: int, shard: Shard | None) -> str:
    content = {
        "version": VERSION,
        "shard": f"{shard.number}/{shard.total}" if shard else None,
        **tally(outcomes),
        "unfinished": expected - len(outcomes),
        "lines": [asdict(outcome) for outcome in outcomes],
    }
    return json.dumps(content, indent=2, default=str) + "\n"
