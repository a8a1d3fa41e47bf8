from pathlib import Path

from lipwright.engine.progress import silently
from lipwright.engine.training.corpus.sources import cremad
from lipwright.engine.training.evaluation.evaluate import Evaluator
from lipwright.engine.training.evaluation.transcripts import TranscriptEvaluator, Utterance


def test_the_figures_tell_the_right_text_from_wrong_ones(performer, shared, tmp_path):
    sources = {source.text: source for source in cremad(Path(shared, "data/cremad")) if source.split == "train"}
    evaluator = Evaluator(performer, None, tmp_path, silently)
    lines = [Utterance(x.source.text, x.recording, x.speech, x.phones) for x in evaluator.lines([*sources.values()])]
    figures = dict(TranscriptEvaluator(performer, evaluator.mouth, silently).with_each_text(lines))
    assert figures["lines flagged with text"] < 0.2 and figures["lines flagged with another line's text"] > 0.8
    assert figures["words flagged with text"] < 0.2 and figures["words flagged with changed words"] > 0.6
    assert figures["closed with text"] > 0.85 and figures["wrongly closed with text"] < 0.15
