from lipwright.engine.training.video.held_out import tallied


def test_figures_are_means_and_a_worst_case_is_the_largest():
    clips = [(face, [("error", value), ("error, worst", value)]) for face, value in (("a", 1), ("a", 2), ("b", 6))]
    assert tallied(clips, by_face=False) == {"error": 3, "error, worst": 6}
    assert tallied(clips, by_face=True).items() >= {("error", 3), ("a: error", 1.5), ("a: error, worst", 2)}
