"""Giving a head ARKit's 52 shapes, by fitting our default head to it and transferring the shapes' deformation."""
