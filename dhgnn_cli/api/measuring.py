"""`homophily`: the command's measurements, without its files and figure."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dhgnn_cli.analysis.profile import HomophilyProfile, profile
from dhgnn_cli.api.graphs import check_graph
from dhgnn_cli.api.keywords import in_keywords
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.export import frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Homophily:
    """How alike neighbours are.

    Attributes:
        forward: The ratio at hops 1, 2, … along the edges; None where no node has such a neighbour.
            For a number it is a rank correlation, and for several labels their Jaccard overlap.
        backward: The same against the edges.
        measures: The whole graph's, such as `edge` and `adjusted`.
        summary: What the figures say, in sentences.
        document: All that `dhgnn homophily --json` prints.
    """

    forward: list[float | None]
    backward: list[float | None]
    measures: dict[str, float | None]
    summary: list[str]
    document: dict[str, Any]
    _profile: HomophilyProfile

    def __repr__(self) -> str:
        return f"<Homophily of {self.document['dataset']}: {' '.join(self.summary)}>"

    def per_node(self) -> "pandas.DataFrame":
        """Each node's own ratios, as `--out` writes them."""
        return frame(self._profile.columns())


@in_keywords()
def homophily(
    graph: Graph,
    hops: int = 5,
    *,
    exact: bool = False,
    sources: int | None = None,
    seed: int = 0,
    features: bool = False,
) -> Homophily:
    """Measure how alike neighbours are, by hop and by direction.

    Args:
        graph: From `load`, `from_tables`, `from_networkx` or `from_pyg`.
        hops: How far to look, up to 64.
        exact: Measure every node, however long it takes.
        sources: Search from this many nodes. By default all, unless that is slow.
        seed: Seeds the samples of nodes and walks.
        features: Measure the features' similarity on a labelled graph too.

    Example:
        >>> dhgnn.homophily(dhgnn.load("demo"), hops=3).forward
    """
    found = profile(
        check_graph(graph), hops, exact=exact, sources=sources, seed=seed, features=features
    )
    result = found.result
    forward, backward = ([row["ratio"] for row in result[way]] for way in ("forward", "backward"))
    return Homophily(forward, backward, result["measures"], result["summary"], result, found)
