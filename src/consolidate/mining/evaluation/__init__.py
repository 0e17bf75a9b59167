"""Explaining a candidate, and scoring the miner on labelled projects."""
