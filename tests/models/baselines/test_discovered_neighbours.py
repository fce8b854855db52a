"""The models that build graphs of their own: those graphs by brute force, then the equations."""

from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from models.baselines.dense_forms import (
    ADJACENCY,
    EYE,
    FEATURES,
    NODES,
    A,
    U,
    X,
    agree,
    build,
    lin,
    sym,
    unit,
)
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from dhgnn_cli.errors import UserError
from dhgnn_cli.models.baselines import _geometry, _similarity, _structure
from dhgnn_cli.models.registry import model_class
from dhgnn_cli.models.view import View

LOOPLESS = (U * (1 - EYE)).numpy()


def featureless(adjacency):
    return View(sp.csr_array(adjacency, dtype=np.float32), np.ones((adjacency.shape[0], 1), "f"))


def separate(operator, count):
    dense = torch.tensor(operator.toarray()).double()
    return [dense[r::count, r::count] for r in range(count)]


def test_landmark_isomap_lays_a_path_on_a_line():
    points = _geometry.isomap(sp.diags_array([1.0, 1.0], offsets=[1, -1], shape=(100, 100)).tocsr())
    np.testing.assert_allclose(pdist(points), pdist(np.arange(100)[:, None]), atol=1e-3)


def test_isomap_of_a_small_graph_is_classical_scaling():
    connected = sp.csr_array(LOOPLESS[1:, 1:])
    centre = np.eye(NODES - 1) - 1 / (NODES - 1)
    spreads, axes = np.linalg.eigh(-0.5 * centre @ shortest_path(connected) ** 2 @ centre)
    expected = axes[:, -2:] * spreads[-2:] ** 0.5
    np.testing.assert_allclose(pdist(_geometry.isomap(connected)), pdist(expected), atol=1e-4)


def test_coinciding_leaves_give_no_more_close_pairs_than_there_are_edges():
    star = sp.coo_array((np.ones(3000), (np.zeros(3000, int), np.arange(1, 3001))), (3001, 3001))
    entries = _geometry.geometric_operator(featureless(star), "undirected").nnz
    # The 6000 close pairs may repeat a few of the 6000 edges.
    assert 5900 < entries - 6000 - 3001 <= 6000


