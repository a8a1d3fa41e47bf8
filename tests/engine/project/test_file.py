import json
import os
import random
import shutil
import zipfile
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.assets import DEFAULT_HEAD, SAMPLE_LINE
from lipwright.engine import Draw, LipwrightError, load_project, save_project
from lipwright.engine.direction import EMOTIONS, GESTURES, Gesture
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.project import Marker, Media, Project, file, records
from lipwright.engine.project.store import ProjectStore


def manifest(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def rewritten(path, content, method=zipfile.ZIP_STORED):
    copy = path.with_name("edited.lipwright")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == "project.json" else old.read(name))
    return copy


def test_a_project_comes_back_equal_and_saves_to_the_same_bytes(project, saved):
    before = saved.read_bytes()
    assert load_project(saved) == project
    save_project(load_project(saved), saved)
    assert saved.read_bytes() == before


def test_projects_differ_by_a_single_value_of_a_curve(project, saved):
    opened = load_project(saved)
    opened.lines[1].variants[0].generated.values[7, 17] += 1e-6
    assert opened != project


def test_paths_follow_a_folder_that_is_moved_and_the_file_does_not_name_its_own(project, saved, tmp_path_factory):
    assert manifest(saved)["lines"][0]["audio"]["file"]["path"] == "audio/hello.wav"
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    assert saved.parent.name.encode() not in saved.read_bytes()
    shutil.copytree(saved.parent, elsewhere / "copy")
    moved = load_project(elsewhere / "copy" / saved.name)
    assert moved.lines[0].audio.path == elsewhere / "copy/audio/hello.wav"


def test_a_project_that_names_its_folder_as_the_first_release_did_finds_its_files_there(project, saved, tmp_path):
    content = manifest(saved) | {"folder": saved.parent.as_posix()}
    (tmp_path / "alone").mkdir()
    alone = rewritten(saved, content).rename(tmp_path / "alone" / saved.name)
    assert load_project(alone) == project


def test_built_in_files_are_named_wherever_lipwright_is_installed(line, tmp_path):
    line = replace(line, audio=replace(line.audio, file=Media.of(SAMPLE_LINE)))
    project = Project((line,), Media.of(DEFAULT_HEAD))
    save_project(project, path := tmp_path / "a.lipwright")
    assert manifest(path)["character"]["path"] == "lipwright:heads/default.glb"
    assert load_project(path) == project
    assert replace(project.character, digest="an earlier version's").state() == "intact"


@given(name=st.text(st.characters(), max_size=20))
def test_any_text_survives(line, tmp_path, name):
    project = Project((replace(line, name=name, transcript=name).with_marker(Marker(0, name)),))
    save_project(project, tmp_path / "a.lipwright")
    assert load_project(tmp_path / "a.lipwright") == project


def test_a_recording_whose_name_is_not_unicode(line, tmp_path):
    name = os.fsdecode(b"caf\xe9") if os.name == "posix" else "caf\udce9"
    project = Project((replace(line, name=name),)).with_moved(line.audio.file, tmp_path / f"{name}.wav")
    save_project(project, tmp_path / "a.lipwright")
    assert load_project(tmp_path / "a.lipwright") == project


def test_a_newer_file_is_refused_as_newer_whatever_it_holds(saved):
    with pytest.raises(LipwrightError, match="newer Lipwright"):
        load_project(rewritten(saved, {"format": "lipwright-project", "version": 7, "lines": 7}))


def test_a_control_of_a_later_release_is_not_taken_for_damage(saved):
    content = manifest(saved)
    content["lines"][0]["direction"]["curves"]["control"]["drool"] = {"value": 1}
    with pytest.raises(LipwrightError, match="newer Lipwright"):
        load_project(rewritten(saved, content))


@pytest.mark.parametrize("content", [b"", b"RIFF", b"version https://git-lfs", b"PK\x05\x06" + bytes(18)])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "a.lipwright").write_bytes(content)
    with pytest.raises(LipwrightError, match="not a Lipwright project"):
        load_project(tmp_path / "a.lipwright")


def test_a_damaged_file_is_refused_or_else_the_damage_was_harmless(project, saved):
    whole, rng, refused = saved.read_bytes(), random.Random(0), 0
    for trial in range(300):
        place = rng.choice([rng.randrange(len(whole)), rng.randrange(1500), len(whole) - rng.randrange(1, 400)])
        flipped = whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :]
        saved.write_bytes(flipped if trial % 5 else whole[:place])
        try:
            assert load_project(saved) == project
        except LipwrightError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 200


def places(content, above=()):
    if isinstance(content, dict | list):
        for key in list(content)[:16] if isinstance(content, dict) else range(len(content)):
            yield (*above, key)
            yield from places(content[key], (*above, key))


def test_any_wrong_value_is_refused_or_gives_a_project_that_plays_and_saves(saved, head):
    rng, original = random.Random(0), manifest(saved)
    wrong = [None, True, -1, 10**30, 1e300, float("nan"), "", "x", "1/0", "-5", "9" * 30, "1e999999999", [], [0], {}]
    for *parents, key in [place for place in places(original) if place[0] != "mapping" or len(place) < 3]:
        for value in rng.sample(wrong, 3):
            content = holder = json.loads(json.dumps(original))
            for parent in parents:
                holder = holder[parent]
            holder[key] = value
            try:
                project = load_project(rewritten(saved, content))
            except LipwrightError:
                continue
            for line in project.lines:
                project.timebase(line).timecode(0)
                if line.variant:
                    assert np.isfinite(head.pose(line.animation(), range(28, 31), project.rate).weights).all()
            records.to_json(project, saved.parent, lambda part: "")


