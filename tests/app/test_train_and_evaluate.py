"""Which mode the options choose, and what it is handed. The modes themselves are tested with the engine."""

import json
import math
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from lipwright.app.cli import main
from lipwright.engine.jobs.runner import JobRunner
from lipwright.engine.models.description import model_file
from lipwright.engine.training.user_data.labels import Selection
from lipwright.engine.training.user_data.recipe import Recipe


@pytest.fixture
def lipwright(capsys, monkeypatch, tmp_path):
    """Runs a command among folders called own and shipped. A model's name stands in for it."""
    monkeypatch.setattr(JobRunner, "performer", lambda self, options, progress: options.model)
    monkeypatch.chdir(tmp_path)
    for folder in ("own", "shipped/grid", "shipped/librispeech"):
        Path(folder).mkdir(parents=True)

    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def engine(name, result):
    return mock.patch(f"lipwright.engine.{name}", autospec=True, return_value=result)


@pytest.mark.parametrize(
    ("option", "kind"), [("", "whisper"), ("--model wav2vec2", "wav2vec2"), ("--from wav2vec2", "wav2vec2")]
)
def test_a_shipped_model_is_trained_by_its_config(lipwright, option, kind):
    with (
        engine("training.train.prepare_store", ("store", {})) as prepare,
        engine("training.evaluation.validation.Validation", None),
        engine("training.train.train", None) as train,
    ):
        lipwright(f"train shipped -o m.safetensors --work cache --steps 9 --device CPU {option}")
    store, _, _, output, config, device, *_ = train.call_args.args
    assert prepare.call_args.args[:2] == (Path("shipped"), Path("cache"))
    assert (store, output) == ("store", Path("m.safetensors"))
    assert (config.kind, config.encoder_steps, config.denoiser_steps, device) == (kind, 9, 9, "cpu")


@pytest.mark.parametrize("start", [None, "wav2vec2"])
def test_another_model_may_label_the_speech(lipwright, start):
    with (
        engine("training.train.prepare_store", ("store", {})),
        engine("training.evaluation.validation.Validation", None),
        engine("training.train.train", None) as train,
    ):
        lipwright("train shipped -o m.safetensors --teacher compact" + f" --from {start}" * bool(start))
    assert train.call_args.args[-2:] == (start and model_file(start), model_file("compact"))


def test_any_other_folder_is_ones_own_and_takes_the_papers_settings(lipwright):
    settings = "--decoder gru --no-diffusion --losses simple --tune-encoder --seed 3 --clips 7 --unseen A,b"
    with engine("training.user_data.train.train", []) as train:
        lipwright(f"train own -o m.safetensors {settings}")
    recipe = Recipe(fresh=True, diffusion=False, decoder="gru", losses=("simple",), tune_encoder=True, seed=3)
    assert train.call_args.args[3:5] == (recipe, Selection(7, ("a", "b")))


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("train shipped -o m.safetensors --judge", "training.emotion.train.train_classifier"),
        ("train shipped -o m.safetensors --video dub --steps 1", "training.video.dub.train.train"),
        ("train shipped -o m.safetensors --video portrait --scale paper", "training.video.portrait.train.train"),
        ("evaluate own --model compact --clips 3", "training.user_data.evaluate.evaluate_footage"),
        ("evaluate shipped --live 5 --split validation", "training.evaluation.live.evaluate_live"),
        ("evaluate shipped --fitted --work cache", "training.evaluation.fitted.evaluate_fitted"),
        ("evaluate shipped --judge", "training.emotion.evaluate.evaluate_classifier"),
        ("evaluate shipped --video dub", "training.video.dub.evaluate.evaluate"),
        ("evaluate shipped --video portrait", "training.video.portrait.evaluate.evaluate"),
    ],
)
def test_each_mode_reaches_its_function(lipwright, command, function):
    if "--video" in command:
        pytest.importorskip("cv2")
    with engine(function, {"figure": 1}) as called:
        lipwright(command)
    called.assert_called_once()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "train shipped -o m.safetensors --seed 0",
            "--seed is not for a shipped diffusion model, but for your own data.",
        ),
        ("train own -o m.safetensors --scale small", "--scale is not for"),
        ("train own -o m.safetensors --widths 8 8", "--widths is not for"),
        ("train shipped -o m.safetensors --judge --video dub", "--video is not for"),
        ("train shipped -o m.safetensors --model formant --from compact", "--from is not for"),
        ("train shipped -o m.safetensors --model formant --widths 1 64", "A width is from"),
        ("train shipped -o m.safetensors --teacher formant", "does not find effort"),
        ("train own -o m.safetensors --losses velocity", "losses are simple"),
        ("train own -o m.safetensors --steps 0", "1 step or more"),
        ("evaluate own --character default", "--character is not for"),
        ("evaluate shipped --weights m.safetensors", "--weights is not for"),
        ("evaluate shipped --fitted --live 5", "--live is not for"),
        ("evaluate shipped --live 5 --baselines", "--baselines is not for"),
        ("evaluate shipped --live 0", "1 second or more"),
        ("evaluate shipped --judge --split validation", "--split is not for"),
        ("evaluate shipped --judge --weights gone", "gone does not exist"),
    ],
)
def test_an_option_that_would_have_no_effect_or_no_sense_is_refused(lipwright, command, message):
    assert message in lipwright(command, status=1).err


@pytest.mark.parametrize("options", ["own --from", "shipped --teacher", "shipped --model formant --teacher"])
def test_weights_that_are_read_are_not_written_over(lipwright, options):
    Path("m.safetensors").touch()
    assert "one of the inputs" in lipwright(f"train {options} m.safetensors -o own/../m.safetensors", status=1).err


def test_evaluate_prints_a_table_or_json_that_says_what_each_figure_rests_on(lipwright):
    figures = {"closed": np.float32(0.5), "rest": 2e-5, "film": math.nan}
    with engine("training.evaluation.evaluate.evaluate", figures) as evaluate:
        table = lipwright("evaluate shipped").out
        assert evaluate.call_args.args[5:] == (None, False)
        content = lipwright("evaluate shipped --json --split validation --character default --baselines").out
    *_, split, _, puppet, baselines = evaluate.call_args.args
    assert split == "validation" and puppet.speaks and baselines
    assert table.splitlines() == [
        "closed      0.500  trained for",
        "rest    2.000e-05  made by a rule",
        "film          nan  independent",
    ]
    bases = {"closed": "trained for", "rest": "made by a rule", "film": "independent"}
    assert json.loads(content) == {"closed": 0.5, "rest": 2e-5, "film": None, "basis": bases}
