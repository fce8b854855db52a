"""Homophily by hop for numbers and for several labels."""

import csv
import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from dhgnn_cli.analysis import likeness
from dhgnn_cli.analysis.hops import directed_links, distance_ratios
from dhgnn_cli.analysis.profile import profile
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.storage import save_graph
from dhgnn_cli.reporting.figures.homophily import figure

PATH = [(0, 1), (1, 2), (2, 3), (3, 4)]
SETS = [[1, 1, 0], [1, 0, 0], [1, 1, 1], [0, 0, 0], [-1, -1, -1]]


def graph_of(edges, labels):
    several = np.ndim(labels) == 2
    labels = np.array(labels, np.int8 if several else float)
    adjacency = adjacency_from_edges(*np.array(edges, int).reshape(-1, 2).T, len(labels))
    names = tuple("abcdef"[: labels.shape[1]]) if several else ()
    features, kind = np.zeros((len(labels), 1), np.float32), "multi" if several else "number"
    return Graph("g", features, adjacency, labels, names, label_kind=kind)


def ratios(rows):
    return [row["ratio"] for row in rows]


def pairs_by_distance(graph, known, hop):
    """Near ends, far ends, and weights under which every near end counts once."""
    network, found = nx.from_scipy_sparse_array(graph.adjacency, create_using=nx.DiGraph), []
    for node in np.flatnonzero(known):
        distances = nx.single_source_shortest_path_length(network, node, hop)
        ring = [other for other, steps in distances.items() if steps == hop and known[other]]
        found += [(node, other, 1 / len(ring)) for other in ring]
    return map(np.array, zip(*found, strict=True))


def test_a_numbers_correlation_worked_by_hand():
    # The ranks along the path are 1 2 4 3 5, however large the last value is.
    result = profile(graph_of(PATH, [-1, 0, 7, 3, 1e30]), 4).result
    # Hop 1: (1 2 4 3) against (2 4 3 5), so 2 / √(5 × 5). Hop 2: (1 2 4) against (4 3 5).
    expected = [0.4, 2 / (14 / 3 * 2) ** 0.5, 1]
    for direction in ("forward", "backward"):
        assert ratios(result[direction])[:3] == pytest.approx(expected)
        assert [row["nodes"] for row in result[direction]] == [4, 3, 2, 0]
    assert result["forward"][3]["ratio"] is None and result["walk"] is None
    assert "Too few" in result["summary"][0]


def test_every_source_weighs_alike_so_the_directions_differ():
    # Forward, by rank: (1, 2), (1, 3) and (1, 4) count a third each, and (2, 4) counts once.
    result = profile(graph_of([(0, 1), (0, 2), (0, 3), (1, 3)], [1, 2, 3, 4]), 1).result
    assert result["forward"][0]["ratio"] == pytest.approx(0.25 / (0.25 * 7 / 12) ** 0.5)
    assert result["backward"][0]["ratio"] == pytest.approx(1 / 6 / (2 / 3 * 5 / 36) ** 0.5)


def test_overlaps_worked_by_hand():
    found = profile(graph_of(PATH, SETS), 3)
    assert ratios(found.result["forward"])[:2] == pytest.approx([(1 / 2 + 1 / 3) / 2, 2 / 3])
    assert found.result["forward"][2]["ratio"] is None
    assert found.result["random_pairs"] == pytest.approx((1 / 2 + 1 / 3 + 2 / 3) / 3)
    columns = found.columns()
    assert columns["labels"].tolist() == ["a;b", "a", "a;b;c", "", ""]
    np.testing.assert_allclose(columns["backward_1"], [np.nan, 1 / 2, 1 / 3, np.nan, np.nan])


