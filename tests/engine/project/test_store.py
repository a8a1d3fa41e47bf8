import gc
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from lipwright.engine import LipwrightError, load_project, save_project
from lipwright.engine.project.recovery import Autosave, abandoned, recovery_folder
from lipwright.engine.project.store import ConflictError, ProjectStore

WINDOW = """
import itertools, sys
from dataclasses import replace
from pathlib import Path
from lipwright.engine.project.store import ProjectStore

store = ProjectStore()
project = store.open(Path(sys.argv[1]))
if sys.argv[2] == "untitled":
    store.close()
    store = ProjectStore()
line = project.lines[0]
for number in itertools.count(1):
    generated = replace(line.variant.generated, values=line.variant.generated.values + number)
    variant = replace(line.variant, generated=generated)
    edited = replace(project, start_frame=number).with_line(line.with_variant(variant))
    store.save(edited) if sys.argv[2] == "saving" else store.autosave(edited)
    print(number, flush=True)
    if sys.argv[2] == "idle":
        input()
"""


@contextmanager
def window(path, doing):
    """Another process that edits a project over and over, until it is killed."""
    command = [sys.executable, "-c", WINDOW, str(path), doing]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


def check_whole(found, project):
    """The curves and the rest must come from the same edit."""
    before, after = (each.lines[0].variant.generated.values for each in (project, found))
    assert (after == before + found.start_frame).all()


@pytest.mark.parametrize("wait", [0.003, 0.011, 0.029, 0.047])
def test_a_kill_while_saving_leaves_a_whole_project(project, saved, wait):
    with window(saved, "saving"):
        time.sleep(wait)
    check_whole(load_project(saved), project)
    assert abandoned() == []


@pytest.mark.parametrize(("doing", "wait"), [("untitled", 0.004), ("untitled", 0.031), ("autosaving", 0.017)])
def test_a_kill_while_autosaving_leaves_work_to_recover(project, saved, doing, wait):
    with window(saved, doing):
        time.sleep(wait)
        assert abandoned() == []
    (recovery,) = abandoned()
    assert recovery.title == ("Untitled" if doing == "untitled" else "scene")
    store = ProjectStore()
    recovered = store.recover(recovery)
    check_whole(recovered, project)
    assert recovered.media == project.media
    assert (store.path, abandoned()) == (recovery.origin.path, [])
    assert load_project(saved) == project
    with pytest.raises(LipwrightError, match="already recovered"):
        ProjectStore().recover(recovery)
    store.close()
    assert list(recovery_folder().iterdir()) == []


def test_recovered_work_does_not_silently_replace_a_later_save(project, saved):
    with window(saved, "idle"):
        pass
    save_project(replace(project, start_frame=77), saved)
    store = ProjectStore()
    with pytest.raises(ConflictError):
        store.save(store.recover(abandoned()[0]))


def test_a_damaged_autosave_is_refused_and_kept_until_it_is_discarded(saved):
    with window(saved, "idle"):
        pass
    (recovery,) = abandoned()
    (recovery.folder / "project.json").write_text("{")
    with pytest.raises(LipwrightError, match="damaged"):
        ProjectStore().recover(recovery)
    abandoned()[0].discard()
    assert abandoned() == []


def left_behind(project):
    """The autosave of a store that was never closed."""
    ProjectStore().autosave(project)
    (recovery,) = abandoned()
    return recovery


def full_disk(*_):
    raise OSError(28, "No space left on device")


def test_recovering_needs_no_room_and_can_be_called_off(project, monkeypatch):
    recovery = left_behind(project)
    monkeypatch.setattr(os, "fsync", full_disk)
    assert ProjectStore().recover(recovery) == project
    assert abandoned() == [recovery]


def test_an_autosave_that_fails_leaves_the_last_one_and_takes_no_room(project, make_line, monkeypatch):
    store, longer = ProjectStore(), project.with_line(make_line("more.wav", seed=7))
    store.autosave(project)
    before = set(recovery_folder().rglob("*"))
    monkeypatch.setattr(Autosave, "_put", full_disk)
    with pytest.raises(LipwrightError, match="No space"):
        store.autosave(longer)
    assert set(recovery_folder().rglob("*")) == before
    del store
    gc.collect()  # The error's traceback holds it.
    assert ProjectStore().recover(abandoned()[0]) == project


@pytest.mark.parametrize(
    "origin", ["", "[[], 1, null]", '["", 1, null]', r'["\u0000", 1, null]', r'["\ud800", 1, null]']
)
def test_work_whose_origin_is_damaged_comes_back_untitled(project, saved, origin):
    (left_behind(project).folder / "origin.json").write_text(origin)
    other, store = ProjectStore(), ProjectStore()
    other.open(saved)
    assert not other.held_elsewhere
    assert store.recover(abandoned()[0]) == project and store.path is None


def test_a_folder_that_was_moved_is_not_made_again(project, tmp_path):
    store = ProjectStore()
    store.save(project, tmp_path / "shot/a.lipwright")
    (tmp_path / "shot").rename(tmp_path / "renamed")
    with pytest.raises(LipwrightError, match="has been moved"):
        store.save(project)
    assert not (tmp_path / "shot").exists()


def test_another_window_is_seen_only_while_it_lives(saved):
    store = ProjectStore()
    store.open(saved)
    assert not store.held_elsewhere
    with window(saved, "idle"):
        assert store.held_elsewhere
    assert not store.held_elsewhere


def test_the_second_of_two_windows_to_save_is_stopped(project, saved):
    one, other = ProjectStore(), ProjectStore()
    ours, theirs = replace(one.open(saved), start_frame=1), replace(other.open(saved), start_frame=2)
    other.save(theirs)
    for path in (None, saved):
        with pytest.raises(ConflictError, match="another window"):
            one.save(ours, path)
    assert load_project(saved) == theirs
    one.save(ours, overwrite=True)
    one.save(project)
    with pytest.raises(ConflictError):
        other.save(theirs)


def test_a_file_that_was_only_touched_or_removed_is_no_conflict(project, saved):
    store = ProjectStore()
    store.open(saved)
    os.utime(saved, (0, 0))
    store.save(replace(project, start_frame=1))
    saved.unlink()
    store.save(project)
    assert load_project(saved) == project


def test_an_autosave_writes_only_new_curves_and_goes_once_the_work_is_saved(project, tmp_path):
    store = ProjectStore()
    store.autosave(project)
    before = {path: path.stat().st_ino for path in recovery_folder().glob("*/curves/*")}
    store.autosave(project.without_lines([project.lines[1].id]))
    after = {path: path.stat().st_ino for path in recovery_folder().glob("*/curves/*")}
    assert (len(before), len(after)) == (4, 2)
    assert after.items() <= before.items()
    store.save(project, tmp_path / "a.lipwright")
    assert not list(recovery_folder().glob("*/project.json"))


def test_a_failed_open_keeps_the_autosave(project, tmp_path):
    store = ProjectStore()
    store.autosave(project)
    with pytest.raises(LipwrightError, match="does not exist"):
        store.open(tmp_path / "absent.lipwright")
    assert list(recovery_folder().glob("*/project.json"))


def test_saving_works_where_autosaving_cannot(project, saved):
    recovery_folder().parent.write_text("a file where the folder should be")
    store = ProjectStore()
    store.save(replace(store.open(saved), start_frame=3))
    assert load_project(saved).start_frame == 3
    with pytest.raises(LipwrightError, match="Autosave failed"):
        store.autosave(project)