def test_geom_gcn():
    model, view = build("geom-gcn", direction="in")
    points, edges = _geometry.isomap(sp.csr_array(LOOPLESS)), (A.T * (1 - EYE)).numpy()
    radius = np.sort(pdist(points))[int(edges.sum()) // 2 - 1]
    close = squareform(pdist(points) <= radius)
    relations = torch.zeros(9, NODES, NODES).double()
    relations[8] = EYE
    for i, j in np.argwhere(edges + close):
        right, above = points[j] > points[i]
        relations[right + 2 * above + (0 if edges[i, j] else 4), i, j] = 1
    scale = relations.sum((0, 2)) ** -0.5

    def hops(layer, h):
        parts = zip(relations, lin(layer.project, h).chunk(9, 1), strict=True)
        return [(scale[:, None] * a * scale) @ z for a, z in parts]

    h = torch.cat(hops(model.layers[0], X), 1).relu()
    agree(model, model(view).values, sum(hops(model.layers[1], h)) / 9)


def warp(left, right):
    """Time warping by its recursive definition, on (degree, run length) pairs."""

    @cache
    def cost(a, b):
        if a < 0 or b < 0:
            return 0 if a == b else np.inf
        (x, x_run), (y, y_run) = left[a], right[b]
        step = ((max(x, y) + 0.5) / (min(x, y) + 0.5) - 1) * max(x_run, y_run)
        return step + min(cost(a - 1, b), cost(a, b - 1), cost(a - 1, b - 1))

    return cost(len(left) - 1, len(right) - 1) if left and right else np.inf


def test_structural_relations(monkeypatch):
    monkeypatch.setattr(_structure, "BLOCK", 5)
    degrees, hops = LOOPLESS.sum(1), shortest_path(sp.csr_array(LOOPLESS))

    def ring(node, t):
        return list(zip(*np.unique(degrees[hops[node] == t], return_counts=True), strict=True))

    expected = np.zeros((4, NODES, NODES))
    for i, j in zip(*_structure.similar_degree_pairs(degrees), strict=True):
        distances = np.cumsum([warp(ring(i, t), ring(j, t)) for t in range(4)])
        expected[:, i, j] = expected[:, j, i] = np.exp(-distances)
    expected = F.normalize(torch.tensor(expected), p=1, dim=1, eps=1e-300)
    *structural, edges = separate(_structure.structural_operator(featureless(ADJACENCY), 4), 5)
    torch.testing.assert_close(torch.stack(structural), expected)
    np.testing.assert_array_equal(edges, LOOPLESS)


def test_nodes_are_compared_with_those_of_nearest_degree_and_not_of_nearest_id():
    degrees = np.random.default_rng(0).permutation(100)
    first, second = _structure.similar_degree_pairs(degrees)
    assert sorted(degrees[[*second[degrees[first] == 50], *first[degrees[second] == 50]]]) == [
        *range(43, 50),
        *range(51, 58),
    ]
    first, second = _structure.similar_degree_pairs(np.zeros(1000))
    assert np.mean((first < 500) == (second < 500)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("attention", [True, False])
def test_wrgnn(attention):
    model, view = build("wrgnn", attention=attention)
    operator = _structure.structural_operator(view, 3)
    weights = separate(operator, 4)
    operator.data[:] = 1

    def relational(layer, h):
        total = lin(layer.own, h)
        for r, present in enumerate(separate(operator, 4)):
            z, shares = lin(layer.project, h).chunk(4, 1)[r], present
            if attention:
                reader, source = (z @ layer.attention[r].double()).T
                shares = F.normalize(F.leaky_relu(reader[:, None] + source, 0.2).exp() * present, 1)
            total = total + (weights[r] * shares) @ z / present.sum(1, keepdim=True).clamp(min=1)
        return total

    expected = relational(model.layers[1], relational(model.layers[0], X).relu())
    agree(model, model(view).values, expected)


@pytest.mark.parametrize("features", [FEATURES, sp.csr_array(FEATURES)], ids=["dense", "sparse"])
def test_most_and_least_similar_nodes(monkeypatch, features):
    monkeypatch.setattr(_similarity, "BLOCK", 5)
    found = _similarity.similarities(features, 3, torch.device("cpu"))
    cosines = (unit(X) @ unit(X).T).float()
    ranked = cosines[EYE == 0].view(NODES, -1).sort().values
    expected = torch.cat([ranked.flip(1)[:, :5], ranked[:, :5]], 1)
    torch.testing.assert_close(found.cosines, expected.flatten())
    torch.testing.assert_close(found.cosines, cosines[tuple(found.pairs)])
    assert (found.pairs[0] != found.pairs[1]).all()


def test_simp_gcn():
    model, view = build("simp-gcn", neighbours=3, gamma=0.3, pair_loss=2, dropout=0)
    cosines = unit(X) @ unit(X).T * (1 - EYE)
    similar = sym(cosines.relu() * (cosines >= cosines.topk(3).values[:, -1:]))

    def blend(layer, h, phi):
        edges, features, own = (
            phi(m @ lin(layer.project, h) + layer.bias)
            for m in (sym(torch.maximum(U, EYE)), similar, EYE)
        )
        s, t = lin(layer.gates, h).chunk(2, 1)
        return s.sigmoid() * edges + (1 - s.sigmoid()) * features + 0.3 * t * own

    h = blend(model.layers[0], X, torch.relu)
    i, j = model.similar(view).pairs
    error = (lin(model.pair_head, (h[i] - h[j]).abs())[:, 0] - cosines[i, j]).square().mean()
    output = model.train()(view)
    logits = blend(model.layers[1], h, lambda z: z)
    agree(model, output.values + output.penalty, logits + 2 * error)


@pytest.mark.parametrize(
    ("name", "nodes"), [("simp-gcn", 50_001), ("wrgnn", 200_001), ("geom-gcn", 5_000_001)]
)
def test_too_many_nodes_are_refused(name, nodes):
    cls = model_class(name)
    with pytest.raises(UserError, match=f"{nodes - 1:,}"):
        cls(cls.schema(), featureless(sp.csr_array((nodes, nodes))), 2)


def test_wrgnn_refuses_rings_that_would_take_too_long():
    # Every leaf of a star has all the others in its second ring.
    leaves = np.arange(1, 200_000)
    star = sp.coo_array((np.ones(len(leaves)), (0 * leaves, leaves)), (200_000, 200_000))
    with pytest.raises(UserError, match="3 rings"):
        _structure.structural_operator(featureless(star), 3)


@pytest.mark.parametrize("name", ["simp-gcn", "wrgnn", "geom-gcn"])
@pytest.mark.parametrize("adjacency", [np.zeros((1, 1)), np.eye(4), np.ones((4, 4))])
def test_degenerate_graphs_give_finite_values(name, adjacency):
    cls, view = model_class(name), featureless(adjacency)
    assert cls(cls.schema(), view, 2)(view).values.isfinite().all()
