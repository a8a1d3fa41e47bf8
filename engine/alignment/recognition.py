"""Transcribing a recording with Whisper, which is downloaded on first use."""

import numpy as np

from ..audio import SAMPLE_RATE
from ..errors import import_extra
from ..models.encoders.hub import Checkpoint, download
from ..progress import Progress, silently

WHISPER = Checkpoint("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", 290)
SETTINGS_FILES = (
    "config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json",
)  # fmt: skip
TASK = "Transcribing"


class Recogniser:
    """Whisper base, on the CPU. It needs the `transcribe` extra, and downloads its weights once (290 MB).

    Args:
        progress: Called with a task's name and the fraction done. It may raise `CancelledError` to stop.

    Raises:
        LipwrightError: The extra is not installed, or the download failed.
    """

    def __init__(self, progress: Progress = silently) -> None:
        progress("Loading Whisper", 0)
        transformers = import_extra("transformers", "transcribe")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = download(WHISPER, progress).parent
        for name in SETTINGS_FILES:
            download(WHISPER, progress, name)
        progress("Loading Whisper", 0)
        self._processor = transformers.WhisperProcessor.from_pretrained(folder, local_files_only=True)
        self._model = transformers.WhisperForConditionalGeneration.from_pretrained(folder, local_files_only=True)

    def transcribe(self, samples: np.ndarray, progress: Progress = silently) -> str:
        """Return what is said in a `Recording`'s `samples`, in the language that it starts in, or "" if nothing is."""
        extractor = self._processor.feature_extractor
        padded = np.pad(samples, (0, max(extractor.n_samples - len(samples), 0)))
        inputs = extractor(
            padded, sampling_rate=SAMPLE_RATE, truncation=False, padding="longest", return_attention_mask=True,
            return_tensors="pt",
        )  # fmt: skip
        done = 0.0

        def advance(frames: np.ndarray) -> None:
            nonlocal done
            done = float(frames[0, 0] / frames[0, 1])

        # Reporting at every token lets the user cancel within a window of 30 s.
        with self._model.proj_out.register_forward_hook(lambda *_: progress(TASK, done)):
            tokens = self._model.generate(
                **inputs, task="transcribe", return_timestamps=True, monitor_progress=advance,
                temperature=0.0, no_speech_threshold=0.6, logprob_threshold=-1.0,
            )  # fmt: skip
        return self._processor.batch_decode(tokens, skip_special_tokens=True)[0].strip()
