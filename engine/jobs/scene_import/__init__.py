"""The steps of `lipwright scene`: reading a source, matching it to an earlier scene, casting, animating and placing."""
