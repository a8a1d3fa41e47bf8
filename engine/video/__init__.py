"""Real faces on video, driven by a take. Needs the capture extra.

A picture is height by width by RGB, in bytes. Landmarks are the tracker's, in pixels from the picture's top left
corner: x to the right, y down, z towards the camera.
"""
