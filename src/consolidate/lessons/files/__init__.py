"""Instruction files: which tool loads which, and our block in them."""
