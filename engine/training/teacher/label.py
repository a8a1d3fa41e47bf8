"""Labelling a store: phones, motion and effort for every tick."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap

from ...face.channels import SHAPES
from ...models.diffusion.motion import motion_to_weights
from ...models.encoders.loudness import levelled
from ...models.frames import FRAME_RATE
from ...models.phones import PHONES
from ...progress import Progress
from ...system.files import replacing
from ..config import Config
from ..corpus.dataset import RECORD, TICKS, UNKNOWN, Dataset, at_ticks, ticks_of
from ..corpus.labels import phones_of, tracks_of
from ..corpus.sources import SUBJECTS, Source
from ..corpus.store import Entry, Store
from .effort import EffortTeacher
from .features import cached_features
from .motion import Inputs, MotionTeacher, standardised
from .phones import label_phones

NATIVE_ENGLISH = ("grid", "librispeech", "cremad")
"""The corpora that PocketSphinx aligns."""
CALM_LINES = 600
"""How many read lines serve as examples of zero effort, beside the acted ones."""


def labelled(store: Store, sources: Sequence[Source], config: Config, work: Path, progress: Progress) -> Dataset:
    """Open the store's labels, after making them if there are none. The first teacher finds the phones."""
    folder = store.folder / "+".join(config.teachers)
    if not (path := folder / "labels.npy").exists():
        tracks = filmed_motion(store, [source for source in sources if source.corpus == "grid"], work, progress)
        features = [cached_features(store, name, torch.get_default_device(), progress) for name in config.teachers]
        if not (phones := folder / "phones.npy").exists():
            aligned = {}
            for index, source in enumerate(english := [each for each in sources if each.corpus in NATIVE_ENGLISH]):
                progress("Aligning English", index / len(english))
                aligned[source.name] = phones_of(source, work)
            with replacing(phones) as draft:
                label_phones(store, features[0], aligned, blank(store, draft), config.phone_steps, folder, progress)
        with replacing(path) as draft:
            records = open_memmap(draft, "w+", RECORD, (TICKS * len(store.sound),))
            records[:] = np.load(phones, "r")
            label_motion(store, features, tracks, records, progress)
            label_effort(store, features[0], records, progress)
            del records  # Windows cannot rename a file that is mapped.
    return Dataset(store, np.load(path, "r"))


def blank(store: Store, path: Path) -> np.ndarray:
    records = open_memmap(path, "w+", RECORD, (TICKS * len(store.sound),))
    records["phone"] = records["subject"] = UNKNOWN
    records["probabilities"][:, PHONES.index("SIL")] = 1
    return records


def filmed_motion(store: Store, sources: Sequence[Source], work: Path, progress: Progress) -> dict[Entry, np.ndarray]:
    """Return the (T, MOTION) track of each filmed clip."""
    to_motion = np.linalg.pinv(motion_to_weights())
    takes = {source.name: take for source, take in tracks_of(sources, work, Fraction(FRAME_RATE), progress).items()}
    return {
        entry: takes[entry.name].at((entry.trimmed + np.arange(entry.frames)) / FRAME_RATE)[:, : len(SHAPES)]
        @ to_motion
        for entry in store.of_groups(*SUBJECTS)
    }


def inputs_of(entry: Entry, features: Sequence[np.ndarray], records: np.ndarray) -> Inputs:
    own = records[ticks_of(entry)][::TICKS]
    phones = own["probabilities"].astype(np.float32)
    aligned = own["phone"][:, None] == np.arange(len(PHONES))
    phones += 0.5 * aligned.any(1, keepdims=True) * (aligned - phones)
    return Inputs([each[entry.span] for each in features], phones)


def label_motion(
    store: Store,
    features: Sequence[np.ndarray],
    tracks: dict[Entry, np.ndarray],
    records: np.ndarray,
    progress: Progress,
) -> None:
    film, like = {}, None
    for index, subject in enumerate(SUBJECTS):
        entries = store.of_groups(subject)
        inputs = [inputs_of(entry, features, records) for entry in entries]
        own, speaking = [tracks[entry] for entry in entries], [each.speaking for each in inputs]
        like = np.concatenate(own)[np.concatenate(speaking)] if like is None else like
        film[subject] = list(zip(inputs, standardised(own, speaking, like), strict=True))
        for entry, (_, motion) in zip(entries, film[subject], strict=True):
            clip = records[ticks_of(entry)]
            clip["subject"], clip["tracked"], clip["motion"] = index, at_ticks(tracks[entry]), at_ticks(motion)
    teacher, unfilmed = (
        MotionTeacher(film),
        [entry for entry in store.entries if entry.group not in (*SUBJECTS, "music")],
    )
    for index, entry in enumerate(unfilmed):
        progress("Labelling motion", index / len(unfilmed))
        records[ticks_of(entry)]["motion"] = at_ticks(teacher(inputs_of(entry, features, records)))


def label_effort(store: Store, features: np.ndarray, records: np.ndarray, progress: Progress) -> None:
    def loudness(entry: Entry) -> np.ndarray:
        return levelled(torch.tensor(store.sound[entry.span].reshape(1, -1)).float())[1][0].cpu().numpy()

    spoken = [entry for entry in store.entries if entry.group != "music"]
    read = [entry for entry in spoken if not entry.emotion]
    fitted = [entry for entry in spoken if entry.emotion] + read[:: len(read) // CALM_LINES + 1]
    teacher = EffortTeacher([(features[entry.span], loudness(entry), entry.emotion) for entry in fitted])
    for index, entry in enumerate(spoken):
        progress("Labelling effort", index / len(spoken))
        records[ticks_of(entry)]["effort"] = at_ticks(teacher(features[entry.span], loudness(entry)))
