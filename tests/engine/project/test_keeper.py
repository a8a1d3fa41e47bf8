import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from lipwright.engine import LipwrightError, load_project, save_project
from lipwright.engine.project.keeper import ConflictError, Keeper
from lipwright.engine.project.recovery import abandoned, recovery_folder

WINDOW = """
import itertools, sys
from dataclasses import replace
from pathlib import Path
from lipwright.engine.project.keeper import Keeper

keeper = Keeper()
project = keeper.open(Path(sys.argv[1]))
if sys.argv[2] == "untitled":
    keeper.new()
line = project.lines[0]
for number in itertools.count(1):
    generated = replace(line.variant.generated, values=line.variant.generated.values + number)
    variant = replace(line.variant, generated=generated)
    edited = replace(project, start_frame=number).with_line(line.with_variant(variant))
    keeper.save(edited) if sys.argv[2] == "saving" else keeper.autosave(edited)
    print(number, flush=True)
    if sys.argv[2] == "idle":
        input()
"""


@pytest.fixture
def saved(project, tmp_path):
    save_project(project, tmp_path / "scene.lipwright")
    return tmp_path / "scene.lipwright"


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
    keeper = Keeper()
    recovered = keeper.recover(recovery)
    check_whole(recovered, project)
    assert recovered.media == project.media
    assert (keeper.path, keeper.saved, abandoned()) == (recovery.path, None, [])
    assert load_project(saved) == project
    with pytest.raises(LipwrightError, match="already recovered"):
        Keeper().recover(recovery)
    keeper.close()
    assert list(recovery_folder().iterdir()) == []


def test_recovered_work_does_not_silently_replace_a_later_save(project, saved):
    with window(saved, "idle"):
        pass
    save_project(replace(project, start_frame=77), saved)
    keeper = Keeper()
    with pytest.raises(ConflictError):
        keeper.save(keeper.recover(abandoned()[0]))


def test_a_damaged_autosave_is_refused_and_kept_until_it_is_discarded(saved):
    with window(saved, "idle"):
        pass
    (recovery,) = abandoned()
    (recovery.folder / "project.json").write_text("{")
    with pytest.raises(LipwrightError, match="damaged"):
        Keeper().recover(recovery)
    abandoned()[0].discard()
    assert abandoned() == []


def test_another_window_is_seen_only_while_it_lives(saved):
    keeper = Keeper()
    keeper.open(saved)
    assert not keeper.held_elsewhere
    with window(saved, "idle"):
        assert keeper.held_elsewhere
    assert not keeper.held_elsewhere


def test_the_second_of_two_windows_to_save_is_stopped(project, saved):
    one, other = Keeper(), Keeper()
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
    keeper = Keeper()
    keeper.open(saved)
    os.utime(saved, (0, 0))
    keeper.save(replace(project, start_frame=1))
    saved.unlink()
    keeper.save(project)
    assert load_project(saved) == project


def test_an_autosave_writes_only_new_curves_and_goes_once_the_work_is_saved(project, tmp_path):
    keeper = Keeper()
    keeper.autosave(project)
    before = {path: path.stat().st_ino for path in recovery_folder().glob("*/curves/*")}
    keeper.autosave(project.without_line(project.lines[1].id))
    after = {path: path.stat().st_ino for path in recovery_folder().glob("*/curves/*")}
    assert (len(before), len(after)) == (4, 2)
    assert after.items() <= before.items()
    keeper.save(project, tmp_path / "a.lipwright")
    assert not list(recovery_folder().glob("*/project.json"))


def test_a_failed_open_keeps_the_autosave(project, tmp_path):
    keeper = Keeper()
    keeper.autosave(project)
    with pytest.raises(LipwrightError, match="does not exist"):
        keeper.open(tmp_path / "absent.lipwright")
    assert list(recovery_folder().glob("*/project.json"))


def test_saving_works_where_autosaving_cannot(project, saved):
    recovery_folder().parent.write_text("a file where the folder should be")
    keeper = Keeper()
    keeper.save(replace(keeper.open(saved), start_frame=3))
    assert load_project(saved).start_frame == 3
    with pytest.raises(LipwrightError, match="Autosave failed"):
        keeper.autosave(project)
