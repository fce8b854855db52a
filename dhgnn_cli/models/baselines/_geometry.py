"""Geom-GCN's nine relations, from a drawing of the graph in the plane."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from dhgnn_cli.data.operators import Direction, inverse_power
from dhgnn_cli.errors import UserError
from dhgnn_cli.models.baselines._relations import interleaved
from dhgnn_cli.models.view import View

RELATIONS = 9
LANDMARKS = 64
MAX_NODES_AND_EDGES = 5_000_000
# Far below one hop. Nodes at equal distances from all landmarks would otherwise coincide, leaving
# their quadrant undefined and putting a quadratic number of pairs within any radius.
JITTER = 1e-6


def isomap(undirected: sp.csr_array) -> np.ndarray:
    """(nodes, 2) coordinates that keep the hop distances to a seeded sample of landmarks."""
    nodes = undirected.shape[0]
    random = np.random.default_rng(0)
    landmarks = random.choice(nodes, min(nodes, LANDMARKS), replace=False)
    hops = dijkstra(undirected, indices=landmarks, unweighted=True)
    unreachable = np.isinf(hops)
    hops[unreachable] = hops[~unreachable].max() + 1

    squares = np.square(hops, out=hops)
    among = squares[:, landmarks]
    means = among.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(-0.5 * (among - means - means.T + among.mean()))
    spreads, axes = spreads[-2:], axes[:, -2:]
    # An eigenvector's sign is arbitrary, and saved weights depend on which quadrant is which.
    axes = axes * np.sign(random.standard_normal(len(axes)) @ axes)
    scales = inverse_power(np.where(spreads > 1e-9, spreads, 0), 0.5)
    return -0.5 * (squares - means).T @ (axes * scales) + random.normal(0, JITTER, (nodes, 2))


def closest_pairs(points: np.ndarray, count: int) -> np.ndarray:
    """(count, 2): the closest unordered pairs. There must be that many pairs."""
    tree = KDTree(points)
    radius = JITTER / len(points)
    # In the plane, doubling the radius multiplies the pairs by a bounded factor.
    while tree.count_neighbors(tree, radius) - len(points) < 2 * count:
        radius *= 2
    pairs = tree.query_pairs(radius, output_type="ndarray")
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    return pairs[np.argsort(lengths, kind="stable")[:count]]


def geometric_operator(view: View, direction: Direction) -> sp.csr_array:
    """The interleaved D^-½ A_r D^-½: 0 to 3 are edges by quadrant, 4 to 7 close pairs, 8 loops."""
    if view.nodes + view.adjacency.nnz > MAX_NODES_AND_EDGES:
        raise UserError(
            f"geom-gcn takes graphs of up to {MAX_NODES_AND_EDGES:,} nodes and edges together.",
            "Choose another --model.",
        )
    edges = view.matrix(direction, loops="drop")
    points = isomap(view.matrix("undirected", loops="drop"))
    pairs = closest_pairs(points, edges.nnz // 2)
    close = sp.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=edges.shape)
    # A pair has one relation: an edge's mark of 2 or 3 outranks a close pair's 1.
    marks = sp.coo_array(2 * edges + close + close.T + sp.eye_array(view.nodes))
    rows, columns = marks.coords
    quadrants = (points[columns] > points[rows]) @ np.array([1, 2])
    kinds = np.where(rows == columns, RELATIONS - 1, quadrants + 4 * (marks.data < 2))
    scale = inverse_power(np.bincount(rows).astype(float), 0.5)
    return interleaved(rows, columns, kinds, scale[rows] * scale[columns], (view.nodes, RELATIONS))
