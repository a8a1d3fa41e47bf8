"""The formant model's training stage. It also learns an emotional state for every segment of the training set."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW, Optimizer

from ...face.channels import SHAPES
from ...models.encoders.loudness import levelled
from ...models.formant.autocorrelation import SPAN, STEP, Autocorrelation
from ...models.formant.model import COLUMNS, COMPONENTS, STATE, FormantModel
from ...models.frames import widened
from ..augmentation.batches import SHARES
from ..augmentation.corrupt import corrupted
from ..augmentation.random import bernoulli
from ..corpus.dataset import TICK, TICKS, Dataset, Labels
from ..fit import Stage, linear_decay
from ..muon import Muon
from ..stages.losses import LipLoss, with_guesses
from .shots import SHOT

EXCERPTS, CORRUPTED, LENGTH = 12, 5, 256
"""The excerpts in a batch, how many are corrupted (the first has no voice at all), and the ticks in each."""
STRIDE = 2
"""Only every second window is trained on. The others would double the cost and add little."""
STRETCH = SHOT // 3
"""The frames that share a state."""
STATE_SCALE = 2.5
"""The scale from weights to states, which makes states about as large as the audio features."""
CONTACT = {"closed": 0.39, "wrongly closed": 0.36, "open": 0.6, "crossed": 1.0}
"""Factors on the costs of `LipLoss`. At the full cost, this small network closes on many other sounds."""
COSTS = {"position": 1.0, "motion": 3.0, "state": 0.02, "phones": 0.6, **CONTACT}
EARLY_COSTS, EARLY = COSTS | {"closed": 0.16}, 0.3
"""For this fraction of the run a missed closure costs less, while the network learns to detect one."""


class FormantBatch(NamedTuple):
    """A batch whose tensors are (B, columns, ...) or (B, windows, ...)."""

    columns: Tensor
    labels: Labels
    faces: Tensor
    stretches: Tensor


class Regression(Stage[FormantModel]):
    learning_rate = 3e-3

    def __init__(self, student: FormantModel, dataset: Dataset, faces: Tensor) -> None:
        super().__init__(student)
        self.dataset, self.faces, self.encoder = dataset, faces, Autocorrelation(faces.device)
        self.lips = LipLoss(np.eye(len(SHAPES), dtype=np.float32))
        self.states = nn.Parameter(start_from_pca(student, faces))
        student.subjects.requires_grad_(False)

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        student = self.student
        matrices = [layer.weight for layer in (*student.formant[1:], *student.articulation)]
        output = [*student.components.parameters(), *student.shapes.parameters()]
        apart = {self.states, *matrices, *output}
        # Each state is seldom sampled, so Adam needs a long memory of its gradient's size.
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in learned if weight not in apart]},
            {"params": output, "lr": self.learning_rate / 3},
            {"params": [self.states], "lr": 0.003, "betas": (0.9, 0.999)},
        ]
        others = AdamW(groups, self.learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
        return [Muon(matrices, self.learning_rate, weight_decay=0.06), others]

    def schedule(self, done: float) -> float:
        return linear_decay(done)

    def forward(self, average: FormantModel, done: float) -> dict[str, Tensor]:
        student, batch = self.student, self.batch()
        states = functional.embedding(batch.stretches, self.states)
        articulated = student.articulate(student.formants(batch.columns), states, stride=STRIDE)
        phones = batch.labels.targets()
        losses = {"phones": functional.cross_entropy(student.phones(articulated).mT, phones.mT)}

        faces, wanted = student.face(articulated[1:]), batch.faces[1:]
        # A weight that should be 0 may fall below it, so that an unused shape is quite still once it is clipped.
        faces = faces.where(wanted > 0.01, faces.relu())
        gap, width = ((faces - wanted) @ self.lips.effects).split(1, 2)
        error = torch.cat([1.2 * (faces - wanted), gap / 3, width / 5], 2)
        change = functional.embedding((batch.stretches[:, 0] - 1).relu(), self.states) - states[:, 0]
        losses |= {
            "position": error.square().sum(2).mean(),
            "motion": error.diff(dim=1).square().sum(2).mean(),
            # Divided by the states' size, or shrinking them would do as well as smoothing them.
            "state": change.square().mean() / (states[:, 0].square().mean() + 1e-3),
            **self.lips.contact(student, faces, with_guesses(batch.labels.phone, phones)[1:], batch.labels.segment[1:]),
        }
        return {name: cost * losses[name] for name, cost in (EARLY_COSTS if done < EARLY else COSTS).items()}

    def batch(self) -> FormantBatch:
        dataset, excerpts = self.dataset, self.dataset.excerpts(SHARES, EXCERPTS, LENGTH)
        # Some lines lie in digital silence, as a noise gate leaves them.
        sounding = widened((excerpts.labels().targets()[..., 0] < 0.5).float(), 3).bool()
        voiced = torch.arange(EXCERPTS)[:, None] > 0
        sound = excerpts.sound() * (voiced & (sounding | bernoulli(0.8, EXCERPTS, 1))).repeat_interleave(TICK, 1)
        sound[:CORRUPTED] = corrupted(sound[:CORRUPTED], dataset.excerpts({"music": 1.0}, CORRUPTED, LENGTH).sound())
        columns = self.encoder.columns(levelled(sound)[0], STEP)

        firsts = torch.arange(0, columns.shape[1] - COLUMNS + 1, STRIDE)
        along = excerpts.speed * ((firsts + (COLUMNS - 1) / 2) * STEP + SPAN / 2) / TICK
        ticks = excerpts.place(along.long())
        frames, fraction = (ticks // TICKS).clamp(max=len(self.faces) - 2), (ticks % TICKS + along.frac()) / TICKS
        faces = torch.lerp(self.faces[frames].float(), self.faces[frames + 1].float(), fraction[..., None])
        return FormantBatch(columns, dataset.labels(ticks).silenced(voiced), faces, frames // STRETCH)


@torch.no_grad()
def start_from_pca(network: FormantModel, faces: Tensor) -> Tensor:
    """Set the last layer to the faces' principal components, and return initial states from each segment's mean.

    A random state would need more updates than a short run gives it.
    """
    means = torch.stack([stretch.float().mean(0) for stretch in faces.split(STRETCH)])
    of_faces, of_means = principal(faces[::7].float(), COMPONENTS), principal(means, STATE)
    network.shapes.weight.copy_(of_faces / STATE_SCALE)
    network.shapes.bias.copy_(means.mean(0))
    network.components.weight.mul_(0.1)[:, -STATE:] = of_faces.T @ of_means
    network.components.bias.zero_()
    return STATE_SCALE * (means - means.mean(0)) @ of_means


def principal(rows: Tensor, count: int) -> Tensor:
    return torch.linalg.eigh(rows.T.cov(correction=0)).eigenvectors.flip(1)[:, :count]
