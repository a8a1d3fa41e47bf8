"""Phones for every language. A classifier learns from aligned English, aligns the rest, and learns again from all."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW, Optimizer

from ...models.encoders.whisper import WhisperMel
from ...models.onnx import Function
from ...models.phones import PHONES
from ...models.transformer import Transformer
from ...progress import Progress
from ..augmentation.batches import batches
from ..augmentation.distort import distorted
from ..config import Teacher
from ..corpus.dataset import TICKS, UNKNOWN, Dataset, at_ticks, on_device, ticks_of
from ..corpus.store import Entry, Store
from ..fit import Stage, fit, linear_decay, mixed_precision
from .clips import encoded_batches
from .encoders import WHISPERS, Whisper
from .viterbi import Words, force_align

HEAD_WIDTH, HEAD_RATE = 256, 1e-3
FLOOR = 2e-3
"""The least probability of a phone, which bounds the cost of one that is not pronounced as it is spelt."""
WORST_FIT = (-2.6, -1.6)
"""For each round, the least mean log-ratio of a path's probability to the best phones'. Below it, the text is wrong."""


class PhoneClassifier(nn.Module):
    """The first layers of a Whisper encoder, which are fine-tuned, and a head that names the phone of each frame."""

    def __init__(self, config: Teacher, progress: Progress) -> None:
        super().__init__()
        self.whisper = Whisper(WHISPERS[config.whisper], config.taps, progress)
        self.head = Transformer(self.whisper.outputs, HEAD_WIDTH, 1, len(PHONES), 0.1)
        self.spectrogram = WhisperMel(torch.get_default_device())

    def forward(self, spectra: Tensor) -> Tensor:
        """Return (B, T, PHONES) logits."""
        with mixed_precision():
            return self.head(self.whisper(spectra)).float()

    def probabilities(self, sound: Tensor) -> Tensor:
        return self(self.spectrogram(sound)).softmax(2)


class PhoneStage(Stage[PhoneClassifier]):
    def __init__(self, student: PhoneClassifier, dataset: Dataset, learning_rate: float) -> None:
        super().__init__(student.requires_grad_().train())
        student.whisper.positions.requires_grad_(False)
        self.batches, self.learning_rate = batches(dataset, student.spectrogram), learning_rate

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        groups = [
            {"params": self.student.whisper.parameters(), "lr": self.learning_rate},
            {"params": self.student.head.parameters(), "lr": HEAD_RATE},
        ]
        return [AdamW(groups, betas=(0.9, 0.98), fused=True)]

    def schedule(self, done: float) -> float:
        return linear_decay(done)

    def forward(self, average: PhoneClassifier, done: float) -> dict[str, Tensor]:
        spectra, _, labels = next(self.batches)
        logits = self.student(distorted(spectra))
        losses = functional.cross_entropy(logits.mT, labels.phone, ignore_index=UNKNOWN, reduction="none")
        return {"phones": losses.mean()}


def teach_phones(store: Store, records: np.ndarray, config: Teacher, checkpoints: Path, progress: Progress) -> Function:
    """Train the classifier, labelling the records after each round. Returns it as a function of the sound."""
    classifier = PhoneClassifier(config, progress)
    for number, (steps, worst_fit) in enumerate(zip(config.steps, WORST_FIT, strict=True)):
        stage = PhoneStage(classifier, Dataset(store, records), config.learning_rate)
        classifier = fit(stage, steps, checkpoints / f"phones-{number}.pt", progress)
        encoded = encoded_batches(classifier.probabilities, store, store.spoken, "Aligning", progress)
        label_phones(records, ((entries, frames) for entries, frames, _ in encoded), worst_fit)
    return classifier.probabilities


def label_phones(records: np.ndarray, clips: Iterable[tuple[Sequence[Entry], Tensor]], worst_fit: float) -> None:
    """Record batches of (B, T, PHONES) probabilities, and the `phone` and `onset` of every clip that has `words`."""
    counts = np.bincount(records["phone"][records["phone"] != UNKNOWN], minlength=len(PHONES)) + 1
    prior = torch.tensor(counts / counts.sum(), dtype=torch.float32)
    for entries, frames in clips:
        probabilities = on_device(at_ticks(frames.cpu().numpy(), 1))
        ticks = torch.tensor([TICKS * entry.frames for entry in entries])
        phones, onsets = align_words(probabilities, ticks, prior, [entry.words for entry in entries], worst_fit)
        found = (each.cpu().numpy() for each in (probabilities.half(), phones, onsets))
        for entry, probability, phone, onset in zip(entries, *found, strict=True):
            own = records[ticks_of(entry)]
            own["probabilities"] = probability[: len(own)]
            if entry.words:
                own["phone"], own["onset"] = phone[: len(own)], onset[: len(own)]


def align_words(
    probabilities: Tensor, ticks: Tensor, prior: Tensor, lines: Sequence[Words], worst_fit: float
) -> tuple[Tensor, Tensor]:
    """Return each (B, T) tick's phone and whether one starts there. They are unknown where a line does not fit."""
    scores = (probabilities + FLOOR).log()
    phone, onset, possible = force_align(scores - 0.3 * prior.log(), ticks, [words or [["SIL"]] for words in lines])
    best, likeliest = scores.max(2)
    spoken = ((phone > 0) | (likeliest > 0)) & (torch.arange(phone.shape[1]) < ticks[:, None])
    shortfall = ((scores.gather(2, phone[..., None])[..., 0] - best) * spoken).sum(1) / spoken.sum(1)
    fits = (possible & (shortfall > worst_fit))[:, None]
    return phone.where(fits, UNKNOWN), onset & fits
