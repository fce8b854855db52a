"""Settings that most baselines have."""

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.settings import Settings


class FeatureSettings(Settings):
    normalise_features: bool = False
    """Scale each node's features to sum to 1, as many authors do with word counts."""


class GraphSettings(FeatureSettings):
    direction: Direction = "undirected"
    """Whom a node reads: its out-neighbours, its in-neighbours, or both."""
