"""Running a torch module in int8 on a CPU, as a graph that is generated from it for ONNX Runtime."""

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

Function = Callable[[Tensor], Tensor]


def export_int8(module: nn.Module, inputs: int) -> bytes:
    """Export a module that takes (1, T, `inputs`), with its linear layers in int8."""
    onnx, _ = import_extra("onnx", "train"), import_extra("onnxscript", "train")
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)  # Both libraries give advice that does not apply.
        try:
            example, shapes = torch.zeros(1, 100, inputs), ({1: torch.export.Dim.DYNAMIC},)
            program = torch.onnx.export(
                module.eval(), (example,), dynamic_shapes=shapes, input_names=["x"], verbose=False
            )
            assert program is not None
            model = program.model_proto
            for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
                del part.metadata_props[:]  # They hold stack traces, with the paths of this machine.
            del model.graph.value_info[:]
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
    return lambda x: torch.from_numpy(session.run(None, {"x": x.numpy()})[0])
