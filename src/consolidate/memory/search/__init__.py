"""Searching memory, answering from it, and rating the answers."""
