"""Most of these film a cartoon, which a stand-in for the tracker finds by its colour."""

from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("cv2")


from lipwright.app.cli import main
from lipwright.engine import LipwrightError, dub, export, load_puppet
from lipwright.engine.capture import faces
from lipwright.engine.capture.footage import Footage
from lipwright.engine.capture.geometry import steady_points
from lipwright.engine.capture.landmarker import Face
from lipwright.engine.capture.opencv import cv2
from lipwright.engine.capture.tracker import find_face
from lipwright.engine.face.channels import COLUMN
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.take import Take
from lipwright.engine.formats.common.movie import write_movie
from lipwright.engine.training.video.dub import stages
from lipwright.engine.training.video.dub.adapt import adapted
from lipwright.engine.training.video.dub.critics import Perception, SyncExpert
from lipwright.engine.training.video.dub.examples import Person, batch
from lipwright.engine.video.drive import DrivingSignal
from lipwright.engine.video.dub import Dubbing
from lipwright.engine.video.dub.network import AdaAT, DubDesign, DubNetwork
from lipwright.engine.video.dub.references import Mouths, covering, cut_out, nearest
from lipwright.engine.video.dub.subject import back_and_forth
from lipwright.engine.video.mesh import LIPS, OUTLINE, shape_offsets, typical_face

RATE = Fraction(25)
WALL, SKIN, LIP, DARK = (40, 110, 200), (220, 170, 140), (180, 80, 80), (50, 15, 15)
OUTER_LIPS = np.r_[61, LIPS.above[3], 291, LIPS.below[3, ::-1]]


def landmarks(jaw):
    return (typical_face() + jaw * shape_offsets()[COLUMN["jawOpen"]]) * (1, -1, 1)


def cartoon(*heads, size=(200, 240)):
    """Each head is where its eyes are, and its jawOpen. The wall is striped, so that a warp of it would show."""
    picture = np.full((*size[::-1], 3), WALL, np.uint8)
    picture[::4, :, 1] += 40
    for place, jaw in heads:
        points = np.round(16 * (landmarks(jaw)[:, :2] + place - 0.5)).astype(np.int32)
        for loop, colour in ((OUTLINE, SKIN), (OUTER_LIPS, LIP), (LIPS.edge, DARK)):
            cv2.fillPoly(picture, [points[loop]], colour, cv2.LINE_AA, 4)
    return picture


@pytest.fixture
def cartoons(monkeypatch):
    (width, shut), (_, wide) = (np.ptp(landmarks(jaw)[OUTLINE, :2], axis=0) for jaw in (0, 1))

    def look(picture):
        found = []
        for left, top, across, down, _ in cv2.connectedComponentsWithStats(np.uint8(picture[..., 0] > 130))[2][1:]:
            scale = (across - 1) / width
            points = landmarks(max(((down - 1) / scale - shut) / (wide - shut), 0)) * scale
            points[:, :2] += (left + 0.5, top + 0.5) - points[OUTLINE, :2].min(0)
            if across > 60 and 0 < left < picture.shape[1] - across:
                found.append(Face(points.astype(np.float32), np.zeros(52), np.eye(3)))
        return found

    monkeypatch.setattr(faces, "landmarker", contextmanager(lambda most=1: (yield look)))


@pytest.fixture
def talker(cartoons, tmp_path):
    """It drifts to the right and opens its mouth, and is out of sight in frame 5."""
    frames = [cartoon(*[((92 + n, 90), n / 22)] * (n != 5)) for n in range(12)]
    write_movie(tmp_path / "talker.mp4", frames, RATE)
    return tmp_path / "talker.mp4"


def holding(jaw, seconds=1):
    return DrivingSignal(Take.resting(Fraction(seconds), RATE).with_curves({"jawOpen": jaw}))


def opening(picture):
    return int((picture[..., 0].astype(int) + picture[..., 2] < 150).sum())


def test_the_mouth_follows_the_take_and_the_rest_is_untouched(talker):
    dubbing, real = Dubbing(talker), list(Footage(talker))
    shut, wide = (list(dubbing.frames(holding(jaw), range(12))) for jaw in (0, 0.45))
    for number in (0, 3, 11):
        assert opening(shut[number]) < 0.3 * opening(real[10]) < 0.6 * opening(wide[number])
    for drawn in (shut[11], wide[0]):
        original = real[11 if drawn is shut[11] else 0]
        rows, columns = np.nonzero((drawn != original).any(-1))
        assert rows.min() > 100 and rows.max() < 225 and np.ptp(columns) < 150
    assert np.array_equal(wide[5], real[5])


