"""Graphs and their splits. No torch."""
