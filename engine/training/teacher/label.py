"""Labelling a store: phones, motion and effort for every tick."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...models.diffusion.model import EFFORT, DiffusionModel
from ...models.encoders.loudness import levelled
from ...models.onnx import Function
from ...models.phones import PHONES
from ...progress import Progress
from ...system.files import replacing
from ..config import Teacher
from ..corpus.dataset import ANNOTATIONS, TICKS, Dataset, at_ticks, ticks_of
from ..corpus.sources import SUBJECTS
from ..corpus.store import Entry, Store
from ..fit import mixed_precision
from .clips import encoded_batches
from .effort import label_effort
from .encoders import ENCODERS
from .motion import MotionTeacher, standardise_film
from .phones import WORST_FIT, label_phones, teach_phones


def labelled(store: Store, config: Teacher, model: DiffusionModel | None, folder: Path, progress: Progress) -> Dataset:
    """Open the store's labels in `folder`, after making them if there are none."""
    if not (path := folder / "labels.npy").exists():
        torch.manual_seed(0)
        with replacing(path) as draft:
            shutil.copyfile(store.folder / ANNOTATIONS, draft)
            records = np.load(draft, "r+")
            encoders = [ENCODERS[name](torch.get_default_device(), progress) for name in config.encoders]
            if model:  # It knows phones and effort already.
                phones = label_by_model(store, model, records, progress)
            else:
                phones = teach_phones(store, records, config, folder, progress)
                label_effort(store, encoders[0], records, progress)
            label_motion(Dataset(store, records), MotionTeacher(phones, encoders), config.film_passes, progress)
            del records  # Windows cannot rename a file that is mapped.
    return Dataset(store, np.load(path, "c"))


def label_by_model(store: Store, model: DiffusionModel, records: np.ndarray, progress: Progress) -> Function:
    """Fill in the phones and the effort that a trained model finds. Returns its phones as a function of the sound."""
    features = model.front_end(None, progress)(torch.get_default_device())

    @mixed_precision()
    def conditioning(sound: Tensor) -> Tensor:
        return model.encode(features(sound), levelled(sound)[1])[0]

    def after_labelling_effort() -> Iterator[tuple[Sequence[Entry], Tensor]]:
        for entries, encoded, _ in encoded_batches(conditioning, store, store.spoken, "Aligning", progress):
            for entry, effort in zip(entries, encoded[..., EFFORT].cpu().numpy(), strict=True):
                records[ticks_of(entry)]["effort"] = at_ticks(effort[: entry.frames])
            yield entries, encoded[..., : len(PHONES)]

    label_phones(records, after_labelling_effort(), WORST_FIT[-1])
    return lambda sound: conditioning(sound)[..., : len(PHONES)]


def label_motion(dataset: Dataset, teacher: MotionTeacher, film_passes: float, progress: Progress) -> None:
    store, records = dataset.store, dataset.records
    standardise_film(dataset)
    teacher.fit(dataset, film_passes, progress)
    unfilmed = [entry for entry in store.spoken if entry.group not in SUBJECTS]
    for entries, predictions, _ in encoded_batches(teacher, store, unfilmed, "Labelling motion", progress):
        for entry, clip in zip(entries, predictions.cpu().numpy(), strict=True):
            own = records[ticks_of(entry)]
            silence = own["probabilities"][::TICKS, 0].astype(np.float32)
            own["motion"] = at_ticks(teacher.blended(clip[: entry.frames], silence))
