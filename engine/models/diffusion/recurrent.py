"""A bidirectional GRU with as many weights as the Transformer that it replaces."""

from torch import Tensor, nn


class Recurrent(nn.Module):
    """A GRU from (B, T, `inputs`) to (B, T, `outputs`)."""

    reach = 150
    """Frames of context. A GRU's is unbounded, but it is trained on excerpts shorter than this."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        state = width * 7 // 8
        self.embed = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width))
        self.layers = nn.GRU(width, state, 2, batch_first=True, bidirectional=True)
        self.read = nn.Linear(2 * state, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.read(self.layers(self.embed(x))[0])
