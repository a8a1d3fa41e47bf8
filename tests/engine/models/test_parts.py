import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from lipwright.engine.errors import LipwrightError
from lipwright.engine.models import linear
from lipwright.engine.models.cores import side_by_side
from lipwright.engine.models.diffusion.compact import Compact
from lipwright.engine.models.diffusion.sampler import Held, sample
from lipwright.engine.models.diffusion.transformer import Transformer
from lipwright.engine.models.frames import windows
from lipwright.engine.models.hearing.hub import FINGERPRINT, encoder_weights
from lipwright.engine.models.hearing.mel import BANDS
from lipwright.engine.models.styles import styles
from lipwright.engine.progress import silently


@given(st.integers(1, 5000), st.integers(1, 700), st.integers(0, 90))
def test_windows_cover_every_frame_once_with_context(frames, longest, context):
    every = np.arange(frames)
    pieces = [every[span][kept] for span, kept in windows(frames, longest, context)]
    assert np.array_equal(np.concatenate(pieces), every)
    assert max(map(len, pieces)) <= longest
    assert all(span.start == 0 or kept.start >= context for span, kept in windows(frames, longest, context))


@pytest.mark.parametrize(
    ("build", "inputs"),
    [(lambda: Transformer(5, 64, 2, 3, 0), 5), (lambda: Compact(3), 2 * BANDS + 1)],
    ids=["attention", "compact"],
)
def test_an_output_depends_on_nothing_beyond_its_reach(build, inputs):
    torch.manual_seed(0)
    network, x = build().eval(), torch.rand(1, 400, inputs)
    first = (200 - network.reach) // 2 * 2
    with torch.no_grad():
        whole, part = network(x), network(x[:, first : 201 + network.reach])
    assert torch.allclose(whole[:, 200], part[:, 200 - first], atol=1e-4)
    assert not torch.allclose(whole[:, first], part[:, 0], atol=1e-4)


@pytest.mark.parametrize("taps", [1, 3])
def test_eight_bit_layers_agree_with_exact_ones(taps, monkeypatch):
    torch.manual_seed(0)
    weight, bias, x = torch.randn(32, 64 * taps), torch.randn(32), torch.randn(2, 41, 64)
    results = []
    for fast in (False, True):
        monkeypatch.setattr(linear, "fast_at_int8", lambda device, fast=fast: fast)
        results.append(linear.linear_layer(weight, bias, taps)(x))
    assert 0 < (results[0] - results[1]).norm() / results[0].norm() < 0.02


def test_pieces_come_back_in_order_from_one_core_each_and_leave_the_callers_threads_alone():
    threads = torch.get_num_threads()

    def work(piece):
        return piece, torch.get_num_threads(), torch.is_grad_enabled()

    assert list(side_by_side(work, range(9), torch.device("cpu"))) == [(piece, 1, False) for piece in range(9)]
    assert torch.get_num_threads() == threads


def test_the_full_schedule_samples_what_the_denoiser_knows():
    """For standard normal data the best denoiser is known. Noising afresh at each step halves the variance."""
    generator = torch.Generator().manual_seed(0)
    drawn = sample(
        lambda noisy, signal: signal.sqrt() * noisy, lambda step: torch.randn(4000, generator=generator), 1000
    )
    assert drawn.mean() == pytest.approx(0, abs=0.05)
    assert drawn.var() == pytest.approx(0.5, abs=0.05)


def test_held_frames_guide_their_neighbours():
    held = Held(torch.full((2,), 10.0), torch.tensor([True, False]))
    free, guided = (
        sample(lambda noisy, signal: noisy.flip(0), lambda step: torch.zeros(2), 2, held=given)
        for given in (None, held)
    )
    assert free[1] == 0 < guided[1]


def test_other_weights_files_get_a_sentence(tmp_path):
    path = tmp_path / "model.safetensors"
    with pytest.raises(LipwrightError, match="missing or damaged"):
        encoder_weights(tmp_path, silently)
    save_file({FINGERPRINT[0]: np.ones(768, np.float32)}, path)
    with pytest.raises(LipwrightError, match="another model"):
        encoder_weights(tmp_path, silently)
    with pytest.raises(LipwrightError, match="not a Lipwright model"):
        styles(path)
    save_file({}, path, {"lipwright": json.dumps({"version": 99})})
    with pytest.raises(LipwrightError, match="newer"):
        styles(path)
