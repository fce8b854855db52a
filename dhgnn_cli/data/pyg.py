"""To and from PyTorch Geometric's `Data`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data import validation
from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.graph import UNLABELLED, Graph, LabelKind
from dhgnn_cli.data.labels import Labels
from dhgnn_cli.data.tables.direction import canonical, one_way_rows
from dhgnn_cli.data.validation import require
from dhgnn_cli.errors import UserError

if TYPE_CHECKING:
    from torch_geometric.data import Data

MASKS = ("train_mask", "val_mask", "test_mask")
# Classes come as floats where NaN stands for no label. From here on, whole floats are a quantity.
FLOAT_CLASSES = 1_000


def from_pyg(data: "Data", name: str = "graph", *, label_kind: LabelKind | None = None) -> Graph:
    """A graph from a PyTorch Geometric `Data` object, which is copied and left as it is.

    A graph that has the reverse of every edge, with the same values, is undirected, unless
    `data.directed` is true.

    Args:
        data: Holds `edge_index`, with the sources in row 0, and any of these:
            `x`, dense or sparse;
            `y`: a class number for each node (negative or NaN for none), a number (NaN for
            none), or a column of 0 and 1 for each of several labels;
            `train_mask`, `val_mask` and `test_mask`, each (nodes,) or (nodes, splits);
            `edge_weight`, `edge_attr`, `edge_type` and `time` (or `edge_time`), for each edge;
            `class_names`, `edge_type_names`, `ids` and `sides`, as `to_pyg` writes them.
        name: What results call the graph.
        label_kind: `"class"`, `"number"` or `"multi"`. By default `y` is a number if it is
            floats with a fraction, with several negative values, or that reach 1,000.

    Example:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> data = Data(edge_index=torch.tensor([[0, 2], [1, 1]]), y=torch.tensor([0, 1, 0]))
        >>> from_pyg(data, "mine")
        <Graph 'mine': 3 nodes, 2 directed edges>
    """
    if getattr(data, "edge_index", None) is None:
        raise UserError("The Data object has no edge_index.", "Pass a homogeneous graph.")
    try:
        return _graph(data, name, label_kind or getattr(data, "label_kind", None))
    except ValueError as error:
        raise UserError(f"Cannot use the Data object: {error}.") from error


def to_pyg(graph: Graph) -> "Data":
    """A PyTorch Geometric `Data` object with all that `from_pyg` reads.

    `x` is dense: an imported graph's numbers are standardised, its categories are indicators, and
    its free text is left out. `edge_attr` is made in the same way from the edge columns other than
    `edge_weight`, `edge_type` and `time`. With any of the four, an edge that was repeated is listed
    once for each of its rows. An undirected edge is listed both ways. Masks are (nodes,) for one
    split and (nodes, splits) for several.

    Args:
        graph: From `load` or one of the `from_…` functions.

    Example:
        >>> import dhgnn_cli as dhgnn
        >>> dhgnn.to_pyg(dhgnn.load("demo")).edge_index.shape
        torch.Size([2, 4800])
    """
    import torch
    from torch_geometric.data import Data

    data = Data(num_nodes=graph.nodes, directed=graph.directed)
    arrays = _edge_arrays(graph) | {"sides": graph.sides}
    if graph.features.shape[1]:
        arrays["x"] = graph.features
    if graph.class_names:
        arrays["y"], data.class_names = graph.labels, list(graph.class_names)
    if graph.label_kind != "class":
        # As PyG's losses want them.
        arrays["y"], data.label_kind = graph.labels.astype(np.float32), graph.label_kind
    if graph.masks is not None:
        masks = graph.masks.transpose(1, 2, 0)
        arrays |= zip(MASKS, masks if len(graph.masks) > 1 else masks[..., 0], strict=True)
    for key, array in arrays.items():
        if array is not None:
            data[key] = torch.tensor(array if isinstance(array, np.ndarray) else array.toarray())
    if graph.edge_table and (kinds := graph.edge_table.column(graph.edge_table.type)):
        data.edge_type_names = list(kinds.categories)
    if graph.ids is not None:
        data.ids = graph.ids.tolist()
    return data


def _graph(data: Any, name: str, label_kind: Any) -> Graph:
    ends = validation.edge_ends(_array(data.edge_index), "edge_index", axis=0)
    nodes = _count_nodes(data)
    adjacency = validation.adjacency(ends, nodes)
    features = validation.features(None if data.x is None else _matrix(data.x), nodes)
    labels = validation.no_labels(nodes) if data.y is None else _labels(data, label_kind)
    require(len(labels.values) == nodes, f"y needs a row for each of the {nodes:,} nodes")
    table = _edge_table(data, np.array(ends, np.int32))
    directed = bool(getattr(data, "directed", False) or (adjacency != adjacency.T).nnz)
    if table:
        one_way = None if directed else one_way_rows(table, adjacency)
        directed = one_way is None
        table = canonical(one_way or table, either_way=not directed)
    sides, ids = getattr(data, "sides", None), getattr(data, "ids", None)
    if sides is not None:
        sides = _array(sides).astype(bool)
        require(sides.shape == (nodes,), "sides needs true or false for each node")
    graph = Graph(
        name,
        features,
        adjacency,
        labels.values,
        labels.classes,
        directed=directed,
        masks=_masks(data, labels),
        metric=labels.metric,
        ids=None if ids is None else validation.ids(ids, nodes, sides),
        label_kind=labels.kind,
        edge_table=table,
        sides=sides,
    )
    return validation.with_columns(graph) if table or labels.kind != "class" else graph


def _count_nodes(data: Any) -> int:
    """Without `x`, PyG guesses from the edges alone, which loses the last isolated nodes."""
    if "num_nodes" not in data and data.x is None and data.y is not None and np.ndim(data.y):
        return len(data.y)
    return int(data.num_nodes or 0)


def _array(tensor: Any) -> np.ndarray:
    import torch

    if not isinstance(tensor, torch.Tensor):
        return np.array(tensor)
    # NumPy has no bfloat16.
    return np.array(
        (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)
    )


def _matrix(x: Any) -> Any:
    import torch

    if getattr(x, "layout", torch.strided) == torch.strided:
        return x if sp.issparse(x) else _as_rows(_array(x))
    x = (x.unsqueeze(1) if x.ndim == 1 else x).float().to_sparse_coo().coalesce()
    return sp.coo_array((_array(x.values()), tuple(_array(x.indices()))), shape=tuple(x.shape))


def _as_rows(array: np.ndarray) -> np.ndarray:
    return array[:, None] if array.ndim == 1 else array


def _labels(data: Any, kind: Any) -> Labels:
    require(kind in (None, "class", "number", "multi"), "label_kind is class, number or multi")
    y, names = np.atleast_1d(_array(data.y)), getattr(data, "class_names", None)
    require(y.dtype.kind in "biuf", "y must hold numbers")
    if kind is None and (kind := validation.label_kind(y)) == "class" and y.dtype.kind == "f":
        quantity = len(np.unique(y[y < 0])) > 1 or (y >= FLOAT_CLASSES).any()
        kind = "number" if quantity and names is None else "class"
    if kind == "class":
        y = validation.integers(np.where(y >= 0, y.astype(np.float64), UNLABELLED), "classes")
        names = range(y.max(initial=UNLABELLED) + 1) if names is None else names
    return validation.labels(y, names, kind)


def _masks(data: Any, labels: Labels) -> np.ndarray | None:
    parts = {key: _as_rows(_array(data[key])).T for key in MASKS if key in data}
    if not parts:
        return None
    require(len(parts) == len(MASKS), f"a split needs all of {', '.join(MASKS)}")
    # Some datasets share one test mask among all their splits.
    splits = max(map(len, parts.values()))
    shared = {key: np.repeat(part, splits, axis=0) for key, part in parts.items() if len(part) == 1}
    return validation.masks(parts | shared, labels.known)


def _edge_table(data: Any, ends: np.ndarray) -> EdgeTable | None:
    rows, columns, roles = ends.shape[1], [], {}
    time = "edge_time" if "edge_time" in data else "time"
    for role, key in {"weight": "edge_weight", "type": "edge_type", "time": time}.items():
        values = _array(data[key]) if key in data else None
        # PyG calls the times of nodes `time` as well.
        if values is None or (key == "time" and values.shape[:1] != (rows,)):
            continue
        require(values.shape in ((rows,), (rows, 1)), f"{key} needs one value for each edge")
        require(values.dtype.kind in "biuf" and not np.isinf(values).any(), f"{key} needs numbers")
        require(role != "time" or not np.isnan(values).any(), f"{key} holds NaN")
        column = Column(key, "number", values.reshape(-1).astype(np.float64))
        if role == "type":
            codes = validation.integers(values.reshape(-1), key)
            names = getattr(data, "edge_type_names", range(codes.max(initial=-1) + 1))
            named = len(names) <= validation.MAX_CLASSES and np.all(
                (codes >= -1) & (codes < len(names))
            )
            require(named, f"{key} must number the kinds from 0, up to {validation.MAX_CLASSES:,}")
            column = Column(key, "category", codes.astype(np.int32), tuple(map(str, names)))
        columns.append(column)
        roles[role] = key
    if "edge_attr" in data:
        matrix = _matrix(data.edge_attr)
        require(matrix.shape[:1] == (rows,), "edge_attr needs a row for each edge")
        columns.append(
            Column("edge_attr", "matrix", validation.features(matrix, rows, "edge_attr"))
        )
    return EdgeTable(ends, tuple(columns), **roles) if columns and rows else None


def _edge_arrays(graph: Graph) -> dict[str, Any]:
    table = graph.edge_table
    if table is None or not table.columns:
        return {"edge_index": np.array(graph.adjacency.nonzero(), np.int64)}
    if not graph.directed:
        rows = table.ends.shape[1]
        back = np.flatnonzero(table.ends[0] != table.ends[1])
        ends = np.hstack([table.ends, table.ends[::-1, back]])
        table = replace(table.take(np.r_[np.arange(rows), back]), ends=ends)
    arrays: dict[str, Any] = {"edge_index": table.ends.astype(np.int64)}
    if weight := table.column(table.weight):
        arrays["edge_weight"] = weight.values.astype(np.float32)
    if kinds := table.column(table.type):
        arrays["edge_type"] = kinds.values.astype(np.int64)
    if time := table.column(table.time):
        # PyG's temporal samplers want whole numbers.
        whole = not (time.values % 1).any() and np.abs(time.values).max() < 2**63
        arrays["time"] = time.values.astype(np.int64) if whole else time.values
    others = [column for column in table.columns if column.name not in table.roles().values()]
    if (attributes := plain_features(others, table.ends.shape[1])).shape[1]:
        arrays["edge_attr"] = attributes
    return arrays
