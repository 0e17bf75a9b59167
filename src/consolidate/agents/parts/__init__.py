"""Pieces of the agents' work that several of them, or the service, use. None of these is an agent."""
