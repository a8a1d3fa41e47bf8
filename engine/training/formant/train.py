"""`lipwright train --model formant`: from the training set and a diffusion model to the formant model."""

from pathlib import Path

import torch
from scipy.cluster.hierarchy import leaves_list, linkage
from torch import Tensor

from ...models.description import Style
from ...models.devices import choose_device
from ...models.formant.model import FormantModel
from ...models.performer import Performer
from ...progress import Progress
from ..augmentation.batches import SHARES
from ..corpus.dataset import TICKS
from ..corpus.store import Store
from ..fit import fit
from ..history import plot_file
from .regression import STRETCH, Regression
from .shots import make_targets

STEPS = 4800
CANDIDATES = 100
CALM = Style("natural", "The mean of the calmest learned states.")


def train_formant(
    store: Store,
    teacher: Path,
    output: Path,
    widths: tuple[int, int],
    steps: int | None,
    device: str,
    progress: Progress,
) -> None:
    """Train on the takes of the diffusion model `teacher`. The same call resumes an interrupted run."""
    performer, steps = Performer(teacher, device, None, progress), steps or STEPS
    dataset, faces = make_targets(store, performer, progress)
    checkpoint = store.folder / f"formant-{performer.model_id}-{widths[0]}-{widths[1]}-{steps}.pt"
    torch.manual_seed(0)
    with choose_device(device) as chosen:
        stage = Regression(FormantModel((CALM,), widths), dataset, faces.to(chosen))
        network = fit(stage, steps, checkpoint, progress, plot_file(output))
        ticks = torch.cat([torch.arange(dataset.groups[name][0], sum(dataset.groups[name]), 100) for name in SHARES])
        network.states = candidates(network, stage.states.detach()[(ticks // TICKS // STRETCH).unique()])
    network.subjects.weight[0] = network.states[0]
    network.save(output)


@torch.no_grad()
def candidates(network: FormantModel, states: Tensor) -> Tensor:
    """Choose a calm state, then learned ones by farthest-point sampling, with similar faces adjacent."""
    expression = network.resting(states).norm(dim=1)
    chosen = states[expression <= expression.quantile(0.25)].mean(0, keepdim=True)
    for _ in range(min(CANDIDATES - 1, len(states))):
        chosen = torch.cat([chosen, states[None, torch.cdist(states, chosen).amin(1).argmax()]])
    calm, others = chosen[:1], chosen[1:]
    alike = leaves_list(linkage(network.resting(others).cpu().double().numpy(), "average", optimal_ordering=True))
    return torch.cat([calm, others[alike.tolist()]])
