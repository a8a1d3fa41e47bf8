from .take_maker import TakeMaker as Director

__all__ = ["Director"]
