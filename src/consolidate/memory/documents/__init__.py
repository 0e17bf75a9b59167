"""Documents: finding, reading and chunking them."""
