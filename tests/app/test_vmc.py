"""The VMC stream, decoded by python-osc from a listener on loopback."""

import socket
from dataclasses import replace

import pytest
from pythonosc.osc_bundle import OscBundle
from scipy.spatial.transform import Rotation

from lipwright.app.cli import main
from lipwright.engine import export, import_scene, save_project
from lipwright.engine.characters import DEFAULT_HEAD, load_character
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.live.frame import Frame
from lipwright.engine.live.packets import VmcPackets

FACE = {"jawOpen": 0.5, "eyeBlinkLeft": 1, "eyeBlinkRight": 0.25, "mouthSmile": 1, "cheekSquint": 1}
ANGLES = {"headYaw": 20, "headPitch": 0, "headRoll": 0, "eyeYaw": 0, "eyePitch": 10}


@pytest.fixture
def stream(make_talking_take, tmp_path):
    """Stream a take with some options, and give the first packet's messages."""
    export(make_talking_take(0.04).with_curves(FACE | ANGLES), tmp_path / "line.take")

    def first(*options, source="line.take"):
        with socket.socket(type=socket.SOCK_DGRAM) as listener:
            listener.bind(("127.0.0.1", 0))
            listener.settimeout(20)
            host = f"127.0.0.1:{listener.getsockname()[1]}"
            assert main(["live", str(tmp_path / source), "--to", host, "--protocol", "vmc", *options]) == 0
            return [(each.address.removeprefix("/VMC/Ext/"), *each.params) for each in OscBundle(listener.recv(9000))]

    return first


def test_a_frame_has_expressions_and_bones_in_unitys_axes(stream):
    messages = stream()
    assert (messages[0], messages[1][0], messages[-1]) == (("OK", 1), "T", ("Blend/Apply",))
    weights = {rest[0]: rest[1] for address, *rest in messages if address == "Blend/Val"}
    assert weights.keys() >= {"A", "I", "U", "E", "O", "Blink_L", "Blink_R", "Joy", "Angry", "Sorrow", "Fun"}
    assert weights["A"] > 0.7 and [weights[name] for name in ("Blink", "Blink_L", "Joy", "Angry")] == [0.25, 0.75, 1, 0]
    bones = {rest[0]: (rest[1:4], Rotation.from_quat(rest[4:])) for address, *rest in messages if address == "Bone/Pos"}
    # In Unity, an avatar's left is -x. This one turns to its left, and looks up.
    assert (bones["Neck"][1] * bones["Head"][1]).apply((0, 0, 1)) == pytest.approx([-0.342, 0, 0.940], abs=1e-3)
    assert bones["LeftEye"][1].apply((0, 0, 1)) == pytest.approx([0, 0.174, 0.985], abs=1e-3)
    assert bones["LeftEye"][0][0] < 0 < bones["RightEye"][0][0] and bones["Head"][0][1] > 0


@pytest.mark.parametrize(
    ("yaw", "pitch", "left", "right"), [(30, 0, (-12, 0), (-6, 0)), (0, 15, (0, 2), (0, 2)), (0, -15, (0, -9), (0, -9))]
)
def test_an_avatars_eyes_turn_by_its_own_range_in_each_direction(yaw, pitch, left, right, make_talking_take):
    head = load_character(DEFAULT_HEAD)
    bones = {"head": "head", "eyeLeft": "eyeLeft", "eyeRight": "eyeRight"}
    puppet = Puppet(replace(head, declared=replace(head.declared, joints=bones)))
    ranges = {"out": (30, 12), "in": (30, 6), "up": (30, 4), "down": (10, 9)}
    puppet = Puppet(puppet.character, replace(puppet.mapping, gaze=ranges))
    take = make_talking_take(0.04).with_curves({"eyeYaw": yaw, "eyePitch": pitch})
    messages = [each.params for each in OscBundle(VmcPackets(("eyes",)).encode(puppet, Frame(take, 0, take.rate)))]
    sent = {params[0]: Rotation.from_quat(params[4:]) for params in messages if len(params) == 8}
    for bone, (about_y, up) in {"LeftEye": left, "RightEye": right}.items():
        assert sent[bone].as_rotvec(degrees=True) == pytest.approx((-up, about_y, 0), abs=0.01)


def test_the_parts_that_are_left_out_are_not_sent(stream):
    assert {message[1] for message in stream("--parts", "mouth")[2:-1]} == set("AIUEO")


def test_a_scenes_speaker_is_streamed(stream, performer, sample, tmp_path):
    rows = f"audio,speaker,range,emotion\n{sample},Ann,0:1,joy\n{sample},Ben,1:2,anger"
    (sheet := tmp_path / "talk.csv").write_text(rows, "utf-8")
    save_project(import_scene(sheet, performer=lambda _: performer).project, tmp_path / "talk.lipwright")
    for name, shown, other in (("ann", "Joy", "Angry"), ("Ben", "Angry", "Joy")):
        messages = stream("--speaker", name, "--range", "2:2.1", source="talk.lipwright")
        weights = {rest[0]: rest[1] for address, *rest in messages if address == "Blend/Val"}
        assert weights[shown] > weights[other] + 0.3


def test_an_unknown_protocol_gets_a_sentence(receiver, sample, capsys):
    assert main(["live", str(sample), "--to", receiver.host, "--protocol", "osc"]) == 1
    assert "choose from livelink, vmc" in capsys.readouterr().err and not receiver.packets
