import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from dhgnn_cli.data.pyg import MASKS, from_pyg, to_pyg
from dhgnn_cli.errors import UserError

EDGES = torch.tensor([[0, 2], [1, 1]])


@pytest.mark.parametrize("sparse", [False, True])
def test_round_trip(sparse):
    x, y = torch.arange(8.0).reshape(4, 2), torch.tensor([1, 0, 1, -1])
    masks = dict(zip(MASKS, torch.eye(3, 4, dtype=torch.bool), strict=True))
    graph = from_pyg(Data(x.to_sparse() if sparse else x, EDGES, y=y, **masks), "g")
    assert graph.adjacency[2, 1] == 1 and graph.directed
    back = to_pyg(graph)
    for key, value in {"x": x, "y": y, "edge_index": EDGES, **masks}.items():
        assert torch.equal(back[key], value)
    assert from_pyg(back, "g").hash == graph.hash


def test_what_the_first_release_read_keeps_its_hash():
    # These are the hashes that release 0.1.1 gives.
    repeated, x = torch.tensor([[0, 2, 2], [1, 1, 1]]), torch.arange(8.0).reshape(4, 2)
    assert from_pyg(Data(x, repeated, y=torch.tensor([2, 0, 2, -100]))).hash == "ffcf9b7008de8e80"
    assert from_pyg(Data(edge_index=repeated, num_nodes=4)).hash == "8daf42ad029d24c9"
    y, both_ways = torch.tensor([[1.0], [0], [torch.nan], [1]]), torch.tensor([[0, 1], [1, 0]])
    assert from_pyg(Data(x[:, 0], both_ways, y=y, time=torch.arange(4))).hash == "9f04c10b09d25e7c"


@pytest.mark.parametrize(
    ("y", "kind", "labelled"),
    [
        ([0.5, -1, torch.nan], "number", 2),
        ([-3.0, -1, 2], "number", 3),
        ([1500.0, 20, 7], "number", 3),
        ([1.0, -1, 0], "class", 2),
        ([[1.0, 1], [0, 0], [-1, -1]], "multi", 2),
    ],
)
def test_the_kind_of_label_follows_from_y(y, kind, labelled):
    graph = from_pyg(Data(edge_index=EDGES, y=torch.tensor(y)))
    assert (graph.label_kind, graph.labelled.sum()) == (kind, labelled)
    assert graph.imported == (kind != "class")
    np.testing.assert_array_equal(to_pyg(graph).y, y)
    assert from_pyg(to_pyg(graph)).hash == graph.hash


def test_whole_numbers_stay_a_number_once_that_is_said():
    graph = from_pyg(Data(edge_index=EDGES, y=torch.tensor([3, -1, 0])), label_kind="number")
    assert from_pyg(to_pyg(graph)).labels.tolist() == [3, -1, 0]


def edge_rows(data):
    keys = ("edge_weight", "edge_type", "time", "edge_attr")
    return sorted(zip(data.edge_index.T.tolist(), *(data[k].tolist() for k in keys), strict=True))


@pytest.mark.parametrize(("back", "directed", "rows"), [(-2.5, False, 3), (4.0, True, 5)])
def test_edge_values_travel_with_their_edges(back, directed, rows):
    data = Data(
        x=torch.eye(3),
        edge_index=torch.tensor([[1, 0, 2, 0, 1], [0, 1, 2, 1, 0]]),
        edge_weight=torch.tensor([-2.5, back, 7, 1, 1]),
        edge_type=torch.tensor([2, 2, 0, 0, 0]),
        time=torch.tensor([5, 5, 1_700_000_001, 3, 3]),
        edge_attr=torch.tensor([[1.0, 2], [1, 2], [0, 0], [3, 4], [3, 4]]),
    )
    graph = from_pyg(data)
    assert (graph.directed, graph.edge_table.ends.shape[1]) == (directed, rows)
    assert np.array_equal(graph.columns[0].values, np.eye(3))
    assert edge_rows(to_pyg(graph)) == edge_rows(data)
    assert from_pyg(to_pyg(graph)).hash == graph.hash
    data.edge_weight[2] = 8
    assert from_pyg(data).hash != graph.hash


@pytest.mark.parametrize(
    "wrong",
    [
        {"num_nodes": 2},
        {"y": torch.tensor([0, 1])},
        {"y": torch.tensor([0, 1, 10**12])},
        {"y": torch.tensor([[0, 1], [1, -1], [0, 0]])},
        {"x": torch.full((3, 1), torch.inf)},
        {"edge_weight": torch.ones(3)},
        {"edge_type": torch.tensor([0.5, 1])},
        {"edge_attr": torch.ones(3, 2)},
        {"train_mask": torch.ones(3, dtype=torch.bool)},
        {"ids": ["a", "b", "a"]},
    ],
)
def test_bad_data_is_refused(wrong):
    with pytest.raises(UserError):
        from_pyg(Data(edge_index=EDGES, **{"num_nodes": 3, **wrong}), "g")