def test_the_network_paints_less_of_sharp_footage(cartoons, tmp_path):
    def share(scale):
        frames = [cv2.resize(cartoon(((100, 90), n / 22)), None, fx=scale, fy=scale) for n in range(12)]
        write_movie(path := tmp_path / f"{scale}.mp4", frames, RATE)
        return Dubbing(path).inpainter.model_share

    assert 0 < share(2) < share(1) <= 1


def test_short_footage_plays_back_and_forth_and_a_frame_is_the_same_alone(talker):
    dubbing, drive = Dubbing(talker), holding(0.2)
    drawn = list(dubbing.frames(drive, range(25)))
    assert np.array_equal(drawn[13], drawn[9]) and np.array_equal(drawn[24], drawn[2])
    assert not np.array_equal(drawn[13], drawn[10])
    assert np.array_equal(next(dubbing.frames(drive, range(19, 20))), drawn[19])


@given(st.integers(0, 10**6), st.integers(2, 500))
def test_back_and_forth_never_jumps_or_stops(number, count):
    here, after = back_and_forth(number, count), back_and_forth(number + 1, count)
    assert 0 <= here < count and abs(after - here) == 1
    assert here == number or number >= count


def test_each_reference_is_decoded_once(talker, monkeypatch):
    asked, frames = [], Footage.frames
    monkeypatch.setattr(Footage, "frames", lambda self, numbers: frames(self, (asked.append(n) or n for n in numbers)))
    assert len(Dubbing(talker).inpainter.bank) == len(asked) == len(set(asked)) > 0


def test_tracking_keeps_to_the_largest_or_the_chosen_face(cartoons, tmp_path):
    small, large = cartoon(((100, 90), 0)), cv2.resize(cartoon(((100, 90), 0))[:200], (240, 240))
    write_movie(path := tmp_path / "pair.mp4", [np.hstack([small, large])] * 3, RATE)
    assert find_face(path).landmarks[..., 0].min() > 200 > find_face(path, face=1).landmarks[..., 0].max()
    assert main(["track", str(path), "-o", str(tmp_path / "a.take")]) == 1
    assert main(["track", str(path), "-o", str(tmp_path / "a.take"), "--face", "2"]) == 0


def test_one_of_several_faces_is_chosen_and_kept_to(cartoons, tmp_path):
    left, right = ((100, 90), 0), ((300, 90), 0)
    frames = [cartoon(*heads, size=(400, 240)) for heads in [(left, right)] * 2 + [(left,)] * 4 + [(left, right)] * 4]
    write_movie(path := tmp_path / "pair.mp4", frames, RATE)
    with pytest.raises(LipwrightError, match="shows 2 faces: choose one with --face"):
        Dubbing(path)
    with pytest.raises(LipwrightError, match="no face 3"):
        Dubbing(path, 3)
    drawn = np.array(list(Dubbing(path, 2).frames(holding(0.4), range(10))))
    changed = drawn != np.array(list(Footage(path)))
    assert not changed[:, :, :200].any()
    assert changed.any((1, 2, 3)).tolist() == [True] * 2 + [False] * 4 + [True] * 4


def test_the_command_writes_a_marked_video_with_sound(talker, sample, tmp_path, capsys):
    soundfile.write(line := tmp_path / "line.wav", *soundfile.read(sample, frames=12_000))
    arguments = ["dub", str(talker), str(line), "--model", "compact", "--emotion", "joy=0.5", "-o"]
    assert main([*arguments, str(tmp_path / "out.mp4")]) == 0
    with av.open(tmp_path / "out.mp4") as container:
        assert "Synthetic" in container.metadata["comment"] and "iptc" in container.metadata["description"]
        assert container.streams.video[0].frames == np.ceil(soundfile.info(line).duration * 25)
        assert len(container.streams.audio) == 1

    before = talker.read_bytes()
    for output, problem in ((talker, "inputs"), (tmp_path / "out.avi", "ends in .mp4")):
        assert main([*arguments, str(output)]) == 1
        assert problem in capsys.readouterr().err
    assert talker.read_bytes() == before


def test_a_failure_leaves_the_earlier_video(talker, talking_take, tmp_path):
    export(talking_take, take := tmp_path / "line.take", load_puppet())
    (output := tmp_path / "out" / "old.mp4").parent.mkdir()
    output.write_text("approved")

    def stop(task, done):
        if task.startswith("Writing") and done > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dub(talker, take, output, force=True, progress=stop)
    write_movie(empty := tmp_path / "wall.mp4", [cartoon()] * 2, RATE)
    with pytest.raises(LipwrightError, match="No face was found"):
        dub(empty, take, output, force=True)
    with pytest.raises(LipwrightError, match="is damaged"):
        dub(talker, take, output, weights=take, force=True)
    assert [(file.name, file.read_text()) for file in output.parent.iterdir()] == [("old.mp4", "approved")]


