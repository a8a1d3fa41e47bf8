"""A Transformer whose self-attention is masked to nearby frames, so that its cost is linear in time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

REACH = 12
"""The frames each way that one layer attends to."""
HEAD_WIDTH = 32


class LocalAttention(nn.Module):
    distance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        offsets = torch.arange(-REACH, REACH + 1)
        # Each head starts out with a range of its own, from one frame to all that it can reach.
        self.bias = nn.Parameter(-offsets.abs() * torch.logspace(0, -1.5, self.heads)[:, None])
        distance = torch.arange(-REACH, 2 * REACH) - torch.arange(REACH)[:, None]
        self.register_buffer("distance", distance, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Time is cut into blocks, and each attends to itself and its two neighbours."""
        frames = x.shape[1]
        padded = functional.pad(self.project(x), (0, 0, REACH, REACH + -frames % REACH))
        query, key, value = padded.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = query[:, :, REACH:-REACH].unflatten(2, (-1, REACH))
        key, value = key.unfold(2, 3 * REACH, REACH), value.unfold(2, 3 * REACH, REACH)
        bias = self.bias[:, self.distance.clamp(-REACH, REACH) + REACH]
        mask = bias.masked_fill(self.distance.abs() > REACH, -torch.inf)[:, None]
        attended = torch.softmax(query @ key * HEAD_WIDTH**-0.5 + mask, -1) @ value.mT
        return self.merge(attended.flatten(2, 3)[:, :, :frames].transpose(1, 2).flatten(2))


class Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(width), LocalAttention(width), nn.Dropout(dropout))
        self.feed = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attend(x)
        return x + self.feed(x)


class Transformer(nn.Module):
    """Batch by time by `inputs`, to batch by time by `outputs`."""

    def __init__(self, inputs: int, width: int, depth: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.neighbours = nn.Conv1d(width, width, 5, padding=2, groups=width)
        self.layers = nn.Sequential(*(Layer(width, dropout) for _ in range(depth)))
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))
        self.reach = depth * REACH + 2
        """The frames each way that an output depends on."""

    def forward(self, x: Tensor) -> Tensor:
        x = self.embed(x)
        return self.read(self.layers(x + self.neighbours(x.mT).mT))
