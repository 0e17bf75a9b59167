"""Embedders and chat back ends."""
