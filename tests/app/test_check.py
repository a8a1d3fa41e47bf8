from lipwright.app.cli import main
from lipwright.engine.face.mapping import Mapping


def test_a_character_that_speaks_passes(capsys):
    assert main(["check", "default"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[:4]] == [[name, "works"] for name in ("open", "close", "round", "blink")]
    assert "The mouth moves by 28 of 28 ARKit mouth shapes." in lines


def test_a_mouth_that_stays_shut_is_an_error(capsys, tmp_path):
    Mapping({"jawOpen": {"jawOpen": 1, "mouthClose": 1}}).save(tmp_path / "rig.json")
    assert main(["check", "default", "--mapping", str(tmp_path / "rig.json")]) == 1
    output = capsys.readouterr()
    assert output.out.startswith("open   fails") and "cannot visibly speak" in output.err
