"""Which lines a batch does, skips and refuses. The model is a fake here: tests/app runs the real one."""

import json
import os
import shutil
from dataclasses import replace
from functools import cache
from unittest.mock import Mock

import pytest

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine import LipwrightError, load_puppet, read_take
from lipwright.engine.formats import take
from lipwright.engine.formats.common.staging import Staging
from lipwright.engine.jobs import runner
from lipwright.engine.jobs.batch import Batch
from lipwright.engine.jobs.folder import folder_lines
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.receipts import Receipts
from lipwright.engine.jobs.report import Report
from lipwright.engine.jobs.runner import JobRunner
from lipwright.engine.jobs.shard import Shard
from lipwright.engine.layers.habits import Habits
from lipwright.engine.models.description import model_file
from lipwright.engine.progress import CancelledError, silently

default_head = cache(load_puppet)


class Workspace:
    consumes, model_id = frozenset(), "stand-in"
    is_light, format = True, "take"

    def __init__(self, folder, make_take):
        self.source, self.output, self.make_take = folder / "in", folder / "out", make_take
        self.loads = 0

    def load(self, options, progress):
        self.loads += 1
        return self

    def listen(self, recording, progress):
        return Mock(duration=recording.duration, path=recording.path, pitch=None)

    def sample(self, recording, draw, progress):
        return self.make_take(float(recording.duration))

    def habits(self, draw):
        return Habits()

    def run(self, options=None, progress=silently, **arguments):
        options = (options or Options()).updated({"format": self.format})
        lines = folder_lines(self.source, self.output, options)
        return " ".join(
            outcome.status for outcome in Batch(lines, self.output, JobRunner(self.load), **arguments).run(progress)
        )

    def report(self, shard=None):
        return json.loads(Report(self.output, 0, shard).path.read_text())


@pytest.fixture
def batch(tmp_path, record, make_talking_take, monkeypatch):
    monkeypatch.setattr(runner, "load_puppet", lambda *files: load_puppet(*files) if any(files) else default_head())
    for name in "abc":
        record(f"in/{name}.wav")
    return Workspace(tmp_path, make_talking_take)


def test_a_bad_line_is_reported_and_tried_again_while_the_rest_are_done_once(batch, record):
    (batch.source / "b.wav").write_text("not a sound")
    assert batch.run() == "done failed done"
    report = batch.report()
    assert [report[status] for status in ("done", "skipped", "failed", "unfinished")] == [2, 0, 1, 0]
    assert report["lines"][0]["files"] == [str(batch.output / "a.take")]
    assert "b.wav is damaged" in report["lines"][1]["error"]
    assert batch.run() == "skipped failed skipped"
    assert batch.loads == 1
    record("in/b.wav")
    assert batch.run() == "skipped done skipped"
    assert batch.run(force=True) == "done done done"


def test_a_line_is_done_again_for_new_content_or_a_lost_output_but_not_for_a_new_date(batch, record):
    batch.run()
    os.utime(batch.source / "a.wav", (0, 0))
    record("in/b.wav", seconds=0.5)
    (batch.output / "c.take").unlink()
    assert batch.run() == "skipped done done"
    assert read_take(batch.output / "b.take").duration == 0.5


def test_finished_lines_stay_finished_when_the_folders_move(batch, tmp_path):
    batch.run()
    batch.source, batch.output = batch.source.rename(tmp_path / "new in"), batch.output.rename(tmp_path / "new out")
    assert batch.run(Options(device="cpu")) == "skipped skipped skipped"


@pytest.mark.parametrize("change", [{"seed": "1"}, {"steps": "3"}, {"channel": "1"}, {"range": "0.1:"}])
def test_a_changed_option_is_a_changed_input(batch, change):
    batch.run()
    assert batch.run(Options().updated(change)) == "done done done"


def test_a_changed_model_character_or_mapping_is_a_changed_input(batch, tmp_path):
    model, character = (tmp_path / shutil.copy(path, tmp_path) for path in (model_file("wav2vec2"), DEFAULT_HEAD))
    options = Options(model=model, character=character)
    batch.run(options)
    assert batch.run(options) == "skipped skipped skipped"
    model.write_bytes(model.read_bytes()[:-4] + b"edit")
    assert batch.run(options) == "done done done"
    character.write_bytes(character.read_bytes().replace(b"tongueOut", b"tongueOUT"))
    assert batch.run(options) == "done done done"
    edited = load_puppet(character).mapping.with_shapes("eyeBlinkLeft", {})
    assert batch.run(replace(options, mapping=edited)) == "done done done"


