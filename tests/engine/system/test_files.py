import os

import pytest

from lipwright.engine.system.files import replacing


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "take.json").write_text("approved")
    with pytest.raises(OSError), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("take.json", "approved")]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_a_link_stays_a_link_and_a_read_only_file_stays_as_it_is(tmp_path):
    (path := tmp_path / "rig.json").write_text("old")
    (link := tmp_path / "link.json").symlink_to(path)
    path.chmod(0o640)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o640)
    path.chmod(0o440)
    with pytest.raises(PermissionError, match="read-only"), replacing(link) as draft:
        draft.write_text("newer")
    assert path.read_text() == "new"


def test_a_failure_names_the_users_file_and_not_the_draft(tmp_path):
    with pytest.raises(OSError, match=r"take\.json"), replacing(tmp_path / "take.json") as draft:
        draft.read_text()
