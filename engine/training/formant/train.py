"""`lipwright train --model formant`: from the training set and a diffusion model to the formant model."""

from pathlib import Path

import torch
from scipy.cluster.hierarchy import leaves_list, linkage
from torch import Tensor

from ...models.diffusion.network import Network
from ...models.formant.network import FormantNetwork
from ...models.formant.regression import resting
from ...models.frames import HOP
from ...models.styles import Style
from ...progress import Progress
from ..corpus.tape import TICK, Tape
from ..fit import fit
from .lesson import SHARES, STRETCH, Regression
from .shots import act_out

STEPS = 4800
CANDIDATES = 100
CALM = Style("natural", "The mean of the calmest learned states.")


def train_formant(
    tape: Tape,
    teacher: Network,
    widths: tuple[int, int],
    steps: int | None,
    checkpoint: Path,
    progress: Progress,
    plot: Path,
) -> FormantNetwork:
    """The tape holds what the teacher heard in the groups of `SHARES`."""
    lesson = Regression(FormantNetwork((CALM,), widths), tape, act_out(tape, teacher, progress))
    network = fit(lesson, steps or STEPS, checkpoint, progress, plot)
    ticks = torch.cat([torch.arange(tape.groups[name][0], sum(tape.groups[name]), 100) for name in SHARES])
    network.states = candidates(network, lesson.states.detach()[(ticks * TICK // HOP // STRETCH).unique()])
    network.subjects.weight[0] = network.states[0]
    return network


@torch.no_grad()
def candidates(network: FormantNetwork, states: Tensor) -> Tensor:
    """A calm state, and then learned ones that lie as far apart as can be, with alike faces side by side."""
    expression = resting(network, states).norm(dim=1)
    chosen = states[expression <= expression.quantile(0.25)].mean(0, keepdim=True)
    for _ in range(min(CANDIDATES - 1, len(states))):
        chosen = torch.cat([chosen, states[None, torch.cdist(states, chosen).amin(1).argmax()]])
    calm, others = chosen[:1], chosen[1:]
    alike = leaves_list(linkage(resting(network, others).cpu().double().numpy(), "average", optimal_ordering=True))
    return torch.cat([calm, others[alike.tolist()]])
