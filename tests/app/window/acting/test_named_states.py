from lipwright.engine.mining.naming import load_formant, name_states
from lipwright.engine.models.styles import DEFAULT_MODEL


def test_a_named_state_is_in_the_style_picker(user, record, tmp_path):
    network = load_formant("formant")
    network.states[5] = network.subjects.weight[[style.name for style in network.styles].index("joyful")].detach()
    name_states(network, ["5=gleeful"])
    network.save(tmp_path / "ours.safetensors")
    user.window.model_choice.choose(tmp_path / "ours.safetensors")
    try:
        user.drop(record("a.wav", 1))
        user.settle()
        assert user.document.variant.generated["mouthSmileLeft"].mean() < 0.2
        user.choose(user.window.takes.panel.styles, "Gleeful")
        user.settle()
        assert user.document.variant.generated["mouthSmileLeft"].mean() > 0.5
    finally:
        user.window.model_choice.choose(DEFAULT_MODEL)
