import contextlib
import json
import zipfile
from dataclasses import replace
from datetime import time
from fractions import Fraction

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine import Direction, ExportOptions, LipwrightError, animate, export
from lipwright.engine.formats.common import spreadsheet
from lipwright.engine.formats.common.signature import SIGNATURE
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import SETTINGS, Options
from lipwright.engine.jobs.sheet import sheet_lines
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves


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
    export = ExportOptions("glb", Fraction(30000, 1001), audio=True)
    assert job.options == Options(seed=7, text="Oh; well, no" if "Text" in text else "", export=export)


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
    assert replace(job.options, text="") == Options(export=ExportOptions("fbx", start=1, end=4, audio=True))
    assert bool(job.options.text) == (program != "Numbers")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("café", "cp1252"),
        ("señor", "cp1252"),
        ("Grüße", "cp1252"),
        ("привет", "cp1251"),
        ("衛兵のセリフ", "cp932"),
        ("café", "utf-16"),
        ("café", "utf-16-be"),
    ],
)
def test_text_in_any_usual_encoding(tmp_path, read, caplog, name, encoding):
    [job] = read(f"audio;output\r\nvo/{name}.wav;{name}\r\n", encoding=encoding)
    assert (job.source, job.output) == (tmp_path / "vo" / f"{name}.wav", tmp_path / "out" / f"{name}.fbx")
    assert (f"read as {encoding}" in caplog.text) == encoding.startswith("cp")


def workbook_lines(folder, hidden=(), **worksheets):
    with xlsxwriter.Workbook(folder / "sheet.xlsx", {"default_date_format": "h:mm"}) as book:
        for name, rows in worksheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
            if name in hidden:
                sheet.hide()
        book.add_worksheet("Empty")
    return sheet_lines(folder / "sheet.xlsx", folder / "out", Options())


def test_an_excel_workbook_gives_what_its_cells_show(tmp_path):
    rows = [["audio", "output", "seed", "fps", "with audio", "range"], ["é.wav", 10, 7, 29.97, True, time(1, 4), "x"]]
    [job] = workbook_lines(tmp_path, ["Old"], Cover=[["File:", "Episode 4"]], Old=[["audio"], ["b.wav"]], Lines=rows)
    assert (job.source, job.output, job.label) == (tmp_path / "é.wav", tmp_path / "out" / "10.fbx", "row 4")
    assert job.options == Options(seed=7, export=ExportOptions("fbx", Fraction(30000, 1001), 1, 4, audio=True))


def test_a_formulas_error_fails_its_row(tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "sheet.xlsx") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["audio", "output"])
        sheet.write(1, 0, "a.wav")
        sheet.write_formula(1, 1, "=NA()", None, "#N/A")
    lines = [*sheet_lines(tmp_path / "sheet.xlsx", tmp_path, Options()), *read("audio,output\na.wav,#N/A")]
    assert [line.error for line in lines] == ["A cell's formula gives the error #N/A."] * 2


def test_an_opendocument_workbook(tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(f'<table:table-cell {cell}/>' for cell in cells)}</table:table-row>"

    text = 'office:value-type="string" office:string-value="{}"'.format
    rows = row(text("audio"), text("seed")) + row(text("é.wav"), 'office:value-type="float" office:value="7"')
    with zipfile.ZipFile(tmp_path / "sheet.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Lines">{rows}</table:table>')
    [job] = sheet_lines(tmp_path / "sheet.ods", tmp_path / "out", Options())
    assert (job.source, job.options.seed) == (tmp_path / "é.wav", 7)


def test_a_workbook_that_cannot_be_understood_says_why(tmp_path, monkeypatch):
    rows = [["audio"], ["a.wav"]]
    with pytest.raises(LipwrightError, match="worksheets One, Two: hide all but one"):
        workbook_lines(tmp_path, One=rows, Two=rows)
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "sheet.xlsx").read_bytes()[:2000])
    with pytest.raises(LipwrightError, match="could not be read as a workbook"):
        sheet_lines(tmp_path / "cut.xlsx", tmp_path, Options())
    monkeypatch.setattr(spreadsheet, "LARGEST_SHEET", 20_000)
    with pytest.raises(LipwrightError, match="unpacks to over"):
        workbook_lines(tmp_path, One=[*rows, ["x" * 30_000]])


