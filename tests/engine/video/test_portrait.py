"""Most of these animate a cartoon, whose landmarks are known."""

import tracemalloc

import av
import numpy as np
import pytest
import torch
from PIL import Image

pytest.importorskip("cv2")

from lipwright.app.cli import main
from lipwright.engine import LipwrightError, export, load_puppet, portrait
from lipwright.engine.capture.footage import Footage
from lipwright.engine.capture.landmarker import Face
from lipwright.engine.capture.opencv import cv2
from lipwright.engine.face.channels import HEAD, columns
from lipwright.engine.face.take import Take
from lipwright.engine.jobs import portrait as portrait_job
from lipwright.engine.training.fit import fit
from lipwright.engine.training.video.measures import retracked
from lipwright.engine.training.video.portrait import examples, stages
from lipwright.engine.video.drive import DrivingSignal
from lipwright.engine.video.mesh import EYES, IRISES, LIPS, OUTLINE, typical_face
from lipwright.engine.video.portrait import Portrait, subject
from lipwright.engine.video.portrait.network import PortraitDesign, PortraitNetwork
from lipwright.engine.video.portrait.subject import HEAD_RANGE, RATE, Animator, within_range
from lipwright.engine.video.portrait.warper import Warper
from lipwright.engine.video.rig import LandmarkRig, Placement

WALL, HAIR, SKIN, LIP, WHITE, IRIS = (40, 110, 200), (70, 40, 20), (215, 160, 130), (180, 90, 90), (250,) * 3, (0,) * 3
TINY = PortraitDesign(32, 2, (8, 16), 1)


def held(frames=1, **curves):
    return Take.resting(frames / RATE, RATE).with_curves(curves)


def face_at(x, y=190, scale=0.8, **curves):
    placement = Placement(scale * np.diag([1.0, -1, 1]), np.array([x, y, 0.0]))
    return LandmarkRig.fitted(placement.to_picture(typical_face())).posed(held(**curves).values[0])


def cartoon(*faces, size=(400, 380)):
    """The wall is striped, so that a warp of it shows."""
    picture = np.full((*size[::-1], 3), WALL, np.uint8)
    picture[:, ::4, 1] += 40
    for face in faces:
        points, scale = np.round(16 * (face[:, :2] - 0.5)).astype(np.int32), Placement.fitted(face).scale
        cv2.circle(picture, points[9], round(16 * 80 * scale), HAIR, -1, cv2.LINE_AA, 4)
        lips = np.r_[61, LIPS.above[3], 291, LIPS.below[3, ::-1]]
        for loop, colour in ((OUTLINE, SKIN), (lips, LIP), (LIPS.edge, WHITE)):
            cv2.fillPoly(picture, [points[loop]], colour if np.ptp(face[loop, 1]) > 6 * scale else LIP, cv2.LINE_AA, 4)
        for eye, pupil in zip(EYES.values(), (473, 468), strict=True):
            cv2.fillPoly(picture, [points[eye.edge]], WHITE, cv2.LINE_AA, 4)
            cv2.circle(picture, points[pupil], round(16 * 3 * scale), IRIS, -1, cv2.LINE_AA, 4)
    return picture


def animator_of(face, *others, size=(400, 380)):
    return Animator(Warper(cartoon(face, *others, size=size), face, others), PortraitNetwork.load())


def drawn(animator, **curves):
    return next(animator.frames(DrivingSignal(held(**curves)), range(1), RATE))


def inside(picture, loop):
    return picture[cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [loop[:, :2].astype(np.int32)], 1) > 0]


@pytest.fixture(scope="module")
def animator():
    return animator_of(face_at(200))


@pytest.fixture
def photograph(tmp_path, monkeypatch):
    """Writes a cartoon, and has a stand-in for the tracker find its faces at whatever size it is shown."""

    def make(*faces, size=(400, 380)):
        def find(picture):
            return [Face(face * len(picture) / size[1], np.zeros(52), np.eye(3)) for face in faces]

        monkeypatch.setattr(subject, "find_faces", find)
        Image.fromarray(cartoon(*faces, size=size)).save(tmp_path / "photo.png")
        return tmp_path / "photo.png"

    return make


