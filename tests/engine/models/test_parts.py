import json
import os
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from lipwright.engine.errors import LipwrightError
from lipwright.engine.models.description import styles
from lipwright.engine.models.diffusion.sampler import sample
from lipwright.engine.models.encoders.convolutional import Convolutional
from lipwright.engine.models.encoders.hub import download
from lipwright.engine.models.encoders.mel import BANDS
from lipwright.engine.models.encoders.wav2vec2 import CHECKPOINT, FINGERPRINT, wav2vec2_weights
from lipwright.engine.models.frames import windows
from lipwright.engine.models.parallel import parallel_map
from lipwright.engine.models.speech_model import Held
from lipwright.engine.models.transformer import Transformer
from lipwright.engine.progress import CancelledError, silently


@given(st.integers(1, 5000), st.integers(1, 700), st.integers(0, 90))
def test_windows_cover_every_frame_once_with_context(frames, longest, context):
    every = np.arange(frames)
    pieces = [every[span][kept] for span, kept in windows(frames, longest, context)]
    assert np.array_equal(np.concatenate(pieces), every)
    assert max(map(len, pieces)) <= longest
    assert all(span.start == 0 or kept.start >= context for span, kept in windows(frames, longest, context))


@pytest.mark.parametrize(
    ("build", "inputs"),
    [(lambda: Transformer(5, 64, 2, 3, 0), 5), (lambda: Convolutional(3), 2 * BANDS + 1)],
    ids=["attention", "convolutional"],
)
def test_an_output_depends_on_nothing_beyond_its_reach(build, inputs):
    torch.manual_seed(0)
    network, x = build().eval(), torch.rand(1, 400, inputs)
    first = (200 - network.reach) // 2 * 2
    with torch.no_grad():
        whole, part = network(x), network(x[:, first : 201 + network.reach])
    assert torch.allclose(whole[:, 200], part[:, 200 - first], atol=1e-4)
    assert not torch.allclose(whole[:, first], part[:, 0], atol=1e-4)


def test_onnx_runtime_is_told_to_report_nothing(tmp_path):
    """Left to itself it makes an identifier of the machine, and a queue of events for Microsoft."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "CI", "XDG_"))}
    script = "from lipwright.engine import Performer; import sys; Performer(device='cpu'); sys.modules['onnxruntime']"
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_a_download_stops_when_progress_says_so_and_is_of_one_revision(monkeypatch):
    def fetch(repository, file, revision, token, tqdm_class):
        assert revision == CHECKPOINT.revision and huggingface_hub.constants.HF_HUB_DISABLE_XET
        tqdm_class(total=10).update(1)

    def cancel(task, done):
        raise CancelledError

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", fetch)
    with pytest.raises(CancelledError):
        download(CHECKPOINT, cancel)


def test_pieces_come_back_in_order_from_one_core_each_and_leave_the_callers_threads_alone():
    threads = torch.get_num_threads()

    def work(piece):
        return piece, torch.get_num_threads(), torch.is_grad_enabled()

    assert list(parallel_map(work, range(9), torch.device("cpu"))) == [(piece, 1, False) for piece in range(9)]
    assert torch.get_num_threads() == threads


def test_the_full_schedule_samples_what_the_denoiser_knows():
    """For standard normal data the best denoiser is known. Noising afresh at each step halves the variance."""
    generator = torch.Generator().manual_seed(0)
    drawn = sample(
        lambda noisy, signal: signal.sqrt() * noisy, lambda step: torch.randn(4000, generator=generator), 1000
    )
    assert drawn.mean().item() == pytest.approx(0, abs=0.05)
    assert drawn.var().item() == pytest.approx(0.5, abs=0.05)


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
        wav2vec2_weights(tmp_path, silently)
    save_file({FINGERPRINT[0]: np.ones(768, np.float32)}, path)
    with pytest.raises(LipwrightError, match="another model"):
        wav2vec2_weights(tmp_path, silently)
    with pytest.raises(LipwrightError, match="not a Lipwright model"):
        styles(path)
    save_file({}, path, {"lipwright": json.dumps({"version": 99})})
    with pytest.raises(LipwrightError, match="newer"):
        styles(path)