@pytest.mark.parametrize("seed", range(3))
def test_both_measures_agree_with_networkx(seed, monkeypatch):
    monkeypatch.setattr(likeness, "NODES_AT_ONCE", 37)
    random = np.random.default_rng(seed)
    edges = random.integers(150, size=(450, 2))
    values = np.where(random.random(150) < 0.2, np.nan, random.integers(9, size=150))
    sets = random.random((150, 6)) < 0.3
    numbers, labelled = graph_of(edges, values), graph_of(edges, sets)
    ranks = stats.rankdata(values, nan_policy="omit")
    correlations, overlaps = profile(numbers, 3).result, profile(labelled, 3).result

    def jaccard(near, far):
        return (sets[near] & sets[far]).sum(1) / (sets[near] | sets[far]).sum(1)

    for hop in (1, 2, 3):
        near, far, weights = pairs_by_distance(numbers, ~np.isnan(values), hop)
        (xx, xy), (_, yy) = np.cov(ranks[near], ranks[far], aweights=weights)
        assert correlations["forward"][hop - 1]["ratio"] == pytest.approx(xy / (xx * yy) ** 0.5)
        near, far, weights = pairs_by_distance(labelled, sets.any(1), hop)
        expected = np.average(jaccard(near, far), weights=weights)
        assert overlaps["forward"][hop - 1]["ratio"] == pytest.approx(expected)
    every = np.array(list(itertools.combinations(np.flatnonzero(sets.any(1)), 2))).T
    assert overlaps["random_pairs"] == pytest.approx(jaccard(*every).mean())


def chain(values):
    nodes = np.arange(len(values) - 3)
    return graph_of([(n, n + step) for n in nodes for step in (1, 3)], values)


def test_a_sampled_correlations_interval_covers_as_often_as_it_claims():
    noise = np.random.default_rng(0).normal(size=1506)
    graph = chain(np.exp(5 * np.convolve(noise, np.ones(7), "valid")))
    links, ranks = directed_links(graph)["forward"], likeness.likeness_of(graph)
    (exact,) = distance_ratios(links, ranks, 1).rows()
    samples = [distance_ratios(links, ranks, 1, 192, seed).rows()[0] for seed in range(300)]
    low, high = np.array([row["interval"] for row in samples]).T
    assert exact["interval"] is None and 0.6 < exact["ratio"] < 0.8
    assert 0.91 < np.mean((low <= exact["ratio"]) & (exact["ratio"] <= high)) < 0.99


@pytest.mark.parametrize(
    ("labels", "sentences"),
    [
        (np.arange(400), ["have like values"]),
        (np.arange(400) % 2, ["unlike values", "from hop 1 to hop 2"]),
        (np.random.default_rng(0).normal(size=400), ["hardly more alike"]),
        (np.ones(400), ["little to compare"]),
        (np.full(400, np.nan), ["little to compare"]),
        (np.eye(4)[np.arange(400) // 100], ["have like labels"]),
        (np.zeros((400, 2)), ["little to compare"]),
    ],
)
def test_the_verdict(labels, sentences):
    summary = profile(chain(labels), 2).result["summary"]
    assert all(part in sentence for part, sentence in zip(sentences, summary, strict=True))


@pytest.mark.parametrize(
    ("labels", "measure", "first", "row"),
    [
        ([-1, 0, 7, 3, 900], "Rank correlation", 0.4, ["1", "0.0", "0.3", "0.7", "0.1"]),
        (SETS, "Jaccard overlap", 5 / 12, ["1", "a", "0.33333334", "0.5"]),
    ],
)
def test_the_command_its_file_its_figure_and_the_report(dhgnn, labels, measure, first, row):
    graph = graph_of(PATH, labels)
    save_graph(graph)
    printed = dhgnn("homophily", "--dataset", "g", "--hops", 1, "--out", "nodes.csv").out
    assert f"{measure} by exact distance" in printed and f"{first:.4f}" in printed
    with open("nodes.csv", newline="") as file:
        assert list(csv.reader(file))[2] == row
    result = profile(graph, 1).result
    (axes,) = figure(result).axes
    heights = [line.get_ydata()[0] for line in axes.lines]
    assert heights == pytest.approx([first, first, result["random_pairs"]])
    (table,) = dhgnn("report", "--table", "measures", "--json").json["tables"]
    assert table["rows"][0][1]["text"] == measure
    assert table["rows"][0][4]["value"] == pytest.approx(first)
