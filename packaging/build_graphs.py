"""Export the default model's encoder, in int8, for ONNX Runtime. Run it whenever those weights change."""

from lipwright.engine.models.description import DEFAULT_MODEL, model_file
from lipwright.engine.models.diffusion.model import DiffusionModel
from lipwright.engine.models.encoders.whisper import BANDS
from lipwright.engine.models.onnx import export_int8
from lipwright.engine.system.files import replacing

if __name__ == "__main__":
    weights = model_file(DEFAULT_MODEL)
    with replacing(weights.with_suffix(".onnx")) as draft:
        draft.write_bytes(export_int8(DiffusionModel.load(weights).encoder, 2 * BANDS + 1))