@pytest.fixture
def take_file(tmp_path):
    return export(held(5, jawOpen=0.3), tmp_path / "line.take", load_puppet())[0]


def test_at_rest_it_is_the_photograph(animator):
    assert np.abs(drawn(animator).astype(int) - animator.warper.picture).mean() < 0.1


def test_an_open_mouth_has_teeth_and_a_dark_inside(animator):
    mouth = inside(
        drawn(animator, jawOpen=0.5, mouthUpperUp=0.5), face_at(200, jawOpen=0.5, mouthUpperUp=0.5)[LIPS.edge]
    )
    dark, bright = np.percentile(mouth[:, 1], (20, 95))
    assert dark < 0.7 * LIP[1] and bright > 1.2 * LIP[1]


def test_a_toothy_photograph_closes_its_lips():
    face = face_at(200, scale=1.6, jawOpen=0.25)
    animator = animator_of(face)
    lips = face[np.r_[LIPS.above[3], LIPS.below[3, ::-1]]]
    assert (inside(animator.warper.picture, lips)[:, 2] > 200).sum() > 300
    assert not (inside(drawn(animator), lips)[:, 2] > 200).any()


def test_blinks_hide_the_eyes_and_a_glance_moves_the_iris():
    face = face_at(200, scale=1.6)
    animator, eye = animator_of(face), face[EYES["Left"].edge]

    def pupil(**curves):
        return np.argwhere(drawn(animator, **curves)[..., 0] < 30)[:, 1].mean()

    assert pupil(eyeYaw=15) - pupil() == pytest.approx(1.6 * 12 * np.sin(np.radians(15)), abs=1)
    assert (inside(drawn(animator), eye)[:, 2] > 230).mean() > 0.5
    assert (inside(drawn(animator, eyeBlink=1), eye)[:, 2] > 230).mean() < 0.1


def with_large_eyes(face):
    picture = cartoon(face)
    for pupil in face[[468, 473], :2].astype(int):
        for radius, colour in ((20, IRIS), (18, WHITE), (7, IRIS)):
            cv2.circle(picture, pupil, radius, colour, -1, cv2.LINE_AA)
    return picture


def test_a_cartoons_large_eyes_close_to_a_line():
    face = face_at(200, scale=1.6)
    animator = Animator(Warper(with_large_eyes(face), face), PortraitNetwork.load())
    x, y = face[473, :2].astype(int)
    opened, half, closed = (drawn(animator, eyeBlink=each)[y - 22 : y + 22, x - 22 : x + 22] for each in (0, 0.5, 1))
    whites = [(eye[..., 2] > 200).sum() for eye in (opened, half, closed)]
    assert whites[0] > 1.5 * whites[1] > 300 and whites[2] == 0
    assert 2 <= (closed[:, 22, 0] < 100).sum() <= 6


def test_a_shaded_face_is_a_cartoon_only_if_called_one_or_with_wide_irises():
    face = face_at(200, scale=1.6)
    shaded = (with_large_eyes(face) * np.linspace(0.4, 1, 400)[:, None]).astype(np.uint8)
    assert not Warper(shaded, face).cartoon_eyes
    assert Warper(shaded, face, cartoon=True).cartoon_eyes
    for iris in IRISES.values():
        face[iris] += 0.4 * (face[iris] - face[iris][0])
    assert Warper(shaded, face).cartoon_eyes


def test_glasses_are_not_a_cartoons_eyes():
    face = face_at(200, scale=1.6)
    picture = cartoon(face)
    for pupil in face[[468, 473], :2].astype(int):
        cv2.ellipse(picture, pupil, (40, 20), 0, 0, 360, HAIR, -1)
    assert not Warper(picture, face).cartoon_eyes


def test_the_corners_of_a_mouth_are_in_shadow():
    face = face_at(200, 120, scale=1.6)
    warper = Warper(cartoon(face), face)
    pose = warper.pose(held(jawOpen=0.1, mouthUpperUp=1, mouthLowerDown=1).values[0])
    picture = warper.whole(pose)
    mouth = warper.teeth.mouth(picture, pose.points, pose.placement)
    green = np.where(mouth.opening() == 1, picture[mouth.box][..., 1], 0)
    assert 0 < green[mouth.aside > 0.7].max() < 0.5 * green.max()


