"""The training loop, which resumes from its checkpoint."""

import copy
import math
import time
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.swa_utils import get_ema_multi_avg_fn

from ..progress import Progress
from ..system.files import replacing
from .history import History

CHECKPOINT_SECONDS = 60
WARM_UP = 0.03
REPORTS = 10
"""How many times in a run the moving average is validated and the losses are plotted."""
CHOSEN_FROM = 0.75
"""The fraction of a run before which no weights are chosen: what validation does not measure is still being learned."""

Student = TypeVar("Student", bound=nn.Module)


class Stage(nn.Module, Generic[Student]):
    """A training stage. Called with the model's moving average and the fraction done, it returns one step's losses."""

    learning_rate = 1.7e-3
    criterion: str | None = None
    """The validation figure whose highest value chooses the weights. With none, the last weights are kept."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        return [torch.optim.AdamW(learned, self.learning_rate, betas=(0.9, 0.98), weight_decay=0.06, fused=True)]

    def schedule(self, done: float) -> float:
        """Return the share of the learning rate that applies."""
        return min(done / WARM_UP, 1) * (0.51 + 0.49 * math.cos(math.pi * done))

    def validate(self, average: Student) -> dict[str, float]:
        """Measure the moving average on held-out data, if the stage has any."""
        return {}


def mixed_precision() -> torch.autocast:
    """Compute matrix products in bfloat16, on CUDA and on a CPU that has instructions for it."""
    device = torch.get_default_device().type
    is_fast = device == "cuda" or (device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False))
    return torch.autocast("cuda" if device == "cuda" else "cpu", torch.bfloat16, enabled=is_fast)


def linear_decay(done: float) -> float:
    """Warm up, hold the learning rate, and let it fall in a line over the last 70%."""
    return min(done / WARM_UP, 1, 0.01 + (1 - done) / 0.7)


def fit(stage: Stage[Student], steps: int, checkpoint: Path, progress: Progress, plot: Path | None = None) -> Student:
    """Train, and return a moving average of the student's weights. `plot` is a picture of the losses."""
    average = copy.deepcopy(stage.student).requires_grad_(False).eval()
    best = copy.deepcopy(average) if stage.criterion else average
    learned = [parameter for parameter in stage.parameters() if parameter.requires_grad]
    optimisers = stage.optimisers(learned)
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    parts: dict[str, nn.Module | Optimizer] = {"stage": stage, "average": average, "best": best}
    parts |= {f"optimiser {index}": optimiser for index, optimiser in enumerate(optimisers)}
    first, history = 0, History()
    if checkpoint.exists():
        saved = torch.load(checkpoint, torch.get_default_device(), weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        first, history = saved["step"], History(**saved["history"])
        torch.manual_seed(first)

    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    pairs = zip(average.parameters(), stage.student.parameters(), strict=True)
    slow, quick = map(list, zip(*(pair for pair in pairs if pair[1].requires_grad), strict=True))
    unread: dict[int, dict[str, Tensor]] = {}  # Reading a loss waits for the GPU, so it is put off until a checkpoint.
    saved_at, saved_step = time.monotonic(), first
    for step in range(first + 1, steps + 1):
        done = step / steps
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * stage.schedule(done)
        losses = stage(average, done)
        stage.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        for optimiser in optimisers:
            optimiser.step()
        get_ema_multi_avg_fn(1 - max(10 / (step + 10), 0.003))(slow, quick, step)
        unread[step] = {name: loss.detach() for name, loss in losses.items()}

        reporting = step == steps or step % max(steps // REPORTS, REPORTS) == 0
        saving = step == steps or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
        if reporting or saving:
            for number, late in unread.items():
                history.trained(number, {name: loss.item() for name, loss in late.items()})
            unread.clear()
        if reporting:
            with torch.no_grad():
                history.validated(step, stage.validate(average))
            if stage.criterion and history.is_at_best(stage.criterion, CHOSEN_FROM * steps):
                best.load_state_dict(average.state_dict())
            if plot:
                history.plot(plot, type(stage).__name__)
        if saving:
            history.log(step, step - saved_step)
            state = {name: part.state_dict() for name, part in parts.items()}
            with replacing(checkpoint) as draft:
                torch.save(state | {"step": step, "history": vars(history)}, draft)
            saved_at, saved_step = time.monotonic(), step
        progress(type(stage).__name__, done)
    return best
