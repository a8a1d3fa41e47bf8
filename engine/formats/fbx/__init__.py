"""Autodesk's FBX, which no library writes with its shape animation."""
