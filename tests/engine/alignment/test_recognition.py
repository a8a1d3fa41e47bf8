import re

import numpy as np
import pytest
import soundfile

from lipwright.engine import load_recording
from lipwright.engine.alignment import recognition
from lipwright.engine.models.encoders.hub import Checkpoint
from lipwright.engine.progress import CancelledError

TINY = Checkpoint("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 150)


def test_whisper_writes_the_words_and_can_be_cancelled(sample, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setattr(recognition, "WHISPER", TINY)
    recogniser, samples = recognition.Recogniser(), load_recording(sample).samples
    texts = soundfile.SoundFile(sample).title, recogniser.transcribe(samples)
    said, found = (re.findall(r"\w+", text.lower()) for text in texts)
    assert np.isin(said, found).mean() > 0.7 and len(found) < 1.3 * len(said)

    def cancel(task, share):
        raise CancelledError

    with pytest.raises(CancelledError):
        recogniser.transcribe(samples, cancel)
