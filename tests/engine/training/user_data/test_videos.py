import shutil

import numpy as np

from lipwright.engine.face.reference import lip_gap
from lipwright.engine.progress import silently
from lipwright.engine.training.user_data.footage import read_footage
from lipwright.engine.training.user_data.labels import Label, Selection


def test_a_video_is_tracked_once_whatever_it_is_called(landmarker, shared, tmp_path, monkeypatch, base_model):
    folder, told = tmp_path / "footage", []
    (folder / "Ada").mkdir(parents=True)
    video = shutil.copy(shared / "data/grid/s2/bbaf1n.mp4", folder / "Ada" / "one.MP4")
    (folder / "broken.mov").write_text("no film")

    def read():
        return list(read_footage(folder, Selection(), ["train"], base_model, tmp_path, silently, told.append))

    (line,) = read()
    assert "broken.mov is damaged" in told[0]
    assert len(line.weights) == len(line.speech.phones) and np.ptp(lip_gap(line.weights)) > 5
    video.rename(video.with_stem("sad"))
    monkeypatch.setenv("LIPWRIGHT_FACE_LANDMARKER", "gone")
    (again,) = read()
    assert again.label == Label("ada", "sadness") and np.array_equal(again.weights, line.weights)
