"""New speech for a filmed face, after DINet (Zhang and others, 2023)."""

from .subject import Dubbing as Dubbing
