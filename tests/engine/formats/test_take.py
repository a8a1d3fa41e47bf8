import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from safetensors.numpy import save_file

from lipwright.engine import ExportOptions, LipwrightError, export, read_take


def saved(path, curves, **facts):
    save_file(curves, path, {"lipwright-take": json.dumps({"version": 1, "rate": "50", "duration": "3/50"} | facts)})
    return path


def test_nothing_is_lost_and_the_bytes_repeat(tmp_path, head, make_talking_take):
    take = make_talking_take(1.234, rate=Fraction(30000, 1001))
    first, second = (export(take, tmp_path / name, head)[0] for name in ("реплика.take", "again.take"))
    back = read_take(first)
    assert (back.rate, back.duration) == (take.rate, take.duration)
    np.testing.assert_array_equal(back.values, take.values)
    assert first.read_bytes() == second.read_bytes()


def test_a_range_starts_at_time_0(tmp_path, head, talking_take):
    export(talking_take, tmp_path / "part.take", head, ExportOptions(start=Fraction(1, 2), end=Fraction(3, 2)))
    np.testing.assert_array_equal(read_take(tmp_path / "part.take").values, talking_take.values[25:75])


def test_channels_are_found_by_name(tmp_path):
    ramp = np.array([0, 0.5, 1], np.float32)
    take = read_take(saved(tmp_path / "few.take", {"earWiggle": ramp, "jawOpen": ramp}))
    assert take["jawOpen"].tolist() == [0, 0.5, 1]
    assert take["sil"].all() and not take["mouthClose"].any()


def test_a_newer_version_is_refused(tmp_path):
    with pytest.raises(LipwrightError, match="newer Lipwright"):
        read_take(saved(tmp_path / "new.take", {"jawOpen": np.zeros(3, np.float32)}, version=2))


@pytest.mark.parametrize(
    ("curve", "facts"),
    [
        ([0, np.nan, 0], {}),
        ([0, 1e30, 0], {}),
        ([0, 0], {}),
        ([0, 0, 0], {"duration": "999999999999"}),
        ([0, 0, 0], {"duration": "1e999999999"}),
        ([0, 0, 0], {"rate": "1/0"}),
        ([0, 0, 0], {"model": ["compact"]}),
        ([0, 0, 0], {"rate": "1/1000000000", "duration": "3000000000"}),
    ],
)
def test_contents_that_disagree_are_refused(tmp_path, curve, facts):
    with pytest.raises(LipwrightError, match="damaged"):
        read_take(saved(tmp_path / "odd.take", {"jawOpen": np.array(curve, np.float32)}, **facts))


def test_other_files_are_refused(tmp_path, head, talking_take):
    [path] = export(talking_take, tmp_path / "line.take", head)
    for content in (b"", path.read_bytes()[:-100], pickle.dumps(talking_take)):
        path.write_bytes(content)
        with pytest.raises(LipwrightError, match="damaged"):
            read_take(path)
