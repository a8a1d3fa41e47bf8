import pytest

from lipwright.engine.files import replacing


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "take.json").write_text("approved")
    with pytest.raises(OSError), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("take.json", "approved")]
