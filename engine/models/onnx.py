"""Running a torch module on a CPU, as a graph that is generated from it for ONNX Runtime."""

import logging
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from ..errors import import_extra

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise ONNX Runtime reports to Microsoft from the moment it is imported.

Function = Callable[..., Tensor]
EXAMPLE_FRAMES = 100


def graph_file(weights: Path, part: str) -> Path:
    return weights.with_suffix(f".{part}.onnx")


def export_graph(module: nn.Module, *examples: Tensor, int8: bool = False) -> bytes:
    """Export a module, with its linear layers in `int8` or not. An axis of `EXAMPLE_FRAMES` may have any length."""
    onnx, _ = import_extra("onnx", "train"), import_extra("onnxscript", "train")
    from onnxruntime.quantization import quantize_dynamic

    shapes = [{1: torch.export.Dim.DYNAMIC} if EXAMPLE_FRAMES in example.shape else None for example in examples]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)  # Both libraries give advice that does not apply.
        try:
            program = torch.onnx.export(module.eval(), examples, dynamic_shapes=shapes, verbose=False)
            assert program is not None
            model = program.model_proto
            for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
                del part.metadata_props[:]  # They hold stack traces, with the paths of this machine.
            del model.graph.value_info[:]
            if not int8:
                return model.SerializeToString()
            onnx.save(model, source := Path(folder, "float32.onnx"))
            # Seven bits of weight cannot overflow the sums of a CPU without VNNI.
            quantize_dynamic(
                source, result := Path(folder, "int8.onnx"), ["MatMul"], per_channel=True, reduce_range=True
            )
        finally:
            logging.disable(logging.NOTSET)
        return result.read_bytes()


def load_graph(graph: bytes) -> Function:
    """Return the exported module as a function. It runs on the calling thread, and several may call it at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]

    def run(*inputs: Tensor) -> Tensor:
        return torch.from_numpy(session.run(None, dict(zip(names, map(Tensor.numpy, inputs), strict=True)))[0])

    return run
