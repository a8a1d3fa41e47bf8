"""Muon (Jordan and others, 2024): momentum, with each matrix's step made orthogonal.

torch's own works in bfloat16, and takes longer than a batch does on a CPU that has no instructions for that.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.92
QUINTIC = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """The optimiser, for matrices and filters. A learning rate moves the weights about as far as it does in AdamW."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                flat = orthogonal(ahead.flatten(1))
                matrix.sub_(flat.reshape(matrix.shape), alpha=0.2 * group["lr"] * max(flat.shape) ** 0.5)


def orthogonal(x: Tensor, rounds: int = 4) -> Tensor:
    """Bring a matrix's singular values near 1, by Newton-Schulz iteration."""
    if x.shape[0] > x.shape[1]:
        return orthogonal(x.T, rounds).T
    # The Gram matrix's norm bounds the largest singular value more tightly than the matrix's own, and saves a round.
    gram = x @ x.T
    bound = gram.norm() + 1e-30
    x, gram = x / bound.sqrt(), gram / bound
    a, b, c = QUINTIC
    for remaining in reversed(range(rounds)):
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
        gram = x @ x.T if remaining else gram
    return x
