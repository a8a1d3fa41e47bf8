"""Reading glTF, GLB and VRM."""