def test_a_file_that_was_zipped_again_opens_unless_it_is_a_bomb(project, saved):
    assert load_project(rewritten(saved, manifest(saved), zipfile.ZIP_DEFLATED)) == project
    with pytest.raises(LipwrightError, match="unpacks to more"):
        load_project(rewritten(saved, manifest(saved) | {"padding": " " * 5_000_000}, zipfile.ZIP_DEFLATED))
    with pytest.raises(LipwrightError, match="another method"):
        load_project(rewritten(saved, manifest(saved), zipfile.ZIP_BZIP2))


def test_the_numbers_that_a_script_would_use_open_again(line, saved):
    line = line.with_variant(replace(line.variant, draw=Draw(seed=np.int64(3), variation=np.float32(0.5))))
    save_project(project := Project((replace(line, before=0.25, offset=1),), rate=24), saved)
    assert load_project(saved) == project


@pytest.mark.parametrize("value", [np.nan, np.inf, 3e38, 0])
def test_a_take_from_a_broken_model_does_not_keep_the_others_from_opening(project, saved, value):
    project.lines[1].variant.generated.values[:] = value
    save_project(project, saved)
    first, second = load_project(saved).lines
    assert first == project.lines[0] and not second.variant.generated.values.any()


def test_a_project_that_would_not_open_is_not_saved_over_one_that_does(project, saved):
    with pytest.raises(LipwrightError, match="would not open again"):
        save_project(replace(project, lines=project.lines * 2), saved)
    assert load_project(saved) == project


def test_a_failed_save_leaves_the_earlier_file_and_nothing_else(project, saved, monkeypatch):
    def full(part, file):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(file, "write_part", full)
    with pytest.raises(LipwrightError, match="could not be saved: No space"):
        save_project(replace(project, start_frame=5), saved)
    assert load_project(saved) == project
    assert sorted(path.name for path in saved.parent.iterdir()) == ["audio", saved.name]


def test_a_read_only_file_is_not_replaced(project, saved):
    saved.chmod(0o444)
    with pytest.raises(LipwrightError, match="read-only"):
        save_project(project, saved)


def test_a_save_spares_the_projects_own_audio(project):
    with pytest.raises(LipwrightError, match="project's recordings"):
        save_project(project, project.lines[0].audio.path)
    assert project.lines[0].audio.file.state() == "intact"


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_a_save_keeps_a_link_and_the_files_permissions(project, saved, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "link.lipwright"
    link.symlink_to(saved)
    saved.chmod(0o600)
    save_project(edited := replace(project, start_frame=5), link)
    assert link.is_symlink()
    assert load_project(saved) == load_project(link) == edited
    assert saved.stat().st_mode & 0o777 == 0o600


def edit(project, rng, spare):
    line, time = rng.choice(project.lines), rng.uniform(0, 2)
    variant, direction = rng.choice(line.variants), line.direction
    directions = [
        lambda: direction.with_key(rng.choice(EMOTIONS), time, rng.random()),
        lambda: direction.with_key(rng.choice(SHAPES), time, rng.random(), rng.choice(["add", "override"])),
        lambda: direction.with_event(Gesture(rng.choice(list(GESTURES)), time, time + rng.random())),
        lambda: direction.with_event(variant.generated.pin(time)),
        lambda: direction.without_blink(time),
        lambda: direction.retimed(lambda time: time * 0.9 + 0.05),
    ]
    lines = [
        lambda: replace(line, direction=rng.choice(directions)()),
        lambda: replace(line, direction=rng.choice(directions)()),
        lambda: line.with_trim(time, time + rng.random()),
        lambda: line.with_handles(rng.random(), rng.random()).with_offset(time - 1),
        lambda: line.with_marker(Marker(time, f"m{time}")),
        lambda: line.with_new_variant(variant.draw, rng.choice(spare.variants).generated),
        lambda: line.with_variant(replace(variant, starred=not variant.starred)).choosing(variant.id),
        lambda: line.without_variant(variant.id) if len(line.variants) > 1 else line,
        lambda: replace(spare, id=str(time)),
    ]
    if rng.random() < 0.1:
        fewer = project.without_lines([line.id]) if len(project.lines) > 1 else project
        return replace(fewer, rate=rng.choice([Fraction(24), Fraction(60_000, 1001)]), start_frame=int(time * 999))
    return project.with_line(rng.choice(lines)(), rng.choice([None, 0]))


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_of_edits_undos_saves_and_reloads(project, make_line, head, tmp_path, seed):
    rng, history, store, spare = random.Random(seed), [project], ProjectStore(), make_line("spare.wav", seed=9)
    for _ in range(80):
        project, step = history[-1], rng.random()
        if step < 0.65:
            history.append(edit(project, rng, spare))
            store.autosave(history[-1])
        elif step < 0.8:
            del history[max(len(history) - rng.randint(1, 3), 1) :]
        else:
            store.save(project, tmp_path / rng.choice(["a.lipwright", "deep/er/b.lipwright"]))
            history.append(store.open(store.path))
            assert history[-1] == project
            shown = [head.pose(each.lines[0].animation(), range(20), each.rate).weights for each in history[-2:]]
            np.testing.assert_array_equal(*shown)
    store.close()
