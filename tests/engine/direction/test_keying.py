from lipwright.engine.direction import Direction
from lipwright.engine.direction.keying import with_emotions_keyed


def test_a_new_emotion_keeps_the_mix_and_the_ease_at_the_other_keys():
    stepped = Direction().with_key("joy", 1, 1, ease="step").with_key("joy", 2, 0.2).with_value("fear", 0.3)
    keyed = with_emotions_keyed(stepped, {"joy": 0, "fear": 1, "anger": 0.5}, 4, 0.02)
    assert [keyed.emotions(time) for time in (0, 1.9, 2)] == [stepped.emotions(time) for time in (0, 1.9, 2)]
    assert keyed.emotions(4) == {"fear": 1, "anger": 0.5}


def test_keys_beside_the_frame_are_shared_by_the_whole_mix():
    keyed = with_emotions_keyed(Direction().with_key("joy", 1.01, 1), {"joy": 0.5, "anger": 1}, 1, 0.02)
    assert keyed == Direction().with_key("joy", 1.01, 0.5).with_key("anger", 1.01, 1)