def test_the_hair_goes_with_the_head_and_the_room_stays(animator):
    before, after = animator.warper.picture, drawn(animator, headRoll=15)
    middles = [np.argwhere((picture == HAIR).all(2))[:, 1].mean() for picture in (before, after)]
    assert middles[1] - middles[0] < -15
    assert (after[:, :20] == before[:, :20]).all() and (after[-15:] == before[-15:]).all()


def test_a_photograph_without_colour_gets_none():
    face = face_at(200)
    animator = Animator(Warper(cartoon(face)[..., [1, 1, 1]].copy(), face), PortraitNetwork.load())
    assert np.ptp(drawn(animator, jawOpen=0.4, eyeBlink=1, headYaw=10), axis=2).max() == 0


def test_a_turned_face_turns_less_and_shows_no_gap():
    face = face_at(200, headYaw=-30)
    picture = cartoon(face)
    cv2.fillConvexPoly(picture, cv2.convexHull(face[:, :2].astype(np.int32)), SKIN)
    animator = Animator(Warper(picture, face), PortraitNetwork.load())
    [pose] = animator.poses(DrivingSignal(held(headYaw=28)), range(1), RATE)
    assert 5 < animator.warper.rig.placement.angles_to(pose.placement)[0] < 10
    skin = np.flatnonzero(animator.warper.warped(pose)[215, :, 0] > 150)
    assert len(skin) == np.ptp(skin) + 1


def test_a_face_beside_it_stays_still():
    other = face_at(290)
    animator = animator_of(face_at(140), other)
    features = other[[33, 263, 291, 61]]
    change = inside(drawn(animator, headRoll=-15).astype(int) - animator.warper.picture, features)
    assert np.abs(change).mean() < 1


@pytest.mark.parametrize("place", [(20, 190), (200, 5), (200, 345)], ids=str)
def test_a_face_may_run_off_the_picture(place):
    animator = animator_of(face_at(*place))
    assert (drawn(animator, jawOpen=0.5, headYaw=-15, headPitch=-10) != animator.warper.picture).any()


def test_head_angles_are_exact_in_range_and_ease_to_a_stop_past_it():
    shares = np.linspace(-6, 6, 121)[:, None]
    rows = held(121, **dict(zip(HEAD, (shares * HEAD_RANGE).T, strict=True))).values
    limited = within_range(rows, HEAD_RANGE)[:, columns(HEAD)] / HEAD_RANGE
    assert limited[50:71] == pytest.approx(shares[50:71].repeat(3, 1), abs=1e-5)
    assert (
        np.abs(limited).max() < 1.26 and 0 <= np.diff(limited, axis=0).min() <= np.diff(limited, axis=0).max() < 0.101
    )


def test_a_previewed_frame_is_the_films(animator, monkeypatch):
    monkeypatch.setattr(subject, "CHUNK", 5)
    drive = DrivingSignal(held(12, jawOpen=0.3 * np.abs(np.sin(np.arange(12))), headYaw=np.arange(12)))
    film = list(animator.frames(drive, range(9), RATE))
    [alone] = animator.frames(drive, range(6, 7), RATE)
    assert np.abs(alone.astype(int) - film[6]).max() <= 1 < np.abs(alone.astype(int) - film[5]).max()


def test_memory_does_not_grow_with_length(animator, monkeypatch):
    monkeypatch.setattr(subject, "CHUNK", 4)
    drive, peaks = DrivingSignal(held(90_000)), []
    for frames in (range(4), range(90_000)):
        tracemalloc.start()
        next(animator.frames(drive, frames, RATE))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_the_command_writes_a_marked_video_of_the_size_and_rate_asked_for(photograph, take_file, tmp_path):
    image, output = photograph(face_at(200)), tmp_path / "out.mp4"
    assert main(["portrait", str(image), str(take_file), "-o", str(output), "--fps", "50", "--size", "200x200"]) == 0
    with av.open(str(output)) as container:
        stream = container.streams.video[0]
        assert (stream.width, stream.height, stream.average_rate, stream.frames) == (200, 190, 50, 10)
        assert "Synthetic" in container.metadata["comment"]


