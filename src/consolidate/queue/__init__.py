"""Issues, claims, leases and rate limits, kept in the store so that any number of processes share them."""
