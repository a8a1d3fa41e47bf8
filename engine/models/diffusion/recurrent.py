"""A GRU with as many weights as the Transformer that it stands in for, and like it reading both ways."""

from torch import Tensor, nn


class Recurrent(nn.Module):
    """Batch by time by `inputs`, to batch by time by `outputs`."""

    reach = 150
    """It has no bound, but is trained on excerpts shorter than this."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        state = width * 7 // 8
        self.embed = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width))
        self.layers = nn.GRU(width, state, 2, batch_first=True, bidirectional=True)
        self.read = nn.Linear(2 * state, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.read(self.layers(self.embed(x))[0])
