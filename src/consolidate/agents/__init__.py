"""The workers. Each names its items and declares what to change; `base` does the rest."""
