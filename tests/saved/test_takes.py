"""Takes, and what a batch leaves in its folder, as earlier versions saved them."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lipwright.engine import animate, read_take
from lipwright.engine.jobs.batch import Batch
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.runner import JobRunner

HERE = Path(__file__).parent


def test_a_take_of_version_1():
    take = read_take(HERE / "take-1.take")
    assert (take.rate, take.duration) == (Fraction(30000, 1001), Fraction(1, 10))
    for name, first in {"eyeBlinkLeft": 1, "jawOpen": 18, "tongueOut": 52, "headYaw": 53, "loudness": 75}.items():
        assert take[name].tolist() == [first / 128, first / 256, first / 512]
    assert take.values.shape[0] == 3 and np.count_nonzero(take.values[0]) >= 75
    assert not take["effort"].any() and not take.model


def test_a_take_of_version_1_with_effort_and_its_model():
    take = read_take(HERE / "take-1-effort.take")
    assert (take["effort"].tolist(), take.model) == ([-0.75, 0, 1.25], "compact@0123456789ab")


def test_a_live_link_file_keeps_its_sides():
    take = read_take(HERE / "livelink-1.csv")
    assert (take.rate, take.duration) == (60, Fraction(1, 20))
    sides = {"jawLeft": 0.25, "jawRight": 0, "mouthLeft": 0, "mouthRight": 0.5, "eyeYawLeft": 10, "eyeYawRight": 5}
    assert take[tuple(sides)][0] == pytest.approx(list(sides.values()), abs=1e-3)


def test_an_audio2face_file_with_a_rig_of_version_1():
    take = read_take(HERE / "audio2face-1.json")
    assert (take.rate, take.duration) == (25, Fraction(2, 25))
    for name, value in {"browInnerUp": 0.5, "eyeBlinkRight": 0.25, "headYaw": 10, "eyePitchLeft": -5}.items():
        assert take[name] == pytest.approx([0, value], abs=1e-3)


@pytest.mark.parametrize(("content", "status"), [("as it was written", "done"), ("as it was altered", "failed")])
def test_a_receipt_of_version_1_still_tells_an_edited_export_and_the_report_keeps_its_fields(tmp_path, content, status):
    (receipts := tmp_path / ".lipwright" / "receipts").mkdir(parents=True)
    shutil.copy(HERE / "receipt-1.json", receipts / "eb4d3f91de39a526605928d84f6d46b9")
    (tmp_path / "Line.tsv").write_text(content)
    batch = Batch([Job(HERE / "take-1.take", tmp_path / "Line.tsv", Options())], tmp_path, JobRunner())
    assert [outcome.status for outcome in batch.run()] == [status]
    now, then = (json.loads(path.read_text()) for path in (batch.report.path, HERE / "report-1.json"))
    assert now.keys() >= then.keys() and now["lines"][0].keys() >= then["lines"][0].keys() - {"offline"}


@pytest.mark.parametrize(("source", "status"), [("take-1.take", "done"), ("audio2face-1.json", "failed")])
def test_a_receipt_that_names_its_source_still_tells_it_from_another(tmp_path, source, status):
    (receipts := tmp_path / ".lipwright" / "receipts").mkdir(parents=True)
    shutil.copy(HERE / "receipt-1-source.json", receipts / "eb4d3f91de39a526605928d84f6d46b9")
    (tmp_path / "Line.tsv").write_bytes(b"0.00\tA\n0.10\tX\n")
    batch = Batch([Job(HERE / source, tmp_path / "Line.tsv", Options(seed=1))], tmp_path, JobRunner())
    assert [outcome.status for outcome in batch.run()] == [status]


def test_an_export_with_a_checksum_is_still_known_as_unedited(tmp_path):
    path = Path(shutil.copy(HERE / "signed-1.usdc", tmp_path))
    animate(HERE / "take-1.take", path, animation_only=True, fps=12)
    assert path.read_bytes() != (HERE / "signed-1.usdc").read_bytes()
