from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph
from small_graphs import block_graph, graph_of

from dhgnn_cli.data.edges import edge_list
from dhgnn_cli.data.fetch import as_undirected
from dhgnn_cli.data.graph import adjacency_from_edges
from dhgnn_cli.data.link_splits import link_split
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.neighbourhoods import sample_hops
from dhgnn_cli.data.splits import node_split, parse_splits
from dhgnn_cli.errors import UserError


def as_set(pairs):
    return set(zip(*pairs.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "first", "sizes"),
    [
        ("cora-ml", [1300, 263, 1768], [1497, 748, 750]),
        ("citeseer-full", [2655, 1091, 2318], [2115, 1057, 1058]),
    ],
)
def test_drawn_splits_are_the_published_ones(mirror, name, first, sizes):
    split = node_split(load_graph(name), 0)
    assert split.train[:3].tolist() == first
    assert [len(split.train), len(split.val), len(split.test)] == sizes


def test_only_labelled_nodes_are_split():
    graph = block_graph()
    split = node_split(replace(graph, labels=np.where(np.arange(120) < 21, 1, -1)), 3)
    assert [len(split.train), len(split.val), len(split.test)] == [10, 5, 6]
    assert sorted([*split.train, *split.val, *split.test]) == list(range(21))


def test_parse_splits():
    assert parse_splits("7, 0-2,1", 10) == [0, 1, 2, 7]
    for text in ("10", "3-1", "a", "", "-1", "1-2-3"):
        with pytest.raises(UserError):
            parse_splits(text, 10)


@given(st.integers(0, 9), st.booleans(), st.sampled_from(["standard", "dirlinkbench"]))
def test_link_protocol(index, directed, protocol):
    graph = block_graph(nodes=60) if directed else as_undirected(block_graph(nodes=60))
    split, edges = link_split(graph, index, protocol), as_set(edge_list(graph.adjacency))
    parts = [split.train, split.val.edges, split.test.edges]
    wanted = edges if directed else {(u, v) for u, v in edges if u < v}
    assert as_set(np.hstack(parts)) == wanted
    held = [int(0.05 * len(wanted)), int(0.15 * len(wanted))]
    assert [part.shape[1] for part in parts] == [len(wanted) - sum(held), *held]
    negatives = as_set(np.hstack([split.val.non_edges, split.test.non_edges]))
    assert len(negatives) == sum(held) and split.val.non_edges.shape[1] == held[0]
    assert not negatives & edges and all(u != v for u, v in negatives)
    if protocol == "standard":
        assert not {(v, u) for u, v in negatives} & edges


def test_dirlinkbench_keeps_the_largest_component_connected_in_training():
    ring = [(i, (i + step) % 40) for i in range(40) for step in (1, 7)[: 1 + (i < 15)]]
    graph = graph_of([*ring, (40, 41)], [0] * 42)
    for index in range(10):
        split = link_split(graph, index, "dirlinkbench")
        assert split.pairing.sources.tolist() == list(range(40)) and split.test.non_edges.max() < 40
        assert csgraph.connected_components(adjacency_from_edges(*split.train, 40), False)[0] == 1


def test_too_dense_or_too_small_for_links():
    complete = [(u, v) for u in range(8) for v in range(u)]
    with pytest.raises(UserError, match="too dense"):
        link_split(graph_of(complete, [0] * 8), 0)
    with pytest.raises(UserError, match="too few edges"):
        link_split(graph_of(complete[:5], [0] * 8), 0)


def test_sampled_neighbours_are_few_and_unbiased():
    graph, random = block_graph(), np.random.default_rng(0)
    seeds = np.argsort(-graph.adjacency.sum(axis=1))[:3]
    mean = np.zeros((3, graph.nodes))
    for _ in range(1500):
        nodes, ((hop,),) = sample_hops([graph.adjacency], seeds, 1, 4, random)
        assert np.diff(hop.indptr).tolist() == [4, 4, 4] and len(set(nodes)) == len(nodes)
        mean[:, nodes] += hop.toarray() / 1500
    np.testing.assert_allclose(mean, graph.adjacency[seeds].toarray(), atol=0.25)
