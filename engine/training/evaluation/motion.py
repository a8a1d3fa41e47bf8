"""The head, brows, eyes and lips' detail, against filmed people on the same sound. docs/motion.md defines each."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.signal import find_peaks

from ...capture.motion_statistics import BLINK_DEPTH, MotionStatistics, brow_height, motion_statistics
from ...direction import Direction
from ...face import reference
from ...face.channels import HEAD, SHAPES, sides
from ...face.difference import diversity
from ...face.take import Take
from ...layers.filters import RATE, blurred, frames_in, peaks, widened
from ...layers.generation import generate_styles
from ...layers.idle import silent_motion
from ...layers.performance import Performance
from ...layers.prosody import Prosody
from ...models.draw import Draw
from ...models.performer import Performer
from ...models.speech import Speech
from ...progress import Progress
from .measures import Figures, correlation
from .references import FilmedClip

SEEDS = 10
"""The takes of each clip. The motion's size is random, so a few would give a noisy median."""
STYLED_STEP = 4
SILENCE = 600
"""Seconds."""
SACCADE = 15
"""The degrees a second at which the gaze target counts as jumping."""
LIDS_APART = 0.06
"""The mean difference between the two lids' weights above which the tracker has lost the eyes."""
PARTIAL = 0.8
"""A blink that closes the lids less far is partial."""
TITLES = {
    "yaw": "yaw deviation (deg)",
    "pitch": "pitch deviation (deg)",
    "roll": "roll deviation (deg)",
    "speed": "head speed (deg/s)",
    "brows": "brow deviation",
    "gaze": "gaze deviation (deg)",
    "blinks": "blinks a minute",
}


def motion_figures(performer: Performer, film: Sequence[FilmedClip], progress: Progress) -> Figures:
    """Compute every figure of motion. The names start with "motion:", and those of people with "tracked face:"."""
    if not film:
        return
    speeches = [performer.listen(clip.recording, progress) for clip in film]
    takes = [performer.perform(speech, seed=seed, progress=progress) for seed in range(SEEDS) for speech in speeches]
    tracks = [
        Take(clip.track.at(take.times), take.rate, take.duration) for clip, take in zip(film, takes, strict=False)
    ]
    prosodies = [Prosody.of(speech.resting_take(), speech.pitch) for speech in speeches]
    ours = (
        *_comparable(takes, SEEDS * prosodies),
        *_mouth(takes),
        *_saccades(takes[: len(film)]),
        *_styles(performer, speeches[::STYLED_STEP]),
        *_silence(performer),
    )
    yield from ((f"motion: {name}", float(value)) for name, value in ours)
    yield from ((f"tracked face: {name}", float(value)) for name, value in _comparable(tracks, prosodies))


def _comparable(takes: Sequence[Take], prosodies: Sequence[Prosody]) -> Figures:
    """Yield the figures that tracked takes have too."""
    low, median, high = np.percentile([motion_statistics(take) for take in takes], (10, 50, 90), axis=0)
    yield from ((TITLES[name], value) for name, value in MotionStatistics(*median)._asdict().items())
    yield "head speed, 10th percentile", MotionStatistics(*low).speed
    yield "head speed, 90th percentile", MotionStatistics(*high).speed
    pairs = list(zip(takes, prosodies, strict=True))
    for part, curve_of in (("head", lambda take: take["headPitch"]), ("brows", brow_height)):
        scores = [with_pitch(curve_of(take), prosody) for take, prosody in pairs]
        yield f"{part} with the voice's pitch", float(np.mean(scores))
    turns = [np.gradient(blurred(take[("headYaw", "headRoll")].T, 0.14), axis=1) for take in takes]
    yield "roll with yaw", float(np.median([abs(correlation(*turn)) for turn in turns]))
    scores = [_band_passed_correlation(take["headPitch"], brow_height(take)) for take in takes]
    yield "head with the brows", float(np.mean(scores))
    yield from _eyes([take for take in takes if np.ptp(take[sides("eyeBlink")], axis=1).mean() < LIDS_APART])
    ratios = [
        np.average(speed := _head_speed(take), weights=1 - prosody.speaking.clip(0, 1)) / speed.mean()
        for take, prosody in pairs
        if prosody.speaking.mean() < 0.93
    ]
    if ratios:
        yield "head speed in pauses over its mean", float(np.median(ratios))


