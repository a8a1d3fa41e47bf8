"""Export the default model for ONNX Runtime, with its encoder in int8. Run it whenever those weights change."""

import torch
from torch import Tensor, nn

from lipwright.engine.models.description import DEFAULT_MODEL, model_file
from lipwright.engine.models.diffusion.model import STYLE_WIDTH, DiffusionModel
from lipwright.engine.models.encoders.whisper import BANDS
from lipwright.engine.models.onnx import EXAMPLE_FRAMES, export_graph, graph_file
from lipwright.engine.system.files import replacing


class DenoisingStep(nn.Module):
    def __init__(self, model: DiffusionModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, noisy: Tensor, signal: Tensor, conditioning: Tensor, subject: Tensor) -> Tensor:
        return self.model.denoise(noisy, signal, conditioning, subject)


def frames(width: int) -> Tensor:
    return torch.zeros(1, EXAMPLE_FRAMES, width)


if __name__ == "__main__":
    model = DiffusionModel.load(weights := model_file(DEFAULT_MODEL))
    step = frames(model.channels), torch.zeros(()), frames(model.conditioning_width), torch.zeros(1, 1, STYLE_WIDTH)
    graphs = {
        "encoder": export_graph(model.encoder, frames(2 * BANDS + 1), int8=True),
        "denoiser": export_graph(DenoisingStep(model), *step),
    }
    for part, graph in graphs.items():
        with replacing(graph_file(weights, part)) as draft:
            draft.write_bytes(graph)
