import contextlib
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine import ExportOptions, LipwrightError
from lipwright.engine.formats.common.signature import SIGNATURE
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import SETTINGS, Options
from lipwright.engine.jobs.sheet import sheet_lines


@pytest.fixture
def read(tmp_path):
    def lines(text, output="out", encoding="utf-8", **options):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return sheet_lines(tmp_path / "sheet.csv", tmp_path / output, Options().updated(options))

    return lines


@pytest.mark.parametrize(
    "text",
    [
        "audio,output,fps,seed,with-audio\nvo/é 1.wav,a.glb,29.97,7,yes\n",
        "\ufeffsep=;\r\nAudio;Episode 4;;;\r\n\r\nAudio;Output;FPS;Seed;With audio\r\n"
        "vo\\é 1.wav;a.glb;29,97;7,0;TRUE\r\n;;;;\r\n",
        "Output Name\tFrame rate\tAudio file\t--seed\twith_audio\tText\t\r"
        "a.glb\t30000/1001\tvo/é 1.wav\t007\tx\tOh; well, no",
        'audio, output, fps, seed, with-audio, note\n "vo/é 1.wav", a.glb\xa0, "29,97", 7.0, 1, "two\nlines"',
    ],
)
def test_however_it_was_saved_it_gives_one_job(tmp_path, read, text):
    [job] = read(text)
    assert (job.source, job.output) == (tmp_path / "vo" / "é 1.wav", tmp_path / "out" / "a.glb")
    assert job.options == Options(seed=7, export=ExportOptions("glb", Fraction(30000, 1001), audio=True))


SAVED_BY = {
    "Excel, CSV": 'Audio,Range,With audio,Text\r\nvo\\a.wav,1:04,TRUE,"It\u2019s me,\nZoë"\r\n,,,\r\n'.encode("cp1252"),
    "Excel, CSV UTF-8, German": "\ufeffAudio;Range;With audio;Text\r\nvo\\a.wav;01:04;1;Ich, Zoë\r\n".encode(),
    "Excel, CSV (Macintosh)": "Audio,Range,With audio,Text\rvo/a.wav,1:04,TRUE,Zoë".encode("mac_roman"),
    "Numbers": b'Table 1\r\nAudio,Range,With audio,Character name,,\r\nvo/a.wav,1:4,TRUE,"""Zo""",,\r\n,,,,,',
    "Google Sheets, TSV": b'Audio\tRange\tWith audio\tText\r\nvo/a.wav\t1:04\tTRUE\tShe said "no", twice',
}


@pytest.mark.parametrize("program", SAVED_BY)
def test_each_spreadsheets_habits_give_the_same_job(tmp_path, read, program):
    [job] = read(SAVED_BY[program].decode("latin-1"), encoding="latin-1")
    assert job.source == tmp_path / "vo" / "a.wav"
    assert job.options == Options(export=ExportOptions("fbx", start=1, end=4, audio=True))


def test_a_name_that_is_not_utf_8_fails_its_row_and_is_not_guessed(read):
    good, bad = read("audio,output\na.wav,a\nb.wav,Zoë", encoding="cp1252")
    assert isinstance(good, Job) and "CSV UTF-8" in bad.error


def test_the_sound_beside_one_row_spares_another_rows_recording(tmp_path, read):
    (tmp_path / "a.wav").write_text(f"RIFF {SIGNATURE}")
    first, second = read("audio,output,with-audio\nz.flac,a,yes\na.wav,b", output=".")
    assert "one of this batch's inputs" in first.error and isinstance(second, Job)


def test_a_cell_overrides_the_batchs_option_for_its_row_alone(tmp_path, read):
    first, second = read("audio,seed,character\na.wav,1,rigs/hero.glb\nb.wav,,", seed="5", fps="24")
    assert (first.options.seed, first.options.character) == (1, tmp_path / "rigs" / "hero.glb")
    assert (second.options.seed, second.options.character) == (5, None)
    assert first.options.export.fps == second.options.export.fps == 24


@pytest.mark.parametrize(
    ("cells", "batchs", "name", "form"),
    [
        (",", None, "a.fbx", "fbx"),
        ("sc.010,", None, "sc.010.fbx", "fbx"),
        ("act1\\b,", "tsv", "act1/b.tsv", "tsv"),
        ("b.GLB,", "tsv", "b.GLB", "glb"),
        ("b.json,", None, "b.json", "json"),
        ("b.json,", "rhubarb-json", "b.json", "rhubarb-json"),
        ("b.usd,USDA", "tsv", "b.usd", "usda"),
    ],
)
def test_the_format_is_the_rows_then_the_names_then_the_batchs(tmp_path, read, cells, batchs, name, form):
    [job] = read(f"audio,output,format\na.wav,{cells}", **({"format": batchs} if batchs else {}))
    assert (job.output, job.options.export.format) == (tmp_path / "out" / name, form)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b.wav,../b", "inside the output folder"),
        ("b.wav,/b", "inside the output folder"),
        ("b.wav,C:\\b", "inside the output folder"),
        ("b.wav,.lipwright/report.json", "hidden"),
        ("b.wav,b.gltf", "names no format"),
        ("b.wav,FIRST.fbx", "over the output of row 2"),
        ("b.wav,sheet.csv", "one of this batch's inputs"),
        ("b.wav,z.mp4", "one of this batch's inputs"),
        ("b.wav,first.glb", "audio beside"),
        (",b", "audio cell is empty"),
        ("b.wav,b,1.000", "seed must be a whole number"),
        ("b.wav,b,1,2", "more cells than headings"),
    ],
)
def test_a_bad_row_fails_alone(read, row, message):
    first, bad, last = read(f"audio,output,seed\na.wav,first\n{row}\nz.mp4", output=".", **{"with-audio": "yes"})
    assert isinstance(first, Job) and isinstance(last, Job)
    assert (bad.status, bad.label) == ("failed", "row 3")
    assert message in bad.error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "column named 'audio'"),
        ("a.wav,a.fbx", "column named 'audio'"),
        ("audio,output\n", "no rows"),
        ("audio,sytle\na.wav,bold", "'sytle' looks like a slip for 'style'"),
        ("audio,seed,Seed\na.wav,1,2", "more than one column named 'seed'"),
        ('audio,text\na.wav,"Oh\nb.wav,No', "row 2 has a quotation mark"),
        ("audio\na.wav".encode("utf-16").decode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_sheet_that_cannot_be_understood_says_why(read, text, message):
    with pytest.raises(LipwrightError, match=message):
        read(text, encoding="cp1252")


@given(name=st.sampled_from(["output", *SETTINGS]), cell=st.text('0123456789.,:;/\\-+ex "\n\0é', max_size=8))
def test_no_cell_crashes_it_or_leads_out_of_the_folder(tmp_path, read, name, cell):
    with contextlib.suppress(LipwrightError):
        for line in read(f"audio,{name}\na.wav,{cell}"):
            assert line.output.resolve().is_relative_to(tmp_path / "out") if isinstance(line, Job) else line.error
