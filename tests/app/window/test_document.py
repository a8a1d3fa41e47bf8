"""Random walks of edits, undos, saves and reloads."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from lipwright.app.window import history
from lipwright.app.window.document import Document
from lipwright.engine.direction import CONTROLS, GESTURES, Correction, Gesture
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.models.draw import Draw
from lipwright.engine.project import Audio, Line, Marker, Media, Project
from lipwright.engine.project.store import ProjectStore

KEYABLE = [name for name, control in CONTROLS.items() if control.keyable]


@pytest.fixture
def generated(make_talking_take):
    return [add_idle_motion(make_talking_take(2), seed=seed) for seed in range(3)]


@pytest.fixture
def line(sample, generated):
    return Line.of(Audio(Media.of(sample), Fraction(2))).with_new_variant(Draw(), generated[0])


def edited(document, rng, generated):
    """The project after any one edit."""
    project, line, direction = document.project, document.line, document.direction
    time, value = rng.uniform(0, 2), rng.random()
    directions = [
        direction.with_key(rng.choice(KEYABLE), time, value),
        direction.with_value(rng.choice(KEYABLE), value, time),
        direction.with_key("jawOpen", time, value, rng.choice(["add", "override", "gain"])),
        direction.with_event(Gesture(rng.choice(list(GESTURES)), time, time + value)),
        direction.with_event(Correction("PP", time, time + 0.1)),
        direction.with_event(line.variant.generated.pin(time)),
        direction.with_blink(time),
    ]
    lines = [
        *(replace(line, direction=each) for each in directions),
        line.with_trim(time / 3, 1 + value).with_handles(value, time).with_offset(value - 0.5),
        line.with_marker(Marker(time, "é")),
        line.with_new_variant(Draw(seed=line.unused_seed), rng.choice(generated)),
        line.with_variant(replace(line.variant, starred=True, generated=rng.choice(generated))),
        line.without_variant(line.chosen) if line.variants[1:] else line,
        replace(line, id=f"{rng.getrandbits(64):016x}"),
    ]
    return rng.choice([
        *(project.with_line(each) for each in lines),
        project.with_line(line, 0),
        project.without_lines([line.id]) if project.lines[1:] else project,
        replace(project, rate=rng.choice([Fraction(24), Fraction(30_000, 1001)]), start_frame=rng.randrange(999)),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_any_walk_gives_back_the_same_document(seed, line, generated, tmp_path):
    rng, document, store, path = random.Random(seed), Document(), ProjectStore(), tmp_path / "walk.lipwright"
    document.begin(start := Project((line,)), start)
    past, future = [start], []
    for _ in range(200):
        step = rng.choices(["edit", "drag", "escape", "undo", "redo", "look", "reload"], [8, 3, 1, 4, 3, 2, 0.5])[0]
        if step == "edit":
            document.edit("edit", edited(document, rng, generated))
        elif step in ("drag", "escape"):
            for _ in range(3):
                document.edit("drag", edited(document, rng, generated), dragging=True)
            (document.finish_drag if step == "drag" else document.cancel_drag)()
        elif step == "undo":
            document.undo()
            future += [past.pop()] if past[1:] else []
        elif step == "redo":
            document.redo()
            past += [future.pop()] if future else []
        elif step == "look":
            document.choose_line(rng.choice(document.project.lines).id)
            document.playhead = float(document.last_frame / document.rate)
        else:
            store.save(document.project, path)
            document.begin(reopened := store.open(path), reopened, path)
            past, future = [past[-1]], []
        if step in ("edit", "drag") and document.project != past[-1]:
            past, future = [*past, document.project], []
        assert document.project == past[-1] and document.modified == (len(past) > 1)
        assert document.line is document.project.line(document.line_id)
        assert 0 <= document.playhead <= document.duration
    store.close()


def test_undo_lets_the_oldest_steps_go_beyond_its_limits(line, generated, monkeypatch):
    monkeypatch.setattr(history, "CURVE_BUDGET", 3 * generated[0].values.nbytes)
    document = Document()
    document.begin(Project((line,)), None)
    for step in range(1, 7):
        again = replace(generated[0], values=generated[0].values + step)
        document.edit_line("resample", line.with_variant(replace(line.variant, generated=again)))
    assert len(document.history.done) == 3
    for frame in range(history.MOST_STEPS + 5):
        document.edit("start frame", replace(document.project, start_frame=frame))
    assert [step.label for step in document.history.done] == ["start frame"] * history.MOST_STEPS


def test_undo_and_redo_show_the_line_or_the_speaker_that_they_change(line):
    document, other = Document(), replace(line, id="other")
    document.begin(Project((line, other)).as_scene().with_new_speaker("Ben"), None, line_id=other.id)
    document.edit_line("a slow resample", replace(document.project.lines[0], name="changed"))
    assert document.line_id == other.id
    document.undo()
    assert document.line_id == line.id

    first, ben = document.project.speakers
    document.show_scene(ben.id)
    document.edit_speaker("listening", replace(ben, listens=False))
    for move in (document.undo, document.redo):
        document.show_scene(first.id)
        move()
        assert document.in_scene and document.speaker.id == ben.id


def test_a_walk_of_keys_and_drags_in_the_window_survives_its_file(user, tmp_path):
    rng, document, window = random.Random(0), user.document, user.window
    sliders, start = list(window.controls.emotion.sliders.values()), document.project
    for _ in range(40):
        if rng.random() < 0.6:
            user.press(rng.choice(["R", "S", "V", "P", "B", "*", "Shift+K", "Shift+Right", "Ctrl+Z", "Ctrl+Y"]))
        else:
            user.slide(rng.choice(sliders), rng.random())
        user.settle()
    end, steps = document.project, len(document.history.done)
    for move, expected in ((document.undo, start), (document.redo, end)):
        for _ in range(steps):
            move()
        assert document.project is expected

    document.playhead = 1.0
    picture = user.picture()
    user.will_answer(path := tmp_path / "walk.lipwright")
    user.press("Ctrl+S")
    user.settle()
    user.press("Ctrl+N")
    user.drop(path)
    user.settle()
    document.playhead = 1.0
    assert steps > 10 and document.project == end and (user.picture() == picture).all()
