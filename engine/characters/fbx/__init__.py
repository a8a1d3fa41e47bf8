"""Reading FBX 7, binary or ASCII."""
