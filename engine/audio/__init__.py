"""Sound: decoding and mixing down recordings, soundtracks, devices, and how words are pronounced."""

SAMPLE_RATE = 16_000
"""The sample rate of the models' input."""

RECORDING_EXTENSIONS = frozenset((
    ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".bwf", ".caf", ".dts", ".eac3", ".flac", ".gsm",
    ".m4a", ".m4b", ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".rf64", ".snd", ".sph", ".spx", ".w64", ".wav",
    ".wave", ".weba", ".wma", ".wv",
    ".3g2", ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".mxf", ".ogv", ".qt", ".ts", ".vob", ".webm", ".wmv",
))  # fmt: skip
