from dataclasses import replace


def test_a_scene_gets_one_line_s_style_and_sliders_but_keeps_its_keys_and_starred_takes(user, record):
    document, menu = user.document, user.window.apply_to_all.menu
    user.drop(record("a.wav", 0.5), record("b.wav", 0.6), record("c.wav", 0.7))
    user.settle()
    _, keyed, starred = document.project.lines
    own = keyed.direction.with_key("fear", 0.2, 1).with_key("head_yaw", 0.2, 9)
    document.edit_line("keys", replace(keyed, direction=own))
    document.edit_line("star", starred.with_variant(replace(starred.variant, starred=True)))
    document.direct("set", shared := document.direction.with_value("joy", 0.4).with_value("head_yaw", -5))
    document.direct("set", shared := shared.with_value("jawOpen", 1.5, layer="gain"))
    user.press("S")
    user.settle()
    before, style = document.project, document.variant.draw.style

    for command in ("This style", "This mix", "These Head"):
        user.pick(menu, command)
        user.settle()
    _, keyed, after = document.project.lines
    assert (keyed.variant.draw.style, len(keyed.variants), after.chosen) == (style, 2, starred.chosen)
    assert keyed.direction == own.with_value("jawOpen", 1.5, layer="gain") and after.direction == shared
    for _ in range(3):
        document.undo()
    assert document.project is before
