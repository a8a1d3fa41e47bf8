"""Everything but the window. Never imports Qt."""
