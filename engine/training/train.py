"""`lipwright train`: from a data folder to a weights file."""

from pathlib import Path

import torch

from ..models.devices import choose_device
from ..models.hub import encoder_weights
from ..models.styles import Style
from ..models.wav2vec2 import Wav2Vec2
from ..progress import Progress, silently
from .fit import fit
from .music import SOUNDFONT
from .sources import SUBJECTS
from .tape import Tape

STEPS = 12_000
STYLES = tuple(Style(subject, "Not yet described.") for subject in SUBJECTS)


def train(
    data: Path,
    output: Path,
    work: Path,
    steps: int | None = None,
    device: str = "auto",
    soundfont: Path | None = None,
    prepare_only: bool = False,
    progress: Progress = silently,
) -> None:
    """Each stage keeps its results in `work`, so an interrupted run carries on, here or on another machine."""
    chosen = choose_device(device)
    corpus, checkpoint = work / "corpus", work / "checkpoint.pt"
    if not (corpus / "clips.json").exists():
        from .prepare import prepare

        prepare(data, work, corpus, soundfont or SOUNDFONT, progress)
    if prepare_only:
        return
    encoder = Wav2Vec2(encoder_weights(None, progress), chosen)
    tape = Tape.load(corpus).to(chosen)
    torch.set_float32_matmul_precision("high")
    with chosen:
        network = fit(tape, encoder, STYLES, steps or STEPS, checkpoint, progress)
    network.save(output)
    checkpoint.unlink(missing_ok=True)
