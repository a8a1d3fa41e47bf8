"""The training loop, which resumes from its checkpoint."""

import copy
import logging
import math
from pathlib import Path

import torch
from torch import nn

from ..files import replacing
from ..models.network import Network
from ..progress import Progress

CHECKPOINT_EVERY = 100
LEARNING_RATE = 1.7e-3

log = logging.getLogger(__name__)


class Lesson(nn.Module):
    """Called with the running average of its student and the share of training done, it gives one step's losses."""

    def __init__(self, student: Network) -> None:
        super().__init__()
        self.student = student


def fit(lesson: Lesson, steps: int, checkpoint: Path, progress: Progress) -> Network:
    """Returns a running average of the student's weights."""
    average = copy.deepcopy(lesson.student).requires_grad_(False).eval()
    learned = [parameter for parameter in lesson.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(learned, betas=(0.9, 0.98), weight_decay=0.06, fused=True)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {"lesson": lesson, "average": average, "optimiser": optimiser}
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, torch.get_default_device(), weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        first = saved["step"]
        torch.manual_seed(first)

    slow, quick = tuple(average.parameters()), tuple(lesson.student.parameters())
    for step in range(first + 1, steps + 1):
        done = step / steps
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / 0.03, 1) * (0.51 + 0.49 * math.cos(math.pi * done))
        losses = lesson(average, done)
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(slow, quick, max(10 / (step + 10), 0.003))
        if step % CHECKPOINT_EVERY == 0:
            log.info("step %d: %s", step, ", ".join(f"{name} {loss.item():.3f}" for name, loss in losses.items()))
            with replacing(checkpoint) as draft:
                torch.save({name: part.state_dict() for name, part in parts.items()} | {"step": step}, draft)
        progress(type(lesson).__name__, done)
    return average
