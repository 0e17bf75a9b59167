"""Plain functions over text. Standard library only, because hooks import it on every prompt."""
