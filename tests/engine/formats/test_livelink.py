import csv
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine import ExportOptions, LipwrightError, Take, export, read_take
from lipwright.engine.face.channels import GAZE, HEAD, SHAPES
from lipwright.engine.formats import livelink
from lipwright.engine.timing.rates import parse_rate


def table(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def written(path, *rows, header="Timecode,BlendShapeCount,JawOpen"):
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


def test_it_has_the_apps_63_columns_at_60_fps(tmp_path, head, talking_take):
    take = talking_take.with_curves({"jawLeft": 0.25})
    header, *rows = table(export(take, tmp_path / "line.csv", head)[0])
    assert len(header) == 63 and len(rows) == 120
    assert header[:3] == ["Timecode", "BlendshapeCount", "EyeBlinkLeft"]
    assert header[17:19] == ["JawRight", "JawLeft"]
    assert rows[61][:2] == ["00:00:01:01.000", "61"]
    assert [float(cell) for cell in rows[0][17:19]] == [0, 0.25]
    assert float(rows[0][header.index("HeadYaw")]) == pytest.approx(np.radians(-12), abs=1e-5)


def test_a_ramp_at_30_fps_fills_each_second_as_unreal_counts_it(tmp_path, head):
    take = Take.resting(Fraction(2), Fraction(50))
    take = take.with_curves({"browInnerUp": take.times / 2})
    header, *rows = table(export(take, tmp_path / "line.csv", head, ExportOptions(fps=30))[0])
    assert [row[0] for row in rows[29:31]] == ["00:00:00:58.000", "00:00:01:00.000"]
    played = [int(row[0][6:8]) + float(row[0][9:]) / 60 for row in rows]
    assert [2 * float(row[header.index("BrowInnerUp")]) for row in rows] == pytest.approx(played, abs=0.01)


@pytest.mark.parametrize("fps", ["12.5", "23.976", "24", "25", "29.97", "30", "59.94", "60", "120"])
def test_it_reads_back_at_its_own_rate(tmp_path, head, talking_take, fps):
    rate = parse_rate(fps)
    back = read_take(export(talking_take, tmp_path / "line.csv", head, ExportOptions(fps=rate))[0])
    shown = livelink.curves(head, talking_take, range(len(back)), rate)
    assert back.rate == rate and 0 <= back.duration - talking_take.duration < 1 / rate
    np.testing.assert_allclose(back[(*SHAPES, *HEAD, *GAZE)], shown[:, :59], atol=1e-3)


def test_closed_lips_seal_on_a_metahuman_and_open_ones_are_unchanged(tmp_path, head):
    # A smile closes part of the gap here, and a MetaHuman goes by mouthClose / jawOpen alone.
    take = Take.resting(Fraction(1), Fraction(60))
    take = take.with_curves({"jawOpen": np.where(take.times < 0.5, 0.1, 0.4), "mouthClose": 0.04, "mouthSmile": 0.7})
    back = read_take(export(take, tmp_path / "line.csv", head)[0])
    assert back["mouthClose"][:30] == pytest.approx(back["jawOpen"][:30]) and back["jawOpen"].min() > 0.09
    assert back["mouthClose"][30:] == pytest.approx(0.04, abs=1e-4)


def test_a_real_take_is_read_and_written_as_the_app_has_it(tmp_path, shared, head):
    source = shared / "livelink" / "alex_rom_3.csv"
    header, *rows = table(source)
    take = read_take(source)
    assert take.rate == 30 and float(take.duration) == pytest.approx(134.4, abs=0.02)
    assert take["jawLeft"][0] == pytest.approx(float(rows[0][header.index("JawRight")]))
    stretch = take["mouthStretchLeft"] - take["mouthStretchRight"]
    for part in ("mouth", "jaw"):
        assert np.corrcoef(take[f"{part}Left"] - take[f"{part}Right"], stretch)[0, 1] > 0.75
    assert take[SHAPES].max() == 1
    assert np.corrcoef(take["eyeYawLeft"], take["eyeLookOutLeft"] - take["eyeLookInLeft"])[0, 1] > 0.9995
    assert np.corrcoef(take["eyePitchRight"], take["eyeLookUpRight"] - take["eyeLookDownRight"])[0, 1] > 0.99
    assert [name.lower() for name in table(export(take, tmp_path / "out.csv", head)[0])[0]] == [
        name.lower() for name in header
    ]


@pytest.mark.parametrize(("roll", "sides"), [("0.01", [0.2, 0.1, 0, 9]), ("0", [0.1, 0.2, 9, 0])])
def test_only_a_phones_sides_are_crossed(tmp_path, roll, sides):
    header = "Timecode,JawOpen,MouthLeft,MouthRight,LeftEyeYaw,RightEyeYaw,LeftEyeRoll"
    take = read_take(written(tmp_path / "a.csv", f"00:00:00:00,0,0.1,0.2,-0.15708,0,{roll}", header=header))
    assert take[("mouthLeft", "mouthRight", "eyeYawLeft", "eyeYawRight")][0] == pytest.approx(sides, abs=1e-3)


def test_dropped_columns_are_named_unless_they_hold_nothing(tmp_path, caplog):
    header = "Timecode,BlendShapeCount,JawOpen,TongueTipUp,Ears,Nose"
    read_take(written(tmp_path / "a.csv", "00:00:00:00,4,0,0,0.0,0.2", "00:00:00:01,4,0,0.5", header=header))
    assert caplog.messages[0].endswith("dropped: TongueTipUp, Nose.")


@pytest.mark.parametrize(("seconds", "fps"), [(0.5, 60), (0.5, 30), (0.25, 24), (2, 2)])
def test_a_short_clip_shows_unreal_its_rate_and_reads_back_no_longer(tmp_path, head, make_talking_take, seconds, fps):
    [path] = export(make_talking_take(seconds), tmp_path / "line.csv", head, ExportOptions(fps=fps))
    _, *rows = table(path)
    assert max(int(row[0][9:11]) for row in rows) > 30 and rows[-1][1:] == rows[-2][1:]
    back = read_take(path)
    assert (back.rate, back.duration) == (fps, seconds)


def test_a_30_fps_timecode_that_passes_midnight_and_drops_a_row(tmp_path):
    codes = ["23:59:59:27", "23:59:59:28", "23:59:59:29", "00:00:00:00", "00:00:00:02"]
    rows = [f"{code},1,{weight}" for code, weight in zip(codes, [0, 0.1, 0.2, 0.3, 0.5], strict=True)]
    take = read_take(written(tmp_path / "late.csv", *rows))
    assert take.rate == 30
    np.testing.assert_allclose(take["jawOpen"], [0, 0.1, 0.2, 0.3, 0.4, 0.5], atol=1e-6)


def test_a_european_spreadsheets_copy_reads_the_same(tmp_path):
    rows = ["00:00:00:00,000;0,25;;", ";;;", "00:00:00:01,000;0,5;;"]
    take = read_take(written(tmp_path / "copy.csv", *rows, header="\ufeffSlate 4;;;\nTIMECODE;jaw open;;"))
    assert (take.rate, take["jawOpen"].tolist()) == (60, [0.25, 0.5])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("00:00:01:01,1,#N/A", "row 3 has '#N/A' for JawOpen"),
        ("00:00:01:01,1,inf", "row 3 has 'inf' for JawOpen"),
        ("00:00:01:01,1", "row 3 has 2 cells"),
        ("00:00:01:01,1,0,5", "row 3 has 4 cells"),
        ("0.0166,1,0", "row 3 has '0.0166' for a timecode"),
        ("00:00:00:30,1,0", "backwards at row 3"),
        ("05:00:01:01,1,0", "jumps by over 60 s at row 3"),
        ("00:00:01:01,1,431.237", "jawOpen reaches 431.237"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(LipwrightError, match=message):
        read_take(written(tmp_path / "bad.csv", "00:00:01:00,1,0", row))


def test_rows_with_no_face_keep_their_time(tmp_path):
    rows = ["00:00:00:00,0", "00:00:00:01,1,0.2", "00:00:00:02,0", "00:00:00:03,1,0.4"]
    assert read_take(written(tmp_path / "lost.csv", *rows))["jawOpen"] == pytest.approx([0.2, 0.2, 0.3, 0.4])


@given(
    st.lists(
        st.tuples(
            st.from_regex(r"00:0[01]:0[0-2]:[0-9]{1,3}(\.[0-9]{1,9})?", fullmatch=True),
            st.sampled_from(["0", "1", "0.5", "-1", "1e308", "nan", "", '"0,5"']),
        ),
        max_size=4,
    )
)
def test_any_rows_give_a_sound_take_or_a_message(tmp_path, rows):
    with suppress(LipwrightError):
        take = read_take(written(tmp_path / "any.csv", *(f"{code},1,{weight}" for code, weight in sorted(rows))))
        assert take.duration < 120 and 0 <= take["jawOpen"].min() <= take["jawOpen"].max() <= 1
