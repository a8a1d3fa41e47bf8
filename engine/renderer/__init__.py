"""Drawing a posed character with OpenGL 3.3, in a window or with none."""