def test_an_export_that_someone_has_edited_is_replaced_only_by_force(batch):
    batch.run()
    polished = (batch.output / "b.take").read_bytes()[:-4] + b"edit"
    (batch.output / "b.take").write_bytes(polished)
    assert batch.run() == "skipped skipped skipped"
    assert batch.run(Options(seed=1)) == batch.run(Options(seed=2)) == "done failed done"
    assert "has been edited" in batch.report()["lines"][1]["error"]
    assert (batch.output / "b.take").read_bytes() == polished
    assert batch.run(Options(seed=2), force=True) == "done done done"


def test_an_edited_frame_is_kept_too_while_a_lost_one_is_made_again(batch):
    batch.format, options = "obj", Options().updated({"range": ":0.06"})
    batch.run(options)
    (batch.output / "a.0002.obj").unlink()
    with (batch.output / "b.0002.obj").open("a") as frame:
        frame.write("# sculpted")
    assert batch.run(options) == "done skipped skipped"
    assert batch.run(replace(options, seed=1)) == "done failed done"
    assert "b.0002.obj is out of date, but has been edited" in batch.report()["lines"][1]["error"]


def test_an_export_that_fails_leaves_the_earlier_one_finished(batch, monkeypatch):
    batch.run()
    with monkeypatch.context() as patch:
        patch.setattr(runner, "export", Mock(side_effect=OSError("The disk is full")))
        assert batch.run(Options(seed=1)) == "failed failed failed"
    assert batch.run() == "skipped skipped skipped"


def test_finished_exports_that_version_control_made_read_only_are_still_finished(batch):
    batch.run()
    (batch.output / "b.take").chmod(0o444)
    assert batch.run() == "skipped skipped skipped"
    assert batch.run(Options(seed=1)) == "done failed done"


def test_a_damaged_receipt_costs_only_its_line_whose_file_is_then_kept(batch):
    batch.run()
    receipt = min((batch.output / ".lipwright" / "receipts").iterdir())
    for damaged in (b"", receipt.read_bytes()[:-9], b"[1]", b'{"files": 7}', b"\xff" * 9, b"[" * 9999):
        receipt.write_bytes(damaged)
        assert sorted(batch.run().split()) == ["failed", "skipped", "skipped"]


def test_a_batch_that_is_stopped_with_lines_in_hand_reports_all_that_it_wrote(batch, record):
    for name in "defgh":
        record(f"in/{name}.wav")

    def stop_at_the_third(task, done):
        if task.startswith("Line 3 of 8"):
            raise CancelledError

    with pytest.raises(CancelledError):
        batch.run(progress=stop_at_the_third)
    done = [line["output"] for line in batch.report()["lines"]]
    assert sorted(map(str, batch.output.iterdir())) == [str(batch.output / ".lipwright"), *done]
    assert batch.run().split().count("skipped") == len(done) == 8 - batch.report()["done"] > 0


@pytest.mark.parametrize("folder", ["in", "art"])
def test_a_file_of_the_users_is_not_replaced_unasked(batch, tmp_path, folder):
    batch.output = tmp_path / folder
    batch.output.mkdir(exist_ok=True)
    (batch.output / "b.take").write_text("mine")
    (batch.output / "c.take").touch()
    assert batch.run() == batch.run(Options(seed=1)) == "done failed done"
    assert (batch.output / "b.take").read_text() == "mine"
    assert "no batch wrote it" in batch.report()["lines"][1]["error"]
    assert batch.run(force=True) == "done done done"


def test_the_export_of_another_recording_of_the_same_name_is_not_replaced_unasked(batch, record):
    batch.run()
    first, before = batch.source, (batch.output / "a.take").read_bytes()
    batch.source = record("ep2/a.wav", seconds=0.5).parent
    assert batch.run() == "failed"
    assert "made from another source" in batch.report()["lines"][0]["error"]
    assert (batch.output / "a.take").read_bytes() == before
    assert batch.run(force=True) == "done"
    batch.source = first
    assert batch.run() == "failed skipped skipped"


