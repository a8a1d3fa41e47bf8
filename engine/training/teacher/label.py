"""Labelling a store: phones, motion and effort for every tick."""

import shutil
from pathlib import Path

import numpy as np
import torch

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
from .phones import label_phones


def labelled(store: Store, config: Teacher, folder: Path, progress: Progress) -> Dataset:
    """Open the store's labels in `folder`, after making them if there are none."""
    if not (path := folder / "labels.npy").exists():
        torch.manual_seed(0)
        with replacing(path) as draft:
            shutil.copyfile(store.folder / ANNOTATIONS, draft)
            label(store, np.load(draft, "r+"), config, folder, progress)
    return Dataset(store, np.load(path, "c"))


def label(store: Store, records: np.ndarray, config: Teacher, checkpoints: Path, progress: Progress) -> None:
    classifier = label_phones(store, records, config, checkpoints, progress)
    encoders = [ENCODERS[name](torch.get_default_device(), progress) for name in config.encoders]
    label_effort(store, encoders[0], records, progress)

    standardise_film(dataset := Dataset(store, records))
    teacher = MotionTeacher(classifier, encoders)
    teacher.fit(dataset, config.film_passes, progress)
    unfilmed = [entry for entry in store.spoken if entry.group not in SUBJECTS]
    for entries, predictions, _ in encoded_batches(teacher, store, unfilmed, "Labelling motion", progress):
        for entry, clip in zip(entries, predictions.cpu().numpy(), strict=True):
            own = records[ticks_of(entry)]
            silence = own["probabilities"][::TICKS, 0].astype(np.float32)
            own["motion"] = at_ticks(teacher.blended(clip[: entry.frames], silence))
