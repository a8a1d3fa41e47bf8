"""Naming states from the contact sheet, which turns them into styles."""

import re
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import nn

from ....errors import LipwrightError
from ...description import Style, describe, model_file
from ..model import FormantModel

NAMING = re.compile(r"(\d{1,9})=(\w[\w-]*)(?::(.*))?", re.DOTALL)


def load_formant(model: str | Path) -> FormantModel:
    path = model_file(model)
    if describe(path).kind != "formant":
        raise LipwrightError(f"{model} has no emotional states: only a formant model learns them.")
    return FormantModel.load(path)


def name_states(network: FormantModel, namings: Iterable[str]) -> None:
    """Add styles from NUMBER=NAME or NUMBER=NAME:DESCRIPTION. A name that is already in use moves to its new state."""
    named = {style.name: (style, state) for style, state in zip(network.styles, network.subjects.weight, strict=True)}
    for naming in namings:
        if not (parts := NAMING.fullmatch(naming)):
            raise LipwrightError(f"A state is named with its number and one word, as in 17=gleeful, not '{naming}'.")
        number, name = int(parts[1]), parts[2].lower()
        if number >= len(network.states):
            raise LipwrightError(f"There is no state {number}: they go from 0 to {len(network.states) - 1}.")
        description = " ".join((parts[3] or "").split()) or f"Learned emotional state {number}."
        named[name] = Style(name, description), network.states[number]
    network.description = network.description._replace(styles=tuple(style for style, _ in named.values()))
    network.subjects = nn.Embedding.from_pretrained(torch.stack([state for _, state in named.values()]))
