"""To and from PyTorch Geometric's `Data`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.features import compact_features
from dhgnn_cli.data.graph import UNLABELLED, Graph, adjacency_from_edges
from dhgnn_cli.data.tables.labels import headline_metric
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.errors import UserError

if TYPE_CHECKING:
    from torch_geometric.data import Data

MASKS = ("train_mask", "val_mask", "test_mask")


def from_pyg(data: "Data", name: str) -> Graph:
    """Reads `edge_index`, and where present `x`, `y`, the three masks and what `to_pyg` adds.

    A negative or NaN `y` is no label. A graph with the reverse of every edge is undirected.
    """
    if getattr(data, "edge_index", None) is None:
        raise UserError("The Data object has no edge_index.", "Pass a homogeneous graph.")
    nodes, edges = int(data.num_nodes or 0), _array(data.edge_index)
    shaped = edges.ndim == 2 and len(edges) == 2 and edges.dtype.kind in "iu"
    if not shaped or np.any((edges < 0) | (edges >= nodes)):
        raise UserError(f"edge_index must be (2, edges) whole numbers from 0 to {nodes - 1}.")
    adjacency = adjacency_from_edges(edges[0], edges[1], nodes)
    features = np.zeros((nodes, 0), np.float32) if data.x is None else _features(data.x, nodes)
    labels, classes = _labels(data, nodes)
    ids = getattr(data, "ids", None)
    if ids is not None:
        ids = np.array(ids, np.dtypes.StringDType())
        if ids.shape != (nodes,) or len(set(ids.tolist())) < nodes:
            raise UserError(f"ids must be {nodes} different texts.")
    return Graph(
        name,
        features,
        adjacency,
        labels,
        classes,
        directed=bool(getattr(data, "directed", False) or (adjacency != adjacency.T).nnz),
        masks=_masks(data, labels),
        metric=headline_metric(labels, len(classes)),
        ids=ids,
    )


def to_pyg(graph: Graph) -> "Data":
    """`x` is dense. Masks are (nodes,) for one split and (nodes, splits) for several."""
    import torch
    from torch_geometric.data import Data

    edges = torch.tensor(np.array(graph.adjacency.nonzero()), dtype=torch.int64)
    data = Data(edge_index=edges, num_nodes=graph.nodes, directed=graph.directed)
    if (x := graph.features).shape[1]:
        data.x = torch.tensor(x if isinstance(x, np.ndarray) else x.toarray())
    if graph.class_names:
        data.y, data.class_names = torch.tensor(graph.labels), list(graph.class_names)
    if graph.masks is not None:
        for part, key in enumerate(MASKS):
            data[key] = torch.tensor(graph.masks[:, part].T).squeeze(1)
    if graph.ids is not None:
        data.ids = graph.ids.tolist()
    return data


def _array(tensor: Any) -> np.ndarray:
    return np.array(tensor.numpy(force=True))


def _features(x: Any, nodes: int) -> Any:
    import torch

    x = (x.unsqueeze(1) if x.ndim == 1 else x).float()
    if x.ndim != 2 or len(x) != nodes:
        raise UserError(f"x has the shape {tuple(x.shape)}, but needs {nodes} rows of features.")
    if x.layout == torch.strided:
        matrix = values = _array(x)
    else:
        x = x.to_sparse_coo().coalesce()
        values = _array(x.values())
        matrix = sp.coo_array((values, tuple(_array(x.indices()))), shape=tuple(x.shape))
    if not np.isfinite(values).all():
        raise UserError("x has a value that is NaN or infinite.", "Replace it with a number.")
    return compact_features(matrix)


def _labels(data: Any, nodes: int) -> tuple[np.ndarray, tuple[str, ...]]:
    if data.y is None:
        return np.full(nodes, UNLABELLED, np.int64), ()
    y = _array(data.y.double())
    y = np.where(y >= 0, y, UNLABELLED)
    if y.shape not in ((nodes,), (nodes, 1)) or np.isinf(y).any() or np.any(y % 1):
        raise UserError("y must hold one whole class number for each node.")
    count = int(y.max()) + 1
    check_limit("y", count, "classes")
    names = tuple(map(str, getattr(data, "class_names", range(count))))
    if len(names) < count:
        raise UserError(f"y has {count} classes, but class_names has {len(names)}.")
    return y.reshape(-1).astype(np.int64), names


def _masks(data: Any, labels: np.ndarray) -> np.ndarray | None:
    parts = [_array(data[key]) for key in MASKS if key in data]
    if not parts:
        return None
    if len(parts) < 3 or any(part.dtype != bool or len(part) != len(labels) for part in parts):
        raise UserError(f"A split needs {', '.join(MASKS)}, each with a bool for every node.")
    # Some datasets share one test mask among all their splits.
    masks = np.stack(np.broadcast_arrays(*(np.atleast_2d(part.T) for part in parts)), axis=1)
    if masks.sum(axis=1).max() > 1:
        raise UserError("A node is in two of the training, validation and test masks.")
    return masks & (labels != UNLABELLED)
