"""Finding faces in videos and photographs, and tracking them into takes.

A picture is (H, W, 3) RGB bytes. Everything that finds faces in one needs the capture extra.
"""
