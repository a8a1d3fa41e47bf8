"""Any wav2vec 2.0 or HuBERT checkpoint as a trainable encoder. Needs `transformers`, which is slow to import."""

import math
from typing import Any, Self

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...errors import LipwrightError, import_extra
from ..diffusion.design import Layout
from ..frames import HOP
from .wav2vec2 import FIELD


class Pretrained(nn.Module):
    """An encoder whose features are the outputs of its middle layer and its last."""

    def __init__(self, layout: Layout, model: Any = None) -> None:
        super().__init__()
        self.layout, self.width = layout, 2 * layout.hidden_size
        model = model or architecture(layout)(configuration(layout))
        self.convolutions, self.projection = model.feature_extractor, model.feature_projection
        self.position, self.layers = model.encoder.pos_conv_embed, model.encoder.layers
        # The large layouts normalise before each layer, and the base ones after.
        self.input_norm = nn.Identity() if layout.do_stable_layer_norm else model.encoder.layer_norm

    @classmethod
    def named(cls, name: str) -> Self:
        """Load a checkpoint's first third, which separates phones best. `name` is a folder or a name on the hub."""
        transformers = import_extra("transformers", "train")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            settings, _ = transformers.PretrainedConfig.get_config_dict(name)
            if settings.get("model_type") not in ("wav2vec2", "hubert"):
                raise LipwrightError(f"{name} is not a wav2vec 2.0 or HuBERT checkpoint.")
            defaults = transformers.AutoConfig.for_model(settings["model_type"]).to_dict()
            layout = msgspec.convert(defaults | settings, Layout)
            if math.prod(layout.conv_stride) != HOP:
                raise LipwrightError(f"{name} does not make 50 frames a second from 16 kHz sound.")
            depth = max(layout.num_hidden_layers // 3, min(layout.num_hidden_layers, 2))
            layout = msgspec.structs.replace(layout, num_hidden_layers=depth)
            model, report = architecture(layout).from_pretrained(
                name, config=configuration(layout), dtype=torch.float32, output_loading_info=True
            )
        except LipwrightError:
            raise
        except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
            raise LipwrightError(
                f"The encoder {name} could not be loaded ({type(error).__name__}): "
                "give a folder with its config.json and weights, or its name on the model hub."
            ) from error
        if report["missing_keys"]:
            raise LipwrightError(f"{name} is damaged: it has no weights for {min(report['missing_keys'])}.")
        return cls(layout, model).eval()

    def forward(self, sound: Tensor) -> Tensor:
        """Turn (B, T * HOP) samples into (B, T, `width`) features."""
        return self.attend(self.embed(sound))

    def embed(self, sound: Tensor) -> Tensor:
        """Run everything that comes before the Transformer layers."""
        x = self.projection(self.convolutions(functional.pad(sound, (FIELD // 2, 0))).mT)
        x = x[0] if isinstance(x, tuple) else x
        return self.input_norm(x + self.position(x))

    def attend(self, x: Tensor) -> Tensor:
        outputs = [x := layer(x) for layer in self.layers]
        tapped = torch.stack([outputs[len(outputs) // 2 - 1], outputs[-1]], 2)
        return (functional.layer_norm(tapped, x.shape[2:]) if self.layout.do_stable_layer_norm else tapped).flatten(2)


def architecture(layout: Layout) -> Any:
    transformers = import_extra("transformers", "train")
    return transformers.HubertModel if layout.model_type == "hubert" else transformers.Wav2Vec2Model


def configuration(layout: Layout) -> Any:
    """Build the configuration without time masking, which needs a weight that some checkpoints lack."""
    return import_extra("transformers", "train").AutoConfig.for_model(**msgspec.to_builtins(layout), mask_time_prob=0.0)
