from itertools import combinations

import numpy as np
import pytest
import torch

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.direction import Direction
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import HEAD, SHAPES, VISEMES
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.layers.generation import generate
from lipwright.engine.layers.performance import Performance
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.performer import Performer
from lipwright.engine.progress import CancelledError
from lipwright.engine.training.evaluation import probes
from lipwright.engine.training.evaluation.measures import MouthCurves, apart


def gap(take):
    return lip_gap(take[SHAPES])


def mouth(take):
    return MouthCurves(take[SHAPES], gap(take), 50)


def test_lips_meet_on_a_predicted_closure_and_part_on_open_vowels(performer, speech):
    take = performer.perform(speech)
    assert (take["PP"] > 0.8).sum() > 5
    assert np.median(gap(take)[take["PP"] > 0.8]) < 2
    assert np.median(gap(take)[take["aa"] > 0.8]) > 6
    width = lip_width(take[SHAPES])
    assert width[take["ou"] > 0.7].mean() < width[take["ih"] > 0.7].mean() - 2


@pytest.mark.parametrize("variation", [0, 1, 3])
def test_weights_are_in_range_and_lips_do_not_cross(performer, speech, variation):
    for style in performer.styles:
        take = Performance(generate(performer, speech, Draw(style.name, variation=variation)), Direction()).baked()
        assert 0 <= take[SHAPES].min() <= take[SHAPES].max() <= 1
        assert (take["mouthClose"] <= take["jawOpen"] + 1e-6).all()
        assert gap(take).min() > -1e-3
        assert np.allclose(take[VISEMES].sum(1), 1, atol=1e-4)


def test_a_seed_repeats_exactly_and_another_differs(performer, speech, encode, line):
    first, again, other = performer.perform(speech), performer.perform(encode(line)), performer.perform(speech, seed=1)
    assert np.array_equal(first.values, again.values)
    assert apart(mouth(first), mouth(other)) > 0.3
    assert np.abs(first[HEAD] - other[HEAD]).mean() > 0.3


def test_with_no_variation_the_seed_makes_no_difference(performer, speech):
    one, other = (performer.sample(speech, Draw(seed=seed, variation=0)) for seed in (0, 1))
    assert np.allclose(one.values, other.values, atol=1e-5)


def test_every_style_differs_from_every_other(performer, speech):
    mouths = [mouth(performer.sample(speech, Draw(style.name))) for style in performer.styles]
    assert len(mouths) == 8
    assert min(apart(*pair) for pair in combinations(mouths, 2)) > 0.6


@pytest.mark.parametrize("steps", [1, 5, 40])
def test_any_number_of_steps_says_the_same_line(performer, speech, steps):
    usual, other = (gap(performer.sample(speech, Draw(steps=count))) for count in (None, steps))
    assert 0.85 < np.corrcoef(usual, other)[0, 1] < 1


@pytest.mark.parametrize(
    ("name", "samples"), list(probes.voiceless([])), ids=lambda value: value if isinstance(value, str) else ""
)
def test_the_mouth_rests_without_a_voice(name, samples, performer, encode, line):
    assert np.ptp(gap(performer.perform(encode(samples[: 3 * SAMPLE_RATE])))) < 1.5
    after_speech = gap(performer.perform(encode(np.concatenate([line, samples[: 3 * SAMPLE_RATE]]))))
    assert np.ptp(after_speech[-125:]) < 1.5


