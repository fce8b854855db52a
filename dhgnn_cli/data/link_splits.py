"""Training, validation and test edges. They depend on the graph and the split's number alone."""

from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet, edge_list
from dhgnn_cli.data.graph import Graph, adjacency_from_edges, hash_arrays
from dhgnn_cli.data.link_negatives import same_source_negatives, uniform_negatives
from dhgnn_cli.data.link_periods import Period, adjacency_of_rows, edge_times, timed_rows
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.data.pairing import Pairing, pairing_of
from dhgnn_cli.data.splits import cut_by_time
from dhgnn_cli.errors import UserError

VALIDATION_EDGES, TEST_EDGES = 0.05, 0.15
AT_RANDOM = "--set link_protocol=random splits the edges at random."


@dataclass(frozen=True)
class HeldOut:
    """Pairs are (2, count) arrays of source and target."""

    edges: np.ndarray
    non_edges: np.ndarray
    period: Period | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    """How many of the period's pairs are not among `edges`, by reason."""


@dataclass(frozen=True)
class LinkSplit:
    train: np.ndarray
    """On an undirected graph, each edge once."""
    val: HeldOut
    test: HeldOut
    pairing: Pairing
    """Among the nodes that training draws its pairs from."""
    protocol: str

    @property
    def hash(self) -> str:
        parts = (self.val.edges, self.val.non_edges, self.test.edges, self.test.non_edges)
        return hash_arrays(self.train, *parts)


def protocol_on(graph: Graph, setting: str) -> str:
    """What `link_protocol` comes to. `standard` is the random split of edges without a time."""
    timed = edge_times(graph) is not None
    if setting == "time" and not timed:
        raise UserError(f"The edges of {graph.name} have no time.", "Import it with --time COLUMN.")
    return ({"standard": "time"} if timed else {"random": "standard"}).get(setting, setting)


def link_split(graph: Graph, index: int, protocol: str = "standard") -> LinkSplit:
    protocol = protocol_on(graph, protocol)
    return _by_time(graph, index) if protocol == "time" else _at_random(graph, index, protocol)


def forbidden_pairs(graph: Graph, protocol: str, period: Period | None = None) -> sp.csr_array:
    """The pairs that cannot be validation or test negatives, self-loops aside.

    What is linked only after a period can be: to exclude it would let the future in.
    """
    adjacency = period.edges_by_its_end() if period else graph.adjacency
    by_direction = protocol == "dirlinkbench" and not pairing_of(graph).mutual
    return adjacency if by_direction else oriented(adjacency, "undirected")


def _at_random(graph: Graph, index: int, protocol: str) -> LinkSplit:
    random, pairing = np.random.RandomState(index), pairing_of(graph)
    links = pairing.links(graph.adjacency)
    links = links[:, random.permutation(links.shape[1])]
    spare = links.shape[1]
    if protocol == "dirlinkbench":
        inside, links, spare = _connected_training(links, graph.nodes)
        pairing = pairing.among(inside)
    val, test = (int(share * links.shape[1]) for share in (VALIDATION_EDGES, TEST_EDGES))
    if val == 0 or val + test > spare:
        raise UserError(
            f"{graph.name} has too few edges to hold a fifth of them out.",
            "The link task needs 20 or more; link_protocol=dirlinkbench needs that fifth outside"
            " a spanning tree.",
        )
    forbidden = forbidden_pairs(graph, protocol)
    non_edges = uniform_negatives(graph, pairing, forbidden, val + test, random)
    held, train = np.hsplit(links, [val + test])
    if pairing.mutual and graph.directed:
        edges, train = EdgeSet(graph.adjacency), np.hstack([train, train[::-1]])
        held = pairing.as_asked(held, edges, random)
        train = train[:, edges.holds(train)]
    elif pairing.two_sets:
        held, train = pairing.forward(held), pairing.forward(train)
    parts = map(HeldOut, np.hsplit(held, [val]), np.hsplit(non_edges, [val]))
    return LinkSplit(train, next(parts), next(parts), pairing, protocol)


def _by_time(graph: Graph, index: int) -> LinkSplit:
    (rows, times), pairing = timed_rows(graph), pairing_of(graph)
    if not len(rows) or np.isin(times, [times.min(), times.max()]).all():
        raise UserError(f"The edges of {graph.name} have fewer than three times.", AT_RANDOM)
    shares = (1 - VALIDATION_EDGES - TEST_EDGES, VALIDATION_EDGES)
    first, second, third = (rows[places] for places in cut_by_time(times, index, shares))
    periods = (
        Period(graph, pairing, first, second),
        Period(graph, pairing, np.union1d(first, second), third),
    )
    # A generator each, so that nothing in one period changes what is drawn for another.
    val = _held_out(periods[0], np.empty((2, 0), int), np.random.default_rng([index, 0]))
    test = _held_out(periods[1], val.non_edges, np.random.default_rng([index, 1]))
    for name, part in (("validation", val), ("test", test)):
        if not part.edges.size:
            raise UserError(
                f"The {name} period of split {index} of {graph.name} has no new link between"
                " nodes that were seen before it.",
                AT_RANDOM,
            )
    train = edge_list(adjacency_of_rows(graph, first))
    if not graph.directed:
        train = train[:, train[0] < train[1]]
        train = pairing.forward(train) if pairing.two_sets else train
    return LinkSplit(train, val, test, pairing.among(periods[0].seen), "time")


def _held_out(period: Period, used: np.ndarray, random: np.random.Generator) -> HeldOut:
    """`used` are another part's negatives."""
    graph, (edges, left_out) = period.graph, period.new_links(random)
    forbidden = forbidden_pairs(graph, "time", period)
    forbidden += adjacency_from_edges(
        used[0], used[1], graph.nodes, undirected=period.pairing.mutual
    )
    targets = same_source_negatives(edges[0], period.pairing.among(period.seen), forbidden, random)
    paired = targets >= 0
    left_out["no_negative"] = int(np.count_nonzero(~paired))
    return HeldOut(edges[:, paired], np.stack([edges[0], targets])[:, paired], period, left_out)


def _connected_training(edges: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The largest weak component, its edges with a spanning tree last, and how many precede it."""
    from scipy.sparse import csgraph

    _, component = csgraph.connected_components(
        adjacency_from_edges(edges[0], edges[1], count), directed=False
    )
    inside = component == np.bincount(component).argmax()
    edges = edges[:, inside[edges[0]]]
    # The edges are already shuffled, so their places are random weights.
    places = np.arange(1.0, edges.shape[1] + 1)
    weighted = sp.csr_array((places, tuple(edges.astype(np.int32))), shape=(count, count))
    in_tree = np.isin(places, csgraph.minimum_spanning_tree(weighted).data)
    # The tree favours early places, so the edges left over are taken from the front at random.
    spare = np.random.RandomState(len(places)).permutation(np.flatnonzero(~in_tree))
    return inside, np.hstack([edges[:, spare], edges[:, in_tree]]), len(spare)
