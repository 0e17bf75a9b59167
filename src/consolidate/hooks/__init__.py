"""The quick entry point that coding tools call. It imports only handoff/, text/ and the solver."""
