"""The training loop, which resumes from its checkpoint."""

import logging
import math
from pathlib import Path

import torch

from ..files import replacing
from ..models.network import Network
from ..models.styles import Style
from ..models.wav2vec2 import Wav2Vec2
from ..progress import Progress
from .batches import batches
from .lesson import Lesson
from .tape import Tape

CHECKPOINT_EVERY = 500

log = logging.getLogger(__name__)


def fit(
    tape: Tape, encoder: Wav2Vec2, styles: tuple[Style, ...], steps: int, checkpoint: Path, progress: Progress
) -> Network:
    """Trains on torch's default device. Returns the running average of the weights, which is also the teacher."""
    torch.manual_seed(0)
    lesson = Lesson(Network(styles))
    rates = (1.5e-3, 5e-3)
    optimiser = torch.optim.AdamW(
        [
            {"params": lesson.student.parameters(), "weight_decay": 0.08},
            {"params": lesson.sketch.parameters(), "weight_decay": 0},
        ],
        betas=(0.9, 0.98),
        fused=True,
    )
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, torch.get_default_device(), weights_only=True)
        lesson.load_state_dict(saved["lesson"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
        torch.manual_seed(first)

    for step, batch in zip(range(first + 1, steps + 1), batches(tape, encoder), strict=False):
        done = step / steps
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / 0.03, 1) * (0.51 + 0.49 * math.cos(math.pi * done))
        losses = lesson(batch, trust=min(max(5 * done - 0.5, 0), 1))
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(lesson.student.parameters(), 1.0)
        optimiser.step()
        lesson.update_teacher(max(10 / (step + 10), 0.003))
        if step % CHECKPOINT_EVERY == 0:
            log.info("step %d: %s", step, ", ".join(f"{name} {loss.item():.3f}" for name, loss in losses.items()))
            with replacing(checkpoint) as draft:
                torch.save({"lesson": lesson.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, draft)
        progress("Training", done)
    return lesson.teacher
