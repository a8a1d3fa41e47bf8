from pathlib import Path

import pytest

from lipwright.engine.errors import LipwrightError
from lipwright.engine.training.user_data.footage import performances, subject_of
from lipwright.engine.training.user_data.labels import Label, Selection, labelled
from lipwright.engine.training.user_data.vertices import published_splits


def labels_of(folder, *names):
    labels = labelled(folder, {folder / name: subject_of(folder / name, folder) for name in names})
    return [labels[folder / name] for name in names]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("line.mp4", Label("own")),
        ("Ada Byron/monday/line.mp4", Label("ada_byron")),
        ("ada/1001_DFA_ANG_XX.flv", Label("ada", "anger")),
        ("Happy/ada/line.mp4", Label("ada", "joy")),
        ("ada/sad/neutral-2.mp4", Label("ada")),
        ("ada/takeOutOfBreath3.mov", Label("ada", "out_of_breath")),
        ("20260101_Sad_2/Sad_2_iPhone.csv", Label("own", "sadness")),
        ("Zoe\N{COMBINING DIAERESIS}/line.mp4", Label("zoë")),
        ("danger/painting.mp4", Label("danger")),
    ],
)
def test_a_path_names_the_subject_and_the_emotion(tmp_path, name, label):
    assert labels_of(tmp_path, name) == [label]


def test_a_sheet_overrules_the_names(tmp_path):
    sheet = "File;Subject;Emotion;Strength;Split\nJoy;Joy;neutral\nJoy\\b.wav;;Afraid;0,5;val\n"
    (tmp_path / "labels.csv").write_text(sheet, "utf-8-sig")
    labels = labels_of(tmp_path, "Joy/a.csv", "Joy/b.csv")
    assert labels == [Label("joy"), Label("joy", "fear", 0.5, "validation")]


@pytest.mark.parametrize("cell", ["Zoë/", "./zoë/A_cal.csv", "Zoë\\A.mov", "A"])
def test_a_sheet_finds_a_file_however_it_is_typed(tmp_path, cell):
    (tmp_path / "labels.csv").write_text(f"Filename,Speaker\n{cell},Bo\n", "utf-8")
    assert labels_of(tmp_path, "Zoe\N{COMBINING DIAERESIS}/A_cal.csv") == [Label("bo")]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("b,joy", "'b' is not a performance"),
        ("a,bored", "'bored' is not"),
        ("a,joy,2", "from 0 to 1"),
        ("a,,,x", "split"),
        ("a,joy,0,5,test", "more cells than headings"),
    ],
)
def test_a_sheets_mistake_is_named_with_its_row(tmp_path, row, problem):
    (tmp_path / "labels.csv").write_text(f"file,emotion,strength,split\n{row}\n")
    with pytest.raises(LipwrightError, match=f"row 2: .*{problem}"):
        labels_of(tmp_path, "a.mp4")


def test_a_selection_holds_out_lines_and_subjects():
    selection = Selection(unseen=("Bo",))
    assert [selection.split(Label("ada"), number) for number in (3, 4, 9, 14)] == [
        "train",
        "validation",
        "test",
        "validation",
    ]
    assert selection.split(Label("bo", split="train"), 0) == "test"
    with pytest.raises(LipwrightError, match="no subject 'bo'"):
        selection.by_subject({Path("a.mp4"): Label("ada")})


def test_live_link_faces_own_folder_is_one_performance(tmp_path):
    names = ("A_iPhone.mov", "A_iPhone_cal.csv", "A_iPhone_raw.csv", "A_iPhone_neutral.csv", "._A_iPhone.mov")
    for name in (*names, "take.json", "frame_log.csv", "audio_metadata.json", "thumbnail.jpg", "labels.csv"):
        (tmp_path / name).touch()
    assert list(performances(tmp_path)) == [[tmp_path / "A_iPhone_cal.csv", tmp_path / "A_iPhone.mov"]]


def test_biwi_is_split_as_published_and_no_other_set_is():
    names = [f"{sex}{number}" for sex, count in (("F", 8), ("M", 6)) for number in range(1, count + 1)]
    subjects = {Path(f"{name}_e{number:02}.npy"): name for name in names for number in range(1, 41)}
    splits = list(published_splits(subjects).values())
    assert [splits.count(split) for split in ("train", "validation", "test")] == [192, 24, 24 + 32]
    assert not published_splits({path: name for path, name in subjects.items() if name != "F2"})
