"""Finding transcripts, and reading from them what the person typed."""
