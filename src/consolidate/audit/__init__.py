"""Auditing the instruction files that a project's tools load."""
