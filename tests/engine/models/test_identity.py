import hashlib
import shutil

from lipwright.engine import (
    Audio,
    Direction,
    Draw,
    Line,
    Performer,
    Project,
    export,
    generate,
    load_project,
    load_recording,
    read_take,
    save_project,
)
from lipwright.engine.layers.generation import resample
from lipwright.engine.models.description import model_file, model_id

COMPACT = model_file("compact")
CHECKSUM = hashlib.sha256(COMPACT.read_bytes()).hexdigest()[:12]


def test_a_shipped_model_goes_by_its_name():
    assert model_id(COMPACT) == f"compact@{CHECKSUM}"


def test_projects_and_takes_record_a_files_name_and_not_its_folder(sample, tmp_path):
    performer = Performer(shutil.copy(COMPACT, tmp_path / "моя.safetensors"), "cpu")
    speech = performer.listen(recording := load_recording(sample))
    generated = resample(performer, speech, generate(performer, speech, Draw()), Draw(seed=1), Direction(), 1, 2)
    save_project(Project((Line.of(Audio.of(recording)).with_new_variant(Draw(), generated),)), tmp_path / "a.lipwright")
    (line,) = load_project(tmp_path / "a.lipwright").lines
    export(line.animation(), tmp_path / "line.take")
    assert line.variant.model == read_take(tmp_path / "line.take").model == f"моя.safetensors@{CHECKSUM}"
    assert performer.perform(speech).model == line.variant.model
