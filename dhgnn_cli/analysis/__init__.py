"""Measures of a graph that need no training. No torch."""
