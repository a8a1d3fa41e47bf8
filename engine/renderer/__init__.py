"""Drawing a posed character with OpenGL 3.3, into arrays of pixels."""
