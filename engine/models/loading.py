"""Loading a model of either family."""

import os
from pathlib import Path

from .description import describe, shipped_models
from .diffusion.model import DiffusionModel
from .formant.model import FormantModel
from .speech_model import SpeechModel


def load_model(path: Path) -> SpeechModel:
    model = (FormantModel if describe(path).kind == "formant" else DiffusionModel).load(path)
    # A graph is a program, so none is run from outside the package.
    if path in shipped_models().values() and os.environ.get("LIPWRIGHT_PRECISION") != "float32":
        model.use_graphs(path)
    return model
