"""The workers. Each names its items and declares what to change; `base` does the rest.

An agent's file has the agent's name. `base` runs on `commit`, `confidence`, `context`, `names`, `per_project`
and `results`.
"""
