import os
import pickle
from collections import OrderedDict
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.errors import LipwrightError
from lipwright.engine.training.user_data.pickles import read_arrays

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


def test_python_2_by_default_escaped_that_string(tmp_path):
    content = (
        b"(dp0\nS'F1'\np1\ncnumpy.core.multiarray\n_reconstruct\np2\n(cnumpy\nndarray\np3\n(I0\ntp4\nS'b'\np5\ntp6\nRp7\n"
        b"(I1\n(L4L\nL3L\ntp8\ncnumpy\ndtype\np9\n(S'f8'\np10\nI0\nI1\ntp11\nRp12\n(I3\nS'<'\np13\nNNNI-1\nI-1\nI0\ntp14\n"
        b"bI00\nS" + repr(TEMPLATE.tobytes())[1:].encode() + b"\np15\ntp16\nbs."
    )
    assert np.array_equal(read(tmp_path, content)["F1"], TEMPLATE)


@pytest.mark.parametrize(
    "content",
    [
        b"}r\xff\xff\xff\x7f0.",
        b"}Nq\x00" + b"h\x00\x86q\x00" * 99 + b"Ns.",
        b"}N" + b"\x85" * 90_000 + b"Ns.",
        b"\x80\x05\x96" + (2**40).to_bytes(8, "little"),
    ],
    ids=["a huge memo", "a key that doubles 99 times", "a deep key", "a terabyte"],
)
def test_what_would_hang_or_crash_pythons_unpickler_is_refused(tmp_path, content):
    with pytest.raises(LipwrightError, match="is damaged"):
        read(tmp_path, content)


@given(st.integers(0, 5), st.lists(st.tuples(st.integers(0, 400), st.binary(max_size=3)), min_size=1, max_size=3))
def test_any_damage_gives_arrays_or_a_refusal(tmp_path, protocol, changes):
    content = pickle.dumps({"F1": TEMPLATE, "M1": TEMPLATE}, protocol)
    for at, new in changes:
        content = content[:at] + new + content[at + 1 :]
    with suppress(LipwrightError):
        assert all(array.dtype == np.float32 for array in read(tmp_path, content).values())


def test_nothing_else_is_admitted_or_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    refused = [{"F1": MakesFolder()}, {"F1": np.array([None])}, {"F1": "text"}, [TEMPLATE]]
    for content in [*map(pickle.dumps, refused), pickle.dumps({"F1": TEMPLATE})[:-20], b""]:
        with pytest.raises(LipwrightError, match="plain NumPy arrays"):
            read(tmp_path, content)
    assert not (tmp_path / "made").exists()