def test_adapting_tunes_a_copy_and_needs_speech(talker, tmp_path):
    dubbing = Dubbing(talker)
    before, after = (next(each.frames(holding(0.3), range(1))) for each in (dubbing, adapted(dubbing, 3)))
    assert not np.array_equal(before, after)
    assert np.array_equal(before, next(dubbing.frames(holding(0.3), range(1))))
    write_movie(tmp_path / "silent.mp4", [cartoon(((100, 90), 0))] * 3, RATE)
    with pytest.raises(LipwrightError, match="does not speak"):
        adapted(Dubbing(tmp_path / "silent.mp4"), 1)


def test_references_reach_the_ends_of_the_range_however_rare():
    places = np.r_[np.random.default_rng(0).normal(0, 0.1, (500, 2)), [[9, 0], [0, -7], [4, 4]]]
    assert {500, 501, 502} <= set(covering(places, 5))


@given(st.floats(-2, 12), st.integers(1, 12))
def test_shares_of_references_never_jump(wanted, count):
    def shares(at):
        chosen, shares = nearest(np.arange(count)[:, None], np.array([at]))
        return np.bincount(chosen, shares, count)

    assert shares(wanted).sum() == pytest.approx(1)
    assert np.abs(shares(wanted + 1e-3) - shares(wanted)).max() < 5e-3


def test_adaat_moves_each_channel_by_its_own_amounts():
    layer, features = AdaAT(4, 2), torch.rand(1, 2, 8, 8)
    with torch.no_grad():
        layer.amounts[-1].bias[1] = 10 * np.arctanh(0.5)
        turned = layer(features, torch.zeros(1, 4))
    assert torch.allclose(turned[0, 0], features[0, 0].rot90(), atol=1e-4)
    assert torch.allclose(turned[0, 1], features[0, 1], atol=1e-4)


@pytest.fixture
def person(talker):
    dubbing = Dubbing(talker)
    frames = zip(Footage(talker), dubbing.track.tracked_faces(dubbing.mouth, range(12)), strict=True)
    return Person(Mouths.of(cut_out(picture, tracked, 1) for picture, tracked in frames if tracked))


def test_the_network_cannot_see_the_filmed_mouth(person):
    network, scene = DubNetwork.load(), batch([person], 2, 1, (64, 48), variety=0)
    other = scene._replace(source=torch.where(scene.hole > 0.9999, 1 - scene.source, scene.source))
    assert (scene.outline[:, 1:2] > 0.5).le(scene.hole > 0.9).all()
    assert (network(scene).mouth - network(other).mouth).abs().max() < 0.01


@pytest.mark.parametrize("scale", stages.CONFIGS)
def test_every_loss_of_the_last_stage_reaches_every_weight(person, scale, tmp_path):
    config = stages.CONFIGS[scale]
    config = config._replace(stages=(config.stages[-1]._replace(width=32, clips=1),), critic_channels=4)
    resnet = {"conv1.weight": torch.randn(8, 3, 7, 7)} | {
        f"bn1.{name}": torch.ones(8) for name in ("weight", "bias", "running_mean", "running_var")
    }
    network = DubNetwork(DubDesign(32, 12, config.design.blocks))
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, 0, 0.1)
    losses = stages.InpaintingStage(network, config, [person], Perception(resnet, 0), SyncExpert())(network, 1)
    for name, loss in losses.items():
        gradients = torch.autograd.grad(loss, list(network.parameters()), retain_graph=True, allow_unused=True)
        assert [each is not None for each in gradients] == ["critic" not in name] * len(gradients), name
    assert losses.keys() >= {"perceptual", "frame realness", "clip realness", "sync"}
    network.save(tmp_path / "dub.safetensors")
    assert DubNetwork.load(tmp_path / "dub.safetensors").design == network.design


def test_a_real_face_is_tracked_again_saying_the_take(landmarker, shared, make_talking_take, tmp_path):
    take = make_talking_take(1)
    export(take, tmp_path / "line.take", load_puppet())
    seen = find_face(dub(shared / "data/grid/s1/bbaf5a.mp4", tmp_path / "line.take", tmp_path / "out.mp4"))
    points = steady_points(seen.landmarks, seen.rotations)
    assert np.corrcoef((points["upper_lip"] - points["lower_lip"])[:, 1], lip_gap(take.at(seen.times)))[0, 1] > 0.9
