"""Binary glTF."""

from .character import write_character

__all__ = ["write_character"]
