"""Keeping notes tidy: comparing, merging, relating and promoting them."""
