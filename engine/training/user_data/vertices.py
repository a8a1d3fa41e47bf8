"""A folder in the layout of BIWI and VOCASET: wav/, vertices_npy/ and templates.pkl."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ...audio import RECORDING_EXTENSIONS
from ...audio.recording import Recording, load_recording
from ...errors import LipwrightError
from ..corpus.sources import Split
from .labels import Label, Selection, labelled
from .lines import check_length
from .pickles import read_arrays

SOUNDS, SEQUENCES, TEMPLATES = "wav", "vertices_npy", "templates.pkl"
RATES = np.array([24, 25, 30, 48, 50, 60, 90, 100, 120])
MOST_VERTICES = 200_000
SAMPLED_FRAMES, SAMPLED_NUMBERS = 1200, 10**8

BIWI_SEEN = {"F2", "F3", "F4", "M3", "M4", "M5"}
VOCASET_HELD_OUT: dict[str, Split] = {
    **dict.fromkeys(("FaceTalk_170811_03275_TA", "FaceTalk_170908_03277_TA"), "validation"),
    **dict.fromkeys(("FaceTalk_170809_00138_TA", "FaceTalk_170731_00024_TA"), "test"),
}


@dataclass(frozen=True, eq=False)
class Scan:
    """One sentence."""

    path: Path
    sound: Path
    template: np.ndarray
    label: Label
    split: Split

    @cached_property
    def recording(self) -> Recording:
        return load_recording(self.sound)

    def __len__(self) -> int:
        return len(self._positions())

    def offsets(self, frames: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return (T, V, 3) offsets from the subject's template."""
        offsets = self._positions()[frames].astype(np.float32).reshape(-1, *self.template.shape) - self.template
        if not np.isfinite(offsets).all():
            raise LipwrightError(f"{self.path} has positions that are not numbers.")
        return offsets

    def _positions(self) -> np.ndarray:
        try:
            positions = np.lib.format.open_memmap(self.path, "r")
            if positions.dtype.kind not in "fiu":
                raise ValueError
        except (ValueError, TokenError):
            raise LipwrightError(f"{self.path} is not a NumPy array of numbers.") from None
        if positions.shape[1:] not in (self.template.shape, (self.template.size,)) or len(positions) < 2:
            raise LipwrightError(
                f"{self.path} is {positions.shape}, but its template needs frames by {self.template.size}."
            )
        return positions


def is_vertex_set(folder: Path) -> bool:
    return (folder / SEQUENCES).is_dir() or (folder / TEMPLATES).is_file()


def read_scans(folder: Path, selection: Selection) -> list[Scan]:
    templates = read_templates(folder / TEMPLATES)
    sounds = {path.stem: path for path in (folder / SOUNDS).glob("*") if path.suffix.lower() in RECORDING_EXTENSIONS}
    # Both sets have sequences with no recording, which their own loaders pass over.
    paths = [path for path in (folder / SEQUENCES).glob("[!.]*.npy") if path.stem in sounds]
    if not paths:
        raise LipwrightError(f"No file in {folder / SEQUENCES} has a recording of its name in {folder / SOUNDS}.")
    subjects = {path: subject_of(path, templates) for path in paths}
    labels, published = labelled(folder, subjects), published_splits(subjects)
    scans = []
    for files in selection.by_subject(labels).values():
        for number, path in enumerate(files):
            label = labels[path]
            if path in published or label.split or not published:
                split = selection.split(label, number, published.get(path))
                scans.append(Scan(path, sounds[path.stem], templates[subjects[path]], label, split))
    check_length(scan.sound for scan in scans)
    return scans


def read_templates(path: Path) -> dict[str, np.ndarray]:
    templates = read_arrays(path)
    sizes = {template.size for template in templates.values()}
    if len(sizes) != 1 or min(sizes) % 3 or not all(np.isfinite(each).all() for each in templates.values()):
        raise LipwrightError(f"{path} must give each subject the same number of vertices, with three numbers each.")
    if not 30 <= min(sizes) // 3 <= MOST_VERTICES:
        raise LipwrightError(f"The templates in {path} have {min(sizes) // 3:,} vertices, not 30 to {MOST_VERTICES:,}.")
    return {subject: template.reshape(-1, 3) for subject, template in templates.items()}


def subject_of(path: Path, templates: dict[str, np.ndarray]) -> str:
    if not (fitting := [subject for subject in templates if path.stem.startswith(f"{subject}_")]):
        raise LipwrightError(f"{path} is not named SUBJECT_SENTENCE for one of the templates {', '.join(templates)}.")
    return max(fitting, key=len)


def published_splits(subjects: dict[Path, str]) -> dict[Path, Split]:
    """Return BIWI's or VOCASET's published splits, which leave some sentences out, or none for any other set."""
    numbers = {path: int(found[0]) for path in subjects if (found := re.search(r"\d+$", path.stem))}
    names, splits = set(subjects.values()), dict[Path, Split]()
    for path, number in numbers.items():
        subject = subjects[path]
        if names >= BIWI_SEEN and max(numbers.values()) == 40:
            if number > 36 or subject in BIWI_SEEN:
                splits[path] = "test" if number > 36 else "validation" if number > 32 else "train"
        elif names > VOCASET_HELD_OUT.keys() and (number > 20 or subject not in VOCASET_HELD_OUT):
            splits[path] = VOCASET_HELD_OUT.get(subject, "train")
    return splits


def frame_rate(scans: Sequence[Scan]) -> int:
    """Estimate the frame rate, which the files do not state."""
    measured = np.median([len(scan) / float(scan.recording.duration) for scan in scans])
    usual = RATES[np.abs(np.log(RATES / measured)).argmin()]
    return int(usual) if abs(usual / measured - 1) < 0.05 else max(round(measured), 1)


def some_frames(scans: Sequence[Scan]) -> np.ndarray:
    """Sample offsets evenly through the scans, few enough to hold in memory."""
    wanted = min(SAMPLED_FRAMES, SAMPLED_NUMBERS // scans[0].template.size)
    lengths = [len(scan) for scan in scans]
    chosen, starts = np.unique(np.linspace(0, sum(lengths) - 1, wanted).astype(int)), np.cumsum([0, *lengths])
    return np.concatenate(
        [
            scan.offsets(chosen[(chosen >= start) & (chosen < start + length)] - start)
            for scan, start, length in zip(scans, starts, lengths, strict=False)
        ]
    )
