"""Real faces on video, driven by a take. Needs the capture extra. `training.video` trains the networks.

Pictures and landmarks are as in `capture`: in pixels from the top left corner, with y down and z towards the camera.
"""
