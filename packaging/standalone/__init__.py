"""The standalone app: what goes into it, how it starts, and how it checks itself. `build_app.py` builds it."""