@pytest.mark.parametrize(
    ("column", "cell", "plain"),
    [
        ("with-audio", "WAHR", "yes"),
        ("with-audio", "Vrai", "yes"),
        ("with-audio", "FALSCH", "no"),
        ("with-audio", "FAUX", "no"),
        ("seed", "1E+00", "1"),
        ("seed", "7,000E+00", "7"),
        ("start-frame", "1.001E+03", "1001"),
        ("variation", "5,0E-01", "0.5"),
        ("fps", "2.40E+01", "24"),
        ("emotion", "Angry", "anger"),
        ("emotion", "happy=5E-01 sad", "joy=0.5 sadness"),
    ],
)
def test_a_value_as_spreadsheets_and_scripts_spell_it(read, column, cell, plain):
    spelt, clean = read(f"audio\t{column}\na.wav\t{cell}\nb.wav\t{plain}")
    assert spelt.options == clean.options


@pytest.mark.parametrize(
    "text",
    [
        "audio,Speed,Mode,Motion\na.wav,2,b,c",
        "File:,Episode4.xlsx\naudio,text\na.wav,Hello",
        "File,Episode4.xlsx\nFile,Text\na.wav,Hello",
        "File:,Episode 4,Name:,Ann\n\nFile\na.wav",
        "Source,Studio A\naudio,text\na.wav,Hello",
        "file,type\na.wav,audio",
        "File,In,Out\na.wav,0.5,1.2",
        "audio,Set,Sets,Set name,Set no,Setup\na.wav,Kitchen: 2,3,Hall,4,5",
        "audio,Set,Set\na.wav,1,Pain clinic",
        "audio,Effort,confidence,Pain,Eye contact,Emotion strength\na.wav,1,0.93,7,1,3",
        'audio,Effort,Efforts,eye_contact,head_motion,Fear\na.wav,"Grunt,\nthen a sigh",2,yes,nods,#N/A',
    ],
)
def test_a_scripts_own_titles_and_columns_change_nothing(read, text):
    [job], [plain] = read(text), read("audio,text\na.wav,Hello" if "Hello" in text else "audio\na.wav")
    assert (job.source, job.output, job.options) == (plain.source, plain.output, plain.options)


def test_out_names_the_output_unless_it_is_a_cues_end(read, caplog):
    assert read("File,Out\na.wav,1.2")[0].output.name == "1.2.fbx" and not caplog.text
    assert read("File,In,Out\na.wav,1,1.2")[0].output.name == "a.fbx" and "times" in caplog.text


def test_a_path_in_another_case_or_with_decomposed_accents_finds_its_file(record, read):
    first, second, rig = record("vo/a.wav"), record("vo/caf\xe9.wav"), record("rigs/hero.glb")
    one, other = read("audio,character\nVO\\A.wav,Rigs\\HERO.glb\nvo/../VO/cafe\u0301.wav,")
    assert one.source.samefile(first) and one.options.character.samefile(rig) and other.source.samefile(second)


def test_a_path_that_two_files_match_is_not_guessed(record, read):
    if record("ab.wav").samefile(record("AB.wav")):
        pytest.skip("this file system ignores letter case")
    exact, doubtful = read("audio,output\nAB.wav,one\nAb.wav,two")
    assert exact.source.name == "AB.wav" and "could be" in doubtful.error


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
        ("b.wav,b,1.23457E+11", "with all its digits"),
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
        ("audio,sytle\na.wav,bold", "'sytle' looks like a misspelling of 'style'"),
        ("audio,seed,Seed\na.wav,1,2", "more than one column named 'seed'"),
        ('audio,text\na.wav,"Oh\nb.wav,No', "row 2 has a quotation mark"),
        ("audio,Seeds\na.wav,1", "'Seeds' looks like a misspelling of 'seed'"),
        ("PK\3\4\24\0\6\0\b\0\0\0!\0", "is not text"),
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


def test_the_report_has_each_lines_own_export_warnings(make_talking_take, tmp_path):
    plain = VariantCurves.finished(make_talking_take(1))
    keyed = Direction().with_value("Ears", 0.5, layer="rig")
    for name, direction in (("plain", Direction()), ("keyed", keyed)):
        export(Performance(plain, direction), tmp_path / f"{name}.take")
    (tmp_path / "sheet.csv").write_text("audio\nplain.take\nkeyed.take\n")
    for status in ("done", "skipped"):
        animate(tmp_path / "sheet.csv", tmp_path / "out", format="glb")
        plain, keyed = json.loads((tmp_path / "out/.lipwright/report.json").read_text())["lines"]
        assert (plain["warning"], keyed["status"]) == (None, status) and "no shape 'Ears'" in keyed["warning"]
