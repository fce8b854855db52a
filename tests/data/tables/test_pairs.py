import numpy as np
import pytest

from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.tables.pairs import read_pairs


def read(tmp_path, text, ids, sides=None):
    adjacency = adjacency_from_edges(np.array([0]), np.array([1]), 3)
    graph = Graph("g", np.zeros((3, 0)), adjacency, np.full(3, -1), (), ids=ids, sides=sides)
    (tmp_path / "pairs").write_text(text)
    return read_pairs(tmp_path / "pairs", graph)[0].tolist()


@pytest.mark.parametrize("header", ["", "who,whom\n"])
def test_order_and_repeats_are_kept(tmp_path, header):
    ids = np.array(["b", "007", "7"])
    assert read(tmp_path, header + "7,b\n007,7\n7,b\n", ids) == [[2, 1, 2], [0, 2, 0]]


def test_without_ids_positions_are_ids(tmp_path):
    assert read(tmp_path, "2 0\n", None) == [[2], [0]]
    assert read(tmp_path, "2 0\n\n1 3\n", None) == [[2, 1], [0, -1]]


def test_each_end_is_found_in_its_own_set(tmp_path):
    ids, sides = np.array(["1", "1", "2"]), np.array([False, True, True])
    assert read(tmp_path, "1 1\n1.0 2\n", ids, sides) == [[0, 0], [1, 2]]
    assert read(tmp_path, "2 1\n", ids, sides) == [[-1], [1]]
