"""Finds what you keep telling your coding agents, and turns it into rules they read."""
