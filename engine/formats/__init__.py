"""Exporting and importing takes. There is one module for each format, listed in `table.FORMATS`."""

from .common.parts import PARTS
from .exporter import body_clips, check_unforced, estimate_size, export, own_body_clips, read_take, would_replace
from .options import KEY_TYPES, PRESETS, UNITS, UP_AXES, ExportOptions
from .table import EXTENSIONS, FORMATS, Format, format_of, is_take

__all__ = [
    "EXTENSIONS",
    "FORMATS",
    "KEY_TYPES",
    "PARTS",
    "PRESETS",
    "UNITS",
    "UP_AXES",
    "ExportOptions",
    "Format",
    "body_clips",
    "check_unforced",
    "estimate_size",
    "export",
    "format_of",
    "is_take",
    "own_body_clips",
    "read_take",
    "would_replace",
]