def _eyes(takes: Sequence[Take]) -> Figures:
    """Measure the blinks, and the lids and the gaze between them."""
    depths, lengths, speeds, between = [], [], [], []
    for take in takes:
        lids = take[sides("eyeBlink")].mean(1)
        frames, found = find_peaks(lids, prominence=BLINK_DEPTH, wlen=frames_in(0.8), distance=frames_in(0.16), width=0)
        depths += list(lids[frames])
        lengths += list(1000 * found["widths"] / RATE)
        if (speed := _head_speed(take)).any():
            speeds += list(speed[frames] / speed.mean())
        if (still := ~widened(np.isin(np.arange(len(take)), frames), 0.3)).sum() >= RATE:
            lids = blurred(np.interp(take.times, take.times[still], lids[still]), 0.14)[still]
            sight = blurred(take["eyeYawLeft"] + take["headYaw"], 0.18)
            drift = RATE * np.median(np.abs(np.gradient(sight))[still])
            between.append((lids.std(), correlation(lids, blurred(take["eyePitchLeft"], 0.14)[still]), drift))
    if depths:
        for share in (10, 50, 90):
            yield f"blink length, {share}th percentile (ms)", np.percentile(lengths, share)
        yield "partial blinks", float(np.mean(np.less(depths, PARTIAL)))
    if speeds:
        yield "head speed at blinks over its mean", float(np.mean(speeds))
    if between:
        names = ("lid deviation", "lids with the eyes' pitch", "gaze drift (deg/s)")
        yield from zip(names, np.median(between, axis=0), strict=True)


def _mouth(takes: Sequence[Take]) -> Figures:
    values = np.concatenate([take.values for take in takes])
    whole = Take(values, takes[0].rate, len(values) / takes[0].rate)
    weights, gap = whole[SHAPES], reference.lip_gap(values)
    upper, lower, left, right = (
        reference.offsets(name, weights) for name in ("upper_lip", "lower_lip", "left_corner", "right_corner")
    )

    def mean(curve: np.ndarray, where: np.ndarray) -> float:
        return float(np.average(curve, weights=where + 1e-9))

    height = (reference.offsets("upper_border", weights) - reference.offsets("lower_border", weights))[:, 1]
    yield "lips forward on OO and W (mm)", mean((upper + lower)[:, 2] / 2, whole["ou"] > 0.5)
    yield "lips thinner on P, B and M (mm)", -mean(height, (whole["PP"] > 0.5) & (gap < 2))
    yield "funnel, 99th percentile", np.percentile(whole["mouthFunnel"], 99)
    yield "upper lip raised on unrounded sounds (mm)", mean(upper[:, 1], (gap > 4) & (whole["mouthPucker"] < 0.3))
    yield "corners uneven (mm)", mean(np.abs(left - right)[:, 1], whole["sil"] < 0.5)
    onsets = [
        reference.lip_gap(take.values[frame - frames_in(0.3) : frame]).max()
        for take in takes
        for frame in range(frames_in(0.5), len(take))
        if take["sil"][frame] < 0.5 < take["sil"][frame - frames_in(0.5) : frame].min()
    ]
    if onsets:
        yield "phrases that start with a breath", float(np.mean(np.greater(onsets, 3)))


def _saccades(takes: Sequence[Take]) -> Figures:
    """Compare the saccades of different lines at one seed."""
    found = []
    for take in takes:
        speed = RATE * np.abs(np.diff(take["eyeYawLeft"] + take["headYaw"]))
        frames = peaks(speed, 0.1)
        found.append({int(frame) for frame in frames[(speed[frames] > SACCADE) & (frames < frames_in(3))]})
    yield "first saccade (s)", float(np.median([min(frames, default=frames_in(3)) for frames in found])) / RATE
    if shared := [len(one & other) / len(one) for one, other in combinations(found, 2) if one]:
        yield "saccades shared by two lines", float(np.mean(shared))


def _styles(performer: Performer, speeches: Sequence[Speech]) -> Figures:
    if len(names := [style.name for style in performer.styles]) > 1:
        lines = [
            [
                Performance(each, Direction()).baked()[SHAPES][::5]
                for each in generate_styles(performer, speech, Draw(), names)
            ]
            for speech in speeches
        ]
        for region in ("face", "upper_face", "lips"):
            yield f"diversity, {region.replace('_', ' ')} (mm)", float(np.mean([diversity(x, region) for x in lines]))


def _silence(performer: Performer) -> Figures:
    take = Performance(silent_motion(range(SILENCE * RATE), habits=performer.habits(Draw())), Direction()).baked()
    statistics = motion_statistics(take)._asdict()
    yield from ((f"{TITLES[name]} in silence", statistics[name]) for name in ("speed", "gaze", "blinks"))
    pressed = take[sides("mouthPress")].mean(1) > 0.05
    yield "swallows a minute in silence", np.count_nonzero(pressed[1:] > pressed[:-1]) * 60 / SILENCE
    yield "lip gap's range in silence (mm)", np.ptp(reference.lip_gap(take.values))


def with_pitch(curve: np.ndarray, prosody: Prosody) -> float:
    return _band_passed_correlation(curve, prosody.intonation)


def _band_passed_correlation(*curves: np.ndarray) -> float:
    """Correlate two curves at the time scale of words, without their jitter or their drift."""
    return correlation(*(blurred(curve, 0.14) - blurred(curve, 2.5) for curve in curves))


def _head_speed(take: Take) -> np.ndarray:
    return np.linalg.norm([np.gradient(blurred(angle, 0.14)) for angle in take[HEAD].T], axis=0)
