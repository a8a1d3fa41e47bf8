import numpy as np
import pytest
import soundfile
import torch
from PIL import Image

from lipwright.app.cli import main
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import COLUMN, SHAPES
from lipwright.engine.face.reference import gap_terms
from lipwright.engine.formats import read_take
from lipwright.engine.models.description import styles
from lipwright.engine.models.formant.mining.naming import load_formant, name_states
from lipwright.engine.models.formant.mining.pictures import FACE
from lipwright.engine.models.formant.mining.screening import jolt, mine, screen_states

SPEAKING = 7 - 6.5 * np.cos(np.arange(200) / 2)
"""Millimetres."""


@pytest.fixture
def few(tmp_path):
    """The shipped model with three states: the calm one, that of a named style, and one far outside what it learned."""
    network = load_formant("formant")
    calm, joyful = network.subjects.weight[[0, [style.name for style in network.styles].index("joyful")]].detach()
    to_shapes = (network.shapes.weight @ network.components.weight)[:, -len(calm) :].detach()
    to_gap = torch.tensor(gap_terms()[1:]).float() @ to_shapes
    network.states = torch.stack([calm, joyful, calm + 30 * to_gap / to_gap.square().sum()])
    network.save(tmp_path / "few.safetensors")
    return tmp_path / "few.safetensors"


def test_each_fault_gets_its_verdict():
    gaps = np.stack([SPEAKING, SPEAKING + 4, SPEAKING / 4, SPEAKING, 1.3 * SPEAKING])
    assert screen_states(gaps, np.array([1, 1, 0.3, 2, 1.3])) == (
        "kept",
        "never closes",
        "never opens",
        "twitches",
        "kept",
    )


def test_a_flickering_brow_is_a_jolt_and_a_held_one_is_not():
    calm = np.zeros((len(SPEAKING), len(SHAPES)), np.float32)
    calm[:, COLUMN["jawOpen"]] = SPEAKING / 40
    held, flickering = calm.copy(), calm.copy()
    held[:, COLUMN["browInnerUp"]], flickering[::40, COLUMN["browInnerUp"]] = 1, 0.6
    assert jolt(held) == pytest.approx(jolt(calm))
    assert jolt(flickering) > 2 * jolt(calm)


def test_a_state_is_mined_named_and_used(few, sample, tmp_path, capsys):
    assert main(["mine", str(sample), "--model", str(few), "-o", str(tmp_path / "mined")]) == 0
    assert capsys.readouterr().out.split("\n")[:3] == ["  0  kept", "  1  kept", "  2  never closes"]
    assert Image.open(tmp_path / "mined/contact-sheet.png").size == (2 * FACE[0], FACE[1])
    assert (tmp_path / "mined/heat-map.png").exists()

    named, take = tmp_path / "named.safetensors", tmp_path / "line.take"
    assert main(["name", "1=Gleeful:All smiles.", "--model", str(few), "-o", str(named)]) == 0
    assert styles(named) == (*styles("formant"), ("gleeful", "All smiles."))
    assert main(["animate", str(sample), "--model", str(named), "--style", "gleeful", "-o", str(take)]) == 0
    assert read_take(take)["mouthSmileLeft"].mean() > 0.5


def test_a_name_in_use_moves_to_its_new_state():
    network = load_formant("formant")
    count = len(network.styles)
    name_states(network, ["7=natural"])
    assert len(network.styles) == count
    assert torch.equal(network.subjects.weight[0], network.states[7])


@pytest.mark.parametrize("naming", ["glad", "glad=3", "3=two words", "3=", "-1=glad", "100=glad"])
def test_a_naming_that_makes_no_sense_is_refused(naming):
    with pytest.raises(LipwrightError, match=r"17=gleeful|no state 100"):
        name_states(load_formant("formant"), [naming])


def test_a_model_with_no_usable_state_says_so(few, sample):
    network = load_formant(few)
    network.states = network.states[2:]
    with pytest.raises(LipwrightError, match="the calm one never closes"):
        mine(network, sample)


def test_what_cannot_be_mined_or_would_be_lost_is_refused(few, tmp_path, capsys):
    soundfile.write(tmp_path / "silence.wav", np.zeros(32_000), 16_000)
    with pytest.raises(LipwrightError, match="too little speech"):
        mine(load_formant(few), tmp_path / "silence.wav")
    with pytest.raises(LipwrightError, match="no emotional states"):
        load_formant("compact")
    assert main(["name", "1=glad", "--model", str(few), "-o", str(few)]) == 1
    assert "another name" in capsys.readouterr().err
