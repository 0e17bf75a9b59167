"""Estimating tokens. Tokenizers differ by model, and most are not public."""

BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """Count in bytes, because scripts with longer characters also take more tokens for each."""
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)
