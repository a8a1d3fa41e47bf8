from .loader import CharacterLoader as Rigger

__all__ = ["Rigger"]
