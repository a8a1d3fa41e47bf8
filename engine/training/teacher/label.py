"""Labelling a store: phones, motion and effort for every tick."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...models.diffusion.model import DiffusionModel
from ...models.encoders.loudness import levelled
from ...models.phones import PHONES
from ...progress import Progress
from ...system.files import replacing
from ..config import Teacher
from ..corpus.dataset import ANNOTATIONS, TICKS, Dataset, at_ticks, ticks_of
from ..corpus.sources import SUBJECTS
from ..corpus.store import Store
from .clips import encoded_batches
from .effort import label_effort
from .encoders import ENCODERS
from .motion import MotionTeacher, standardise_film
from .phones import WORST_FIT, label_phones, teach_phones


def labelled(store: Store, folder: Path, label: Callable[[np.ndarray], None]) -> Dataset:
    """Open the store's labels in `folder`. If there are none, `label` fills in the records first."""
    if not (path := folder / "labels.npy").exists():
        torch.manual_seed(0)
        with replacing(path) as draft:
            shutil.copyfile(store.folder / ANNOTATIONS, draft)
            label(np.load(draft, "r+"))
    return Dataset(store, np.load(path, "c"))


def label_by_model(store: Store, model: DiffusionModel, progress: Progress, records: np.ndarray) -> None:
    """Fill in only the phones, which are all that the denoiser's stage needs, as a trained model finds them."""
    features = model.front_end(None, progress)(torch.get_default_device())

    def phones(sound: Tensor) -> Tensor:
        return model.encode(features(sound), levelled(sound)[1])[0][..., : len(PHONES)]

    label_phones(store, records, phones, WORST_FIT[-1], progress)


def label_by_teacher(store: Store, config: Teacher, checkpoints: Path, progress: Progress, records: np.ndarray) -> None:
    phones = teach_phones(store, records, config, checkpoints, progress)
    encoders = [ENCODERS[name](torch.get_default_device(), progress) for name in config.encoders]
    label_effort(store, encoders[0], records, progress)

    standardise_film(dataset := Dataset(store, records))
    teacher = MotionTeacher(phones, encoders)
    teacher.fit(dataset, config.film_passes, progress)
    unfilmed = [entry for entry in store.spoken if entry.group not in SUBJECTS]
    for entries, predictions, _ in encoded_batches(teacher, store, unfilmed, "Labelling motion", progress):
        for entry, clip in zip(entries, predictions.cpu().numpy(), strict=True):
            own = records[ticks_of(entry)]
            silence = own["probabilities"][::TICKS, 0].astype(np.float32)
            own["motion"] = at_ticks(teacher.blended(clip[: entry.frames], silence))
