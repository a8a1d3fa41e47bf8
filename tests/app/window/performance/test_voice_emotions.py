from lipwright.app.window.performance import voice_emotions
from lipwright.engine.direction import Curve, Key


def test_detected_emotions_are_one_step_and_replace_nothing_unasked(user, monkeypatch):
    document, controls = user.document, user.window.controls
    detected = {}
    monkeypatch.setattr(voice_emotions, "_classified", lambda *_: detected)

    def press():
        controls.emotion.buttons[controls.voice_emotions.action].click()
        user.settle()

    document.direct("fear", own := document.direction.with_key("fear", 1, 0.5).with_value("head_motion", 0))
    press()
    assert "calm" in user.notice() and document.direction == own

    detected["joy"] = Curve((Key(0, 0), Key(1, 0.7)))
    user.will_answer("Cancel", "Replace")
    press()
    assert document.direction == own
    press()
    assert document.direction.emotions(1) == {"joy": 0.7} and document.direction.value("head_motion") == 0
    document.undo()
    assert document.direction == own
