"""Boosted trees on what the graph says of a node or a pair."""
