"""One reader per transcript format. `base.py` is the interface."""
