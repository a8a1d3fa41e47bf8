"""A Transformer whose self-attention is masked to nearby frames, so that its cost is linear in time."""

import torch
from torch import Tensor, nn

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
        count, frames, _ = x.shape
        blocks = -(-frames // REACH) + 1
        # Every head of every excerpt is laid end to end, with gaps between, so that the blocks need no copies.
        laid = x.new_zeros(3, (count * self.heads * blocks + 2) * REACH, HEAD_WIDTH)
        heads = laid[:, REACH:-REACH].unflatten(1, (count, self.heads, -1))
        heads[:, :, :, :frames] = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = laid
        scores = query[REACH:-REACH].unflatten(0, (-1, REACH)) @ key.unfold(0, 3 * REACH, REACH)
        bias = self.bias[:, self.distance.clamp(-REACH, REACH) + REACH]
        mask = bias.masked_fill(self.distance.abs() > REACH, -torch.inf)[:, None]
        scores = mask.add(scores.unflatten(0, (count, self.heads, -1)), alpha=HEAD_WIDTH**-0.5)
        attended = scores.softmax(-1).flatten(0, 2) @ value.unfold(0, 3 * REACH, REACH).mT
        return self.merge(attended.view(count, self.heads, -1, HEAD_WIDTH)[:, :, :frames].transpose(1, 2).flatten(2))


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
