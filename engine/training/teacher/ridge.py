"""Ridge regression, fitted from sums so that its examples need not be in memory together."""

import torch
from torch import Tensor
from torch.nn import functional


class Ridge:
    weights: Tensor
    bias: Tensor

    def __init__(self) -> None:
        self.covariance = self.product = torch.zeros(())

    def add(self, features: Tensor, targets: Tensor, weight: float = 1) -> None:
        """Count (N, C) features and their (N, D) targets among the examples."""
        x = functional.pad(features.float(), (0, 1), value=1)
        self.covariance, self.product = self.covariance + weight * x.T @ x, self.product + weight * x.T @ targets

    def solve(self, penalty: float) -> None:
        """Fit the weights. `penalty` is relative to each feature's variance."""
        count = self.covariance[-1, -1]
        mean, target = self.covariance[-1, :-1] / count, self.product[-1] / count
        covariance = self.covariance[:-1, :-1] / count - mean.outer(mean)
        spread = covariance.diag() + 1e-3 * covariance.diag().mean()
        product = self.product[:-1] / count - mean.outer(target)
        self.weights = torch.linalg.solve(covariance + penalty * spread.diag(), product)
        self.bias = target - mean @ self.weights

    def __call__(self, features: Tensor) -> Tensor:
        return features.float() @ self.weights + self.bias
