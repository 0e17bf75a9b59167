"""Finding secrets by their kind, with the standard library alone, so that the prompt hook can afford it."""
