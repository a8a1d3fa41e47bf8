"""Following a microphone, recording it, and streaming the face."""
