"""Links in time: the graph as it stood before a period, and the links that the period brought."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.pairing import Pairing


def edge_times(graph: Graph) -> np.ndarray | None:
    """Per row of the edge table, NaN where unknown. None if the edges have no time."""
    table = graph.edge_table
    column = None if table is None else table.column(table.time)
    return None if column is None else column.values


def timed_rows(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a place in time, self-loops aside, and their times."""
    times, table = edge_times(graph), graph.edge_table
    assert times is not None and table is not None
    rows = np.flatnonzero(~np.isnan(times) & (table.ends[0] != table.ends[1]))
    return rows, times[rows]


def edge_ages(graph: Graph) -> np.ndarray:
    """Per row, the share of the rows that are later, so that no unit of time matters."""
    times = edge_times(graph)
    assert times is not None
    times = np.nan_to_num(times, nan=-np.inf)
    return 1 - np.sort(times).searchsorted(times, "right") / max(1, len(times))


def adjacency_of_rows(graph: Graph, rows: np.ndarray) -> sp.csr_array:
    assert graph.edge_table is not None
    source, target = graph.edge_table.ends[:, rows]
    return adjacency_from_edges(source, target, graph.nodes, undirected=not graph.directed)


@dataclass(frozen=True)
class Period:
    graph: Graph
    pairing: Pairing
    before: np.ndarray
    during: np.ndarray
    """Both are rows of the graph's edge table."""

    @cached_property
    def seen(self) -> np.ndarray:
        """bool per node: whether it had an edge before the period."""
        assert self.graph.edge_table is not None
        ends = self.graph.edge_table.ends[:, self.before]
        return np.bincount(ends.ravel(), minlength=self.graph.nodes) > 0

    def past(self) -> Graph:
        """Without later edges, and without the columns of the nodes that came with them."""
        return self.graph.only_edges(self.before).only_nodes(self.seen)

    def edges_by_its_end(self) -> sp.csr_array:
        """Those without a time may be among them."""
        undated = np.flatnonzero(np.isnan(np.asarray(edge_times(self.graph))))
        return adjacency_of_rows(self.graph, np.hstack([self.before, self.during, undated]))

    def new_links(self, random: np.random.Generator) -> tuple[np.ndarray, dict[str, int]]:
        """In random order: the pairs first seen in the period, between nodes seen before it.

        Also how many of its pairs are left out, by reason.
        """
        earlier, during = (adjacency_of_rows(self.graph, r) for r in (self.before, self.during))
        links, known = self.pairing.links(during), EdgeSet(earlier)
        repeated = known.holds(links) | (self.pairing.mutual & known.holds(links[::-1]))
        strangers = ~self.seen[links].all(axis=0)
        links = random.permutation(links[:, ~repeated & ~strangers], axis=1)
        if self.pairing.mutual:
            links = self.pairing.as_asked(links, EdgeSet(during), random)
        return links, {"repeated": int(repeated.sum()), "new_node": int(strangers.sum())}
