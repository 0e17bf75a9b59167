"""A pure subset of ISO Prolog: a reader, and a step-bounded solver that returns proofs."""
