"""The files through which the hook and the rest of the product talk. Standard library only."""