def test_recordings_that_have_moved_are_still_the_same_sources(batch, record, tmp_path):
    batch.run()
    batch.source = batch.source.rename(tmp_path / "moved")
    assert batch.run(Options(seed=1)) == "done done done"
    batch.source = batch.source.rename(tmp_path / "again")
    assert batch.run(Options(seed=1)) == "skipped skipped skipped"
    record("again/b.wav", seconds=0.5)
    assert batch.run(Options(seed=1)) == "skipped done skipped"


@pytest.mark.parametrize(
    ("stopped", "status"), [((take, "write"), "skipped"), ((Staging, "commit"), "failed")], ids=["writing", "moving"]
)
def test_an_edit_outlasts_a_forced_batch_that_is_stopped(batch, monkeypatch, stopped, status):
    batch.run()
    (batch.output / "a.take").write_text("polished")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*stopped, Mock(side_effect=KeyboardInterrupt))
        batch.run(force=True)
    assert batch.run() == f"{status} skipped skipped"
    assert (batch.output / "a.take").read_text() == "polished"


@pytest.mark.parametrize("stopped", [(Staging, "commit"), (Receipts, "issue")], ids=["before", "after"])
def test_a_line_that_is_stopped_as_it_moves_into_place_is_done_again(batch, record, monkeypatch, stopped):
    batch.run()
    record("in/a.wav", seconds=0.5)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*stopped, Mock(side_effect=KeyboardInterrupt))
        batch.run()
    assert batch.run() == "done skipped skipped"


def test_a_file_that_is_saved_while_its_line_is_animated_is_kept(batch, make_talking_take):
    batch.make_take = lambda seconds: (batch.output / "a.take").write_text("mine") and make_talking_take(seconds)
    assert batch.run() == "failed done done"
    assert (batch.output / "a.take").read_text() == "mine"


def test_the_frames_outside_a_range_are_still_the_batchs_own(batch):
    batch.format = "obj"
    for span in (":0.06", ":0.03", ":0.06"):
        assert batch.run(Options().updated({"range": span}), shard=Shard(1, 3)) == "done"
        assert (batch.output / "a.0002.obj").exists()


def test_a_cancelled_batch_says_so_and_resumes(batch):
    def stop_at_the_second(task, done):
        if task.startswith("Line 2 of 3"):
            raise CancelledError

    with pytest.raises(CancelledError):
        batch.run(progress=stop_at_the_second)
    assert (batch.report()["done"], batch.report()["unfinished"]) == (1, 2)
    assert [path.name for path in batch.output.glob("*.take")] == ["a.take"]
    assert batch.run() == "skipped done done"


def test_lines_that_are_done_at_once_keep_their_own_takes_and_failures(batch, record):
    lengths = {name: (place + 1) / 4 for place, name in enumerate("abcdefgh")}
    for name, seconds in lengths.items():
        record(f"in/{name}.wav", seconds)
    (batch.source / "f.wav").write_text("not a sound")
    assert batch.run() == "done done done done done failed done done"
    del lengths["f"]
    assert {path.stem: read_take(path).duration for path in batch.output.glob("*.take")} == lengths


def test_shards_divide_the_list_and_report_apart(batch):
    shards = [Shard.parse(f"{number}/2") for number in (1, 2)]
    assert [batch.run(shard=shard) for shard in shards] == ["done done", "done"]
    assert [[line["label"] for line in batch.report(shard)["lines"]] for shard in shards] == [
        ["a.wav", "c.wav"],
        ["b.wav"],
    ]
    assert batch.run() == "skipped skipped skipped"
    assert batch.run(shard=Shard(5, 5)) == ""


def test_a_model_that_will_not_load_is_tried_once(batch):
    def refuse(options, progress):
        batch.loads += 1
        raise LipwrightError("No network.")

    batch.load = refuse
    assert (batch.run(), batch.loads) == ("failed failed failed", 1)


def test_a_fault_of_our_own_on_one_line_spares_the_rest(batch, record, make_talking_take):
    record("in/a.wav", seconds=0.5)
    batch.make_take = lambda seconds: 1 / 0 if seconds == 0.5 else make_talking_take(seconds)
    assert batch.run() == "failed done done"
    assert "ZeroDivisionError" in batch.report()["lines"][0]["error"]
