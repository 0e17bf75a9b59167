"""Telling whether two lines of instruction files say the same, or the reverse."""
