"""Decay, merging, relations and search, as plain functions over plain data."""
