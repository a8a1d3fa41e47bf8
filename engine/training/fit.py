"""The training loop, which resumes from its checkpoint."""

import copy
import math
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import nn
from torch.optim import Optimizer

from ..files import replacing
from ..progress import Progress
from .history import History

CHECKPOINT_EVERY = 100
WARM_UP = 0.03
REPORTS = 10
"""How often in a run the average is validated and the losses are plotted."""

Student = TypeVar("Student", bound=nn.Module)


class Lesson(nn.Module, Generic[Student]):
    """Called with the running average of its student and the share of training done, it gives one step's losses."""

    learning_rate = 1.7e-3

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        return [torch.optim.AdamW(learned, self.learning_rate, betas=(0.9, 0.98), weight_decay=0.06, fused=True)]

    def pace(self, done: float) -> float:
        """The share of the learning rate that applies."""
        return min(done / WARM_UP, 1) * (0.51 + 0.49 * math.cos(math.pi * done))

    def validate(self, average: Student) -> dict[str, float]:
        """Losses on held-out data, if the lesson has any."""
        return {}


def fit(lesson: Lesson[Student], steps: int, checkpoint: Path, progress: Progress, plot: Path | None = None) -> Student:
    """Returns a running average of the student's weights. `plot` is a picture of the losses, redrawn as they fall."""
    average = copy.deepcopy(lesson.student).requires_grad_(False).eval()
    learned = [parameter for parameter in lesson.parameters() if parameter.requires_grad]
    optimisers = lesson.optimisers(learned)
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    parts: dict[str, nn.Module | Optimizer] = {"lesson": lesson, "average": average}
    parts |= {f"optimiser {index}": optimiser for index, optimiser in enumerate(optimisers)}
    first, history = 0, History()
    if checkpoint.exists():
        saved = torch.load(checkpoint, torch.get_default_device(), weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        first, history = saved["step"], History(**saved["history"])
        torch.manual_seed(first)

    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    pairs = zip(average.parameters(), lesson.student.parameters(), strict=True)
    slow, quick = zip(*(pair for pair in pairs if pair[1].requires_grad), strict=True)
    for step in range(first + 1, steps + 1):
        done = step / steps
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * lesson.pace(done)
        losses = lesson(average, done)
        lesson.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        for optimiser in optimisers:
            optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(slow, quick, max(10 / (step + 10), 0.003))
            history.trained(step, {name: loss.item() for name, loss in losses.items()})
            if plot and (step == steps or step % max(steps // REPORTS, REPORTS) == 0):
                history.validated(step, lesson.validate(average))
                history.plot(plot, type(lesson).__name__)
        if step % CHECKPOINT_EVERY == 0:
            history.log(step, CHECKPOINT_EVERY)
            state = {name: part.state_dict() for name, part in parts.items()}
            with replacing(checkpoint) as draft:
                torch.save(state | {"step": step, "history": vars(history)}, draft)
        progress(type(lesson).__name__, done)
    return average
