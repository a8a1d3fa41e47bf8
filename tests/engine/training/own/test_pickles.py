import os
import pickle
from collections import OrderedDict

import numpy as np
import pytest

from lipwright.engine.errors import LipwrightError
from lipwright.engine.training.own.pickles import read_arrays

TEMPLATE = np.arange(12.0).reshape(4, 3) - 2.5


def read(tmp_path, content):
    (tmp_path / "templates.pkl").write_bytes(content)
    return read_arrays(tmp_path / "templates.pkl")


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_are_read_in_any_protocol_and_order(tmp_path, protocol):
    saved = OrderedDict(F1=TEMPLATE, F2=np.asfortranarray(TEMPLATE), M1=TEMPLATE.astype(">f4"))
    arrays = read(tmp_path, pickle.dumps(saved, protocol))
    assert arrays.keys() == saved.keys()
    assert all(np.array_equal(array, TEMPLATE) for array in arrays.values())


def test_python_2_kept_the_numbers_in_a_string(tmp_path):
    content = (
        b"\x80\x02}U\x02F1cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        b"(K\x01K\x04K\x03\x86cnumpy\ndtype\nU\x02f8K\x00K\x01\x87R(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        b"\x89U\x60" + TEMPLATE.tobytes() + b"tbs."
    )
    assert np.array_equal(read(tmp_path, content)["F1"], TEMPLATE)


def test_nothing_else_is_admitted_or_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    refused = [{"F1": MakesFolder()}, {"F1": np.array([None])}, {"F1": "text"}, [TEMPLATE]]
    for content in [*map(pickle.dumps, refused), pickle.dumps({"F1": TEMPLATE})[:-20], b""]:
        with pytest.raises(LipwrightError, match="plain NumPy arrays"):
            read(tmp_path, content)
    assert not (tmp_path / "made").exists()
