"""The network that a recipe starts from."""

from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor

from ...direction import EMOTIONS
from ...face.channels import COLUMN, VISEMES, sides
from ...models.description import Description, Style, model_file
from ...models.diffusion.design import Design
from ...models.diffusion.model import DiffusionModel
from ...models.encoders.pretrained import Pretrained
from ...models.encoders.wav2vec2 import CHECKPOINT
from .lines import FURTHER, TrainingLine
from .recipe import Recipe

STILL = 0.02
"""A shape whose weight deviates less than this is not worth a channel."""


def student_for(lines: Sequence[TrainingLine], recipe: Recipe, encoder: Pretrained | None) -> DiffusionModel:
    """Build a model with a style for each subject, most footage first, and the shapes and emotions in the lines."""
    seconds: dict[str, float] = {}
    for line in lines:
        seconds[line.label.subject] = seconds.get(line.label.subject, 0) + float(line.recording.duration)
    ranked = sorted(seconds, key=seconds.__getitem__, reverse=True)
    styles = tuple(Style(name, f"Learned from {seconds[name]:,.0f} s of this speaker.") for name in ranked)
    deviation = np.concatenate([line.weights for line in lines]).std(0)
    further = tuple(name for name in FURTHER if max(deviation[COLUMN[side]] for side in sides(name)) > STILL)
    emotions = tuple(name for name in EMOTIONS if any(line.label.mix.get(name) for line in lines))
    if not recipe.fresh:
        return adapted(DiffusionModel.load(model_file(recipe.tutor)), styles, further, emotions)
    design = Design(
        further,
        emotions,
        0,
        decoder=recipe.decoder,
        diffusion=recipe.diffusion,
        encoder=encoder.layout if encoder else None,
    )
    student = DiffusionModel(Description(styles, "pretrained" if encoder else "wav2vec2", design))
    if encoder:
        student.pretrained = encoder.requires_grad_(False)
        encoder.layers.requires_grad_(recipe.tune_encoder)
    return student


def encoder_for(recipe: Recipe) -> Pretrained | None:
    """Load the recipe's encoder. None stands for the usual one, frozen, which the model's file need not hold."""
    return Pretrained.named(recipe.encoder or CHECKPOINT.repository) if recipe.encoder or recipe.tune_encoder else None


def adapted(
    base_model: DiffusionModel, styles: tuple[Style, ...], further: tuple[str, ...], emotions: tuple[str, ...]
) -> DiffusionModel:
    """Build a model whose styles all start as the base model's default, with its further shapes at rest."""

    def widened(tensor: Tensor, axis: int, kept: int = 0) -> Tensor:
        """Insert zeros for the further shapes, before the last `kept` places of an axis."""
        before, after = tensor.tensor_split([tensor.shape[axis] - kept], axis)
        shape = [*tensor.shape[:axis], len(further), *tensor.shape[axis + 1 :]]
        return torch.cat([before, tensor.new_zeros(shape), after], axis)

    design = msgspec.structs.replace(base_model.design, further=further, emotions=emotions)
    student, weights = DiffusionModel(Description(styles, base_model.description.kind, design)), base_model.state_dict()
    weights["subjects.weight"] = weights["subjects.weight"][:1].repeat(len(styles), 1)
    weights["denoiser.embed.weight"] = widened(weights["denoiser.embed.weight"], 1, kept=2)
    weights["poses.weight"] = widened(weights["poses.weight"].unflatten(0, (len(VISEMES), -1)), 1).flatten(0, 1)
    for name in ("denoiser.read.1.weight", "denoiser.read.1.bias", "gains.weight"):
        weights[name] = widened(weights[name], 0)
    student.load_state_dict(student.state_dict() | weights)
    student.encoder.requires_grad_(False)
    return student
