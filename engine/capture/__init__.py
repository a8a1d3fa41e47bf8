"""Faces in videos and photographs: finding them, and making takes of their performances.

A picture is height by width by RGB, in bytes. Whatever looks at one needs the capture extra.
"""
