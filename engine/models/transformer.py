"""Transformer layers. Their self-attention can be masked to nearby frames, so that its cost is linear in time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

REACH = 12
"""The frames each way that one masked layer attends to."""


class Attention(nn.Module):
    """Multi-head self-attention over all frames of (B, T, C)."""

    def __init__(self, width: int, head_width: int) -> None:
        super().__init__()
        self.heads, self.head_width = width // head_width, head_width
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.project(x).unflatten(2, (3, self.heads, self.head_width)).permute(2, 0, 3, 1, 4)
        return self.merge(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class LocalAttention(Attention):
    """Self-attention over `REACH` frames each way, with a learned bias for each distance."""

    distance: Tensor

    def __init__(self, width: int, head_width: int) -> None:
        super().__init__(width, head_width)
        offsets = torch.arange(-REACH, REACH + 1)
        # Each head starts out with a range of its own, from one frame to all that it can reach.
        self.bias = nn.Parameter(-offsets.abs() * torch.logspace(0, -1.5, self.heads)[:, None])
        distance = torch.arange(-REACH, 2 * REACH) - torch.arange(REACH)[:, None]
        self.register_buffer("distance", distance, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Cut time into blocks, and let each attend to itself and its two neighbours."""
        count, frames, width = x.shape
        blocks = (frames + REACH - 1) // REACH
        padded = functional.pad(self.project(x), (0, 0, REACH, (blocks + 1) * REACH - frames))
        query, key, value = padded.reshape(count, blocks + 2, REACH, 3, self.heads, -1).permute(3, 0, 1, 4, 2, 5)
        key, value = (torch.cat([part[:, :-2], part[:, 1:-1], part[:, 2:]], 3) for part in (key, value))
        bias = self.bias[:, self.distance.clamp(-REACH, REACH) + REACH]
        scores = query[:, 1:-1] @ key.mT * self.head_width**-0.5 + bias.masked_fill(self.distance.abs() > REACH, -1e4)
        return self.merge(
            (scores.softmax(-1) @ value).transpose(2, 3).reshape(count, blocks * REACH, width)[:, :frames]
        )


class Layer(nn.Module):
    """Attention and a feed-forward network of `hidden` units, each after a normalisation."""

    def __init__(self, attention: Attention, hidden: int, dropout: float = 0) -> None:
        super().__init__()
        width = attention.merge.out_features
        self.attend = nn.Sequential(nn.LayerNorm(width), attention, nn.Dropout(dropout))
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width), nn.Dropout(dropout)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attend(x)
        return x + self.feed(x)


class Transformer(nn.Module):
    """Masked layers from (B, T, `inputs`) to (B, T, `outputs`)."""

    def __init__(self, inputs: int, width: int, depth: int, outputs: int, dropout: float = 0) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.neighbours = nn.Conv1d(width, width, 5, padding=2, groups=width)
        self.layers = nn.Sequential(*(Layer(LocalAttention(width, 32), 2 * width, dropout) for _ in range(depth)))
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))
        self.reach = depth * REACH + 2
        """The frames each way that an output depends on."""

    def forward(self, x: Tensor) -> Tensor:
        x = self.embed(x)
        return self.read(self.layers(x + self.neighbours(x.mT).mT))