def test_a_recording_moves_the_head_less_unless_asked(photograph, sample, tmp_path, monkeypatch):
    angles = []
    monkeypatch.setattr(portrait_job, "write_video", lambda _, drive, *__: angles.append(drive.take.baked()[HEAD]))
    for options in ({}, {"head_motion": 1}):
        portrait(photograph(face_at(200)), sample, tmp_path / "out.mp4", **options)
    assert angles[0].std(0) / angles[1].std(0) == pytest.approx(portrait_job.IDLE_MOTION, abs=0.05)


def test_what_cannot_be_animated_is_refused_and_nothing_is_written(photograph, take_file, tmp_path):
    def refusal(image, output=tmp_path / "out.mp4", **options):
        with pytest.raises(LipwrightError) as error:
            portrait(image, take_file, output, **options)
        assert not output.exists()
        return str(error.value)

    assert "No face" in refusal(photograph())
    assert "too small" in refusal(photograph(face_at(200, scale=0.2)))
    assert "2 faces" in refusal(image := photograph(face_at(100), face_at(300)))
    assert "no face 3" in refusal(image, face=3)
    assert ".mp4" in refusal(image, tmp_path / "out.gif")
    assert "--video portrait" in refusal(image, weights=take_file)
    assert "not a picture" in refusal(take_file)
    assert "does not exist" in refusal(tmp_path / "absent.jpg")


def test_each_stage_trains_its_own_layers(monkeypatch, tmp_path):
    jaws = np.abs(0.4 * np.sin(np.arange(6)))
    faces = np.array([face_at(60, 50, 0.4, jawOpen=jaw, headYaw=20 * jaw) for jaw in jaws])
    clip = examples.TrackedClip(None, held(6, jawOpen=jaws).values)
    monkeypatch.setattr(examples, "filmed", lambda *_: ([cartoon(face, size=(120, 120)) for face in faces], faces))
    monkeypatch.setattr(stages, "HEAD_START", 1)
    scale, network, changed = stages.PortraitConfig(TINY, (3, 3, 3), 4, None, 0.01), PortraitNetwork(TINY), {}
    for stage in (stages.HeadMotionStage, stages.ExpressionStage, stages.TemporalStage):
        before = {name: weights.clone() for name, weights in network.named_parameters()}
        network = fit(stage(network, [[clip]], tmp_path, scale), 3, tmp_path / f"{stage.__name__}.pt", lambda *_: None)
        moved = (name for name, weights in network.named_parameters() if not torch.equal(weights, before[name]))
        layers = {layer for name in moved for layer in name.split(".")}
        changed[stage] = layers & {"head", "expression", "time", "reference"}
    assert list(changed.values()) == [{"head", "reference"}, {"expression", "reference"}, {"time"}]
    network.save(tmp_path / "portrait.safetensors")
    assert torch.allclose(
        PortraitNetwork.load(tmp_path / "portrait.safetensors").finish.weight, network.finish.weight, atol=1e-3
    )


def test_the_papers_scale_fits_together():
    design = stages.CONFIGS["paper"].design
    with torch.device("meta"):
        network, frames = PortraitNetwork(design), torch.empty(1, 2, 8, design.size, design.size)
        seen = network.encode_reference(frames[:, 0, :3])
        assert network.denoise(frames[:, :, :3], torch.empty(()), frames, torch.empty(1, 2, 18), seen).shape[-1] == 512


def test_a_real_photograph_on_its_side_follows_the_take(landmarker, shared, tmp_path):
    [picture] = Footage(shared / "data/grid/s1/bbaf5a.mp4").frames([3])
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(picture)).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    drive = DrivingSignal(held(2, jawOpen=np.array([0, 0.3]), headYaw=np.array([0, 10])))
    seen = retracked(Portrait(tmp_path / "photo.jpg").frames(drive, range(2)), RATE)
    rest, moved = (LandmarkRig.fitted(landmarks * (1, -1, 1)) for landmarks in seen.landmarks)
    assert rest.placement.angles_to(moved.placement) == pytest.approx([10, 0, 0], abs=3)
    assert LIPS.gaps(rest.seen)[4, 1] < 2 and LIPS.gaps(moved.seen)[4, 1] > 7