@pytest.mark.parametrize("length", [1, 160, 1600])
def test_the_shortest_sounds_give_a_take(length, performer, encode, line):
    take = performer.perform(encode(line[20_000 : 20_000 + length]))
    assert len(take) == -(-length // 320)
    assert np.isfinite(take.values).all()


def test_the_denoisers_windows_join_exactly(performer, speech, monkeypatch):
    whole = performer.sample(speech, Draw())
    monkeypatch.setattr("lipwright.engine.models.diffusion.inference.LONGEST_PIECE", 101)
    assert np.allclose(performer.sample(speech, Draw()).values, whole.values, atol=1e-4)


def test_styles_in_one_batch_are_those_drawn_alone(performer, speech):
    together = performer.sample_styles(speech, Draw(seed=4), ["neat", "broad"])
    for take, style in zip(together, ["neat", "broad"], strict=True):
        assert np.allclose(take.values, performer.sample(speech, Draw(style, 4)).values, atol=1e-4)


def test_both_diffusion_models_say_the_same_line(wav2vec2, performer, speech, encode, line):
    ours, theirs = gap(wav2vec2.perform(encode(line, wav2vec2))), gap(performer.perform(speech))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.75


def test_int8_does_not_move_the_lips(performer, speech, encode, line, monkeypatch):
    """This also fails if the shipped graph was exported from other weights."""
    monkeypatch.setenv("LIPWRIGHT_PRECISION", "float32")
    exact = Performer(device="cpu")
    difference = gap(performer.sample(speech, Draw())) - gap(exact.sample(encode(line, exact), Draw()))
    assert 0 < np.abs(difference).mean() < 0.1


def test_with_no_network_the_default_performs_and_wav2vec2_says_why_it_cannot(monkeypatch, performer):
    def unreachable(*_, **__):
        raise ConnectionError("No route to host")

    monkeypatch.delenv("LIPWRIGHT_ENCODER", raising=False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", unreachable)
    assert Performer("auto", "cpu").model_id == performer.model_id
    with pytest.raises(LipwrightError, match=r"could not be downloaded.*No route to host"):
        Performer("wav2vec2", "cpu")


@pytest.mark.parametrize("model", ["performer", "wav2vec2"])
def test_the_encoders_windows_leave_no_seam(model, request, encode, line, monkeypatch):
    """Both encoders know a frame's place in their window, so two halves differ a little from the whole."""
    performer = request.getfixturevalue(model)
    whole = gap(performer.sample(encode(line, performer), Draw(variation=0)))
    monkeypatch.setattr("lipwright.engine.models.speech.WINDOW", len(whole))
    change = gap(performer.sample(encode(line, performer), Draw(variation=0))) - whole
    assert 0 < np.abs(change).mean() < 0.4
    join = change[len(whole) // 2 - 5 : len(whole) // 2 + 5]
    assert np.abs(join).max() < 1 and np.abs(np.diff(join)).max() < 1


def test_a_quiet_line_after_a_loud_one_is_spoken_as_fully(performer, encode, line):
    line = np.pad(line[: len(line) // 640 * 640], (0, 9600))  # Lips stay apart through a shorter pause.
    loud, quiet = np.split(gap(performer.sample(encode(np.concatenate([line, line / 30])), Draw(variation=0))), 2)
    assert np.corrcoef(loud, quiet)[0, 1] > 0.95
    assert quiet.mean() == pytest.approx(loud.mean(), rel=0.1)


def test_inpainting_changes_the_free_frames_alone_and_joins_smoothly(performer, speech):
    take = performer.sample(speech, Draw())
    free = (take.times > 1.5) & (take.times < 3) & (np.abs(take.times - 2.2) > 0.03)
    redrawn = performer.inpaint(speech, take, free, Draw("broad", seed=7))
    assert np.array_equal(redrawn.values[~free], take.values[~free])
    change = gap(redrawn) - gap(take)
    assert np.abs(change).max() > 1
    assert np.abs(np.diff(change)[np.diff(free)]).max() < 0.5


@pytest.mark.parametrize(
    ("options", "words"),
    [({"style": "opera"}, "no style 'opera'"), ({"steps": 0}, "from 1 to 1000"), ({"seed": -1}, "seed")],
)
def test_bad_options_get_a_sentence(options, words, performer, speech):
    with pytest.raises(LipwrightError, match=words):
        performer.perform(speech, **options)


def test_progress_can_cancel(performer, sample):
    def cancel(task, done):
        if task == "Generating":
            raise CancelledError

    with pytest.raises(CancelledError):
        performer.animate(sample, progress=cancel)


def on_a_failing_gpu(device, error):
    def fail(sound):
        raise error

    performer = Performer(device="cpu")
    performer._device, performer._features, performer._is_auto = torch.device("cpu", 0), fail, device == "auto"
    performer.__class__ = type(
        "OnGpu", (Performer,), {"device": property(lambda self: "cuda" if self._device.index == 0 else "cpu")}
    )
    return performer


@pytest.mark.parametrize(
    ("device", "error"),
    [("cuda", torch.OutOfMemoryError("CUDA out of memory")), ("auto", RuntimeError("no kernel image is available"))],
)
def test_a_gpu_that_fails_hands_over_to_the_cpu(speech, encode, line, device, error):
    failing = on_a_failing_gpu(device, error)
    assert torch.equal(encode(line, failing).conditioning, speech.conditioning)
    assert failing.device == "cpu"


def test_a_gpu_that_was_asked_for_and_cannot_run_gets_a_sentence(encode, line):
    with pytest.raises(LipwrightError, match=r"'cuda' failed .no kernel image"):
        encode(line, on_a_failing_gpu("cuda", RuntimeError("no kernel image\nCompile with...")))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_cuda_says_what_the_cpu_says(performer, speech, encode, line):
    on_gpu = Performer(device="cuda")
    assert np.abs(gap(on_gpu.perform(encode(line, on_gpu))) - gap(performer.perform(speech))).mean() < 0.2
