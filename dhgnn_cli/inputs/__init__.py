"""From a graph's columns and edges to the features that a run is fitted with."""
