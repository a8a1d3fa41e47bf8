"""Phones for every language. A classifier learns from aligned English, aligns the rest, and learns again from all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...models.phones import PHONES
from ...models.transformer import Transformer
from ...progress import Progress
from ..corpus.dataset import TICKS, UNKNOWN, at_ticks, ticks_of
from ..corpus.ipa import spell
from ..corpus.phones import ALIGNER_RATE, Phone
from ..corpus.store import Entry, Store
from ..fit import Stage, fit, linear_decay
from .viterbi import force_align

EXCERPTS, FRAMES = 20, 80
FLOOR = 2e-3
"""The least probability of a phone, which bounds the cost of one that is not pronounced as it is spelt."""
WORST_FIT = (-2.6, -1.6)
"""For each round, the least mean log-ratio of a path's probability to the best phones'. Below it, the text is wrong."""


class PhoneClassifier(Stage[Transformer]):
    learning_rate = 2.5e-3

    def __init__(self, student: Transformer, features: np.ndarray, phones: np.ndarray, scale: nn.Module) -> None:
        super().__init__(student.requires_grad_().train())
        self.features, self.phones, self.scale = features, phones, scale
        self.starts = np.flatnonzero(phones[: -FRAMES + 1] > 0)

    def schedule(self, done: float) -> float:
        return linear_decay(done)

    def forward(self, average: Transformer, done: float) -> dict[str, Tensor]:
        chosen = torch.randint(len(self.starts), (EXCERPTS, 1), device="cpu").numpy()
        frames = self.starts[chosen] + np.arange(FRAMES)
        logits = self.student(self.scale(torch.tensor(self.features[frames])))
        return {
            "phones": functional.cross_entropy(
                logits.mT, torch.tensor(self.phones[frames]).long(), ignore_index=UNKNOWN
            )
        }


class Standardise(nn.Module):
    def __init__(self, features: np.ndarray) -> None:
        super().__init__()
        self.deviation, self.mean = torch.std_mean(torch.tensor(features[:: len(features) // 10_000 + 1]).float(), 0)

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / (self.deviation + 1e-3)


def label_phones(
    store: Store,
    features: np.ndarray,
    aligned: Mapping[str, Sequence[Phone]],
    labels: np.ndarray,
    steps: int,
    checkpoints: Path,
    progress: Progress,
) -> None:
    """Fill in the `phone`, `onset` and `probabilities` of the labels. `aligned` has PocketSphinx's phones by clip."""
    spoken, spelt = [entry for entry in store.entries if entry.group != "music"], {}
    for index, entry in enumerate(spoken):
        progress("Converting text to phones", index / len(spoken))
        if aligned.get(entry.name):
            copy_alignment(aligned[entry.name], entry, labels[ticks_of(entry)])
        elif entry.text and (words := spell(entry.text, entry.language)):
            spelt[entry] = words

    classifier, scale = Transformer(features.shape[1], 160, 1, len(PHONES), 0.1), Standardise(features)
    for number, worst_fit in enumerate(WORST_FIT):
        stage = PhoneClassifier(classifier, features, labels["phone"][::TICKS].copy(), scale)
        classifier = fit(stage, steps, checkpoints / f"phones-{number}.pt", progress)
        counts = np.bincount(stage.phones[stage.phones >= 0], minlength=len(PHONES)) + 1
        entries = spoken if worst_fit == WORST_FIT[-1] else list(spelt)
        for index, entry in enumerate(entries):
            progress("Aligning", index / len(entries))
            logits, own = classifier(scale(torch.tensor(features[None, entry.span])))[0], labels[ticks_of(entry)]
            own["probabilities"] = probabilities = at_ticks(logits.softmax(1).cpu().numpy())
            if entry in spelt:
                own["phone"], own["onset"] = align_words(probabilities, counts / counts.sum(), spelt[entry], worst_fit)


def copy_alignment(phones: Sequence[Phone], entry: Entry, labels: np.ndarray) -> None:
    labels["phone"] = PHONES.index("SIL")
    for name, start, end in phones:
        first, stop = (max(round(time * ALIGNER_RATE) - TICKS * entry.trimmed, 0) for time in (start, end))
        labels["phone"][first:stop], labels["onset"][first : first + 1] = PHONES.index(name), True


def align_words(
    probabilities: np.ndarray, prior: np.ndarray, words: Sequence[Sequence[str]], worst_fit: float
) -> tuple[np.ndarray | int, np.ndarray | bool]:
    """Return each tick's phone and whether one starts there. They are unknown where the words do not fit the sound."""
    scores = np.log(probabilities + FLOOR)
    if path := force_align(scores - 0.3 * np.log(prior), words):
        shortfall = scores[np.arange(len(scores)), path[0]] - scores.max(1)
        if shortfall[(path[0] > 0) | (scores.argmax(1) > 0)].mean() > worst_fit:
            return path
    return UNKNOWN, False
