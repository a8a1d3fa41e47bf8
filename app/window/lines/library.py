from .audio_files import AudioFiles as Library

__all__ = ["Library"]
