"""Splits by group, by time, and with a rare class."""

from dataclasses import replace

import numpy as np
import pytest
from small_graphs import block_graph, fitted, quick, same_weights

from dhgnn_cli.data.graph import adjacency_from_edges
from dhgnn_cli.data.splits import node_split
from dhgnn_cli.runs.job import Job

GRAPH = block_graph(nodes=200)


def parts(graph, index):
    split = node_split(graph, index)
    return split.train, split.val, split.test


@pytest.mark.parametrize("grouped", [False, True])
def test_only_a_split_that_would_lack_the_rare_class_is_stratified(grouped):
    labels = (np.arange(200) % 50 == 0).astype(np.int64)
    groups = np.arange(200) // 4 if grouped else None
    graph = replace(GRAPH, labels=labels, class_names=("a", "b"), groups=groups)
    unchanged = 0
    for index in range(10):
        drawn = parts(replace(GRAPH, groups=groups), index)
        found, fine = parts(graph, index), all(labels[part].any() for part in drawn)
        assert all(labels[part].any() for part in found)
        assert sorted(np.concatenate(found)) == list(range(200))
        assert all(map(np.array_equal, drawn, found)) == fine
        unchanged += fine
    assert 0 < unchanged < 10


@pytest.mark.parametrize("index", range(3))
def test_a_group_stays_in_one_part(index):
    groups = np.random.default_rng(0).integers(40, size=200)
    found = parts(replace(GRAPH, groups=groups), index)
    assert sum(len(set(groups[part])) for part in found) == len(set(groups))
    assert list(map(len, found)) == pytest.approx([100, 50, 50], abs=8)


def test_a_group_of_nearly_everything_leaves_no_part_empty():
    graph = replace(GRAPH, groups=np.maximum(np.arange(200) - 197, 0))
    assert all(sorted(map(len, parts(graph, index))) == [1, 1, 198] for index in range(10))


@pytest.mark.parametrize(("index", "sizes"), [(0, [100, 50, 50]), (4, [80, 40, 40])])
def test_periods_follow_each_other_and_keep_equal_times_together(index, sizes):
    times = np.random.default_rng(0).permutation(200) // 10 * 1.0
    train, val, test = (times[part] for part in parts(replace(GRAPH, node_time=times), index))
    assert [len(train), len(val), len(test)] == sizes
    assert train.min() == 0 and train.max() < val.min() and val.max() < test.min()


def test_nothing_of_later_nodes_reaches_the_fit():
    graph = replace(GRAPH, node_time=np.arange(200.0))

    def fit(first_changed):
        source, target = graph.adjacency.nonzero()
        target = np.where(source >= first_changed, 0, target)
        features, labels = graph.features.copy(), graph.labels.copy()
        features[first_changed:], labels[first_changed:] = 7, 0
        adjacency = adjacency_from_edges(source, target, 200)
        other = replace(graph, features=features, labels=labels, adjacency=adjacency)
        return fitted(Job(other, quick(), 0))[0]

    assert same_weights(fit(200), fit(150)) and not same_weights(fit(200), fit(99))
