"""DHGNN: a gated encoder per edge direction, and their fusion."""
