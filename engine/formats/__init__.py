"""Exporting and importing takes. There is one module for each format, listed in `table.FORMATS`."""

from .exporter import check_unforced, estimate_size, export, read_take, would_replace
from .options import PRESETS, UNITS, UP_AXES, ExportOptions
from .table import EXTENSIONS, FORMATS, Format, format_of, is_take

__all__ = [
    "EXTENSIONS",
    "FORMATS",
    "PRESETS",
    "UNITS",
    "UP_AXES",
    "ExportOptions",
    "Format",
    "check_unforced",
    "estimate_size",
    "export",
    "format_of",
    "is_take",
    "read_take",
    "would_replace",
]
