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


@pytest.mark.parametrize(
    "wrong",
    [{"num_nodes": 2}, {"y": torch.full((3,), 0.5)}, {"x": torch.full((3, 1), torch.inf)}],
)
def test_bad_data_is_refused(wrong):
    with pytest.raises(UserError):
        from_pyg(Data(edge_index=EDGES, **{"num_nodes": 3, **wrong}), "g")
