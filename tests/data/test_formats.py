import gzip
import io
import tempfile
import zipfile

import numpy as np
import pytest
import scipy.sparse as sp
from graph_files import (
    ADJACENCY,
    EDGES,
    FEATURES,
    LABELS,
    MASKS,
    csr_file,
    dense,
    masks_file,
    mat,
    npz,
)

from dhgnn_cli.data import validation
from dhgnn_cli.data.formats import read_graph
from dhgnn_cli.errors import UserError

YEARS = np.array([2001, 1990, 2020, 2010, 1995])


def read(content):
    with tempfile.TemporaryFile() as file:
        file.write(content)
        return read_graph(file, "small", "small.npz")


def ogb_file():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, table in {"edge": EDGES, "node-feat": FEATURES, "node_year": YEARS}.items():
            text = io.BytesIO()
            np.savetxt(text, table, "%g", delimiter=",")
            archive.writestr(f"arxiv/raw/{name}.csv.gz", gzip.compress(text.getvalue()))
    return file.getvalue()


SPARSE = sp.csc_array(FEATURES.astype(float))
LAYOUTS = {
    "masks": (masks_file(), LABELS),
    "csr": (csr_file(), LABELS),
    "genius": (mat(edge_index=EDGES.T, node_feat=FEATURES, label=LABELS), LABELS),
    "doubles": (mat(edge_index=1.0 * EDGES.T, node_feat=FEATURES, label=1.0 * LABELS), LABELS),
    "deezer": (mat(A=ADJACENCY, features=SPARSE, label=LABELS[:, None]), LABELS),
    "yelp": (mat(homo=ADJACENCY, net_rur=ADJACENCY.T, features=SPARSE, label=LABELS), LABELS),
    "patents": (mat(edge_index=EDGES.T, node_feat=SPARSE, years=YEARS), [2, 0, 4, 3, 1]),
    "arxiv": (ogb_file(), [2, 0, 4, 3, 1]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_graph(layout):
    content, labels = LAYOUTS[layout]
    graph = read(content)
    assert np.array_equal(np.argwhere(graph.adjacency.toarray()), EDGES)
    assert np.array_equal(dense(graph.features), FEATURES)
    assert graph.labels.tolist() == list(labels)
    assert (graph.features.dtype, graph.labels.dtype) == (np.float32, np.int64)


def test_facebook_layout_takes_gender_out_of_the_features():
    info = np.array([[1, 2, 7], [1, 0, 9], [2, 1, 7], [1, 1, 0], [2, 2, 9]], np.uint16)
    graph = read(mat(A=ADJACENCY, local_info=info))
    assert graph.labels.tolist() == [1, -1, 0, 0, 1]
    assert dense(graph.features).tolist() == [
        [1, 0, 0, 1, 0],
        [1, 0, 0, 0, 1],
        [0, 1, 0, 1, 0],
        [1, 0, 1, 0, 0],
        [0, 1, 0, 0, 1],
    ]


def test_a_year_on_a_cut_joins_the_later_class():
    # The cuts of 0, 1, …, 10 fall on 2, 4, 6 and 8.
    content = mat(edge_index=EDGES.T, node_feat=np.ones((11, 1)), years=np.arange(11))
    assert read(content).labels.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4]


def test_masks_keep_their_order_and_lose_unlabelled_nodes():
    graph = read(masks_file(node_labels=np.array([0, -1, 1, 2, 1])))
    assert [np.flatnonzero(mask).tolist() for mask in graph.masks[0]] == [[0], [2], [3, 4]]
    assert [np.flatnonzero(mask).tolist() for mask in graph.masks[1]] == [[3, 4], [0], [2]]


def test_one_split_may_be_given_as_vectors():
    graph = read(masks_file(**{key: mask[1].astype(int) for key, mask in MASKS.items()}))
    assert np.array_equal(graph.masks, read(masks_file()).masks[1:])


@pytest.mark.parametrize(
    ("changes", "labels", "names"),
    [
        ({"labels": np.array([7, 7, 10**12, -1, 3])}, [1, 1, 2, -1, 0], ("3", "7", str(10**12))),
        ({"labels": np.array(["b", "a", "", "b", "a"])}, [1, 0, -1, 1, 0], ("a", "b")),
        ({"class_names": np.array(["x", "y", "z"])}, LABELS.tolist(), ("x", "y", "z")),
    ],
)
def test_class_names(changes, labels, names):
    graph = read(csr_file(**changes))
    assert (graph.labels.tolist(), graph.class_names) == (labels, names)


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        (npz(edges=EDGES), 5),
        (npz(edge_index=EDGES.T, num_nodes=7), 7),
        (npz(edges=EDGES, x=np.ones((6, 0))), 6),
        (mat(A=sp.block_diag([ADJACENCY, sp.csr_array((3, 3))], "csc")), 8),
    ],
    ids=range(4),
)
def test_edges_alone_make_a_graph(content, nodes):
    graph = read(content)
    assert np.array_equal(np.argwhere(graph.adjacency.toarray()), EDGES)
    assert (graph.features.shape, graph.labels.tolist()) == ((nodes, 0), [-1] * nodes)


def test_a_file_without_features_gets_structural_ones(dhgnn, tmp_path):
    # A hub's class shows in its degree alone.
    edges = [(hub, 20 + (hub + step) % 20) for hub in range(20) for step in range(6)]
    (tmp_path / "g.npz").write_bytes(npz(edges=edges, labels=np.arange(40) // 20))
    done = dhgnn("train", "--dataset", "g.npz", "--model", "mlp", "--splits", 0, "--json")
    assert done.json["test"]["accuracy"]["mean"] == 100


def test_fractions_are_a_number_and_columns_several_labels():
    graph = read(npz(edges=EDGES, y=[0.5, -1, np.nan, 2, 3]))
    assert (graph.label_kind, graph.metric) == ("number", "r2")
    assert graph.labels[graph.labelled].tolist() == [0.5, -1, 2, 3]
    several = [[1, 1], [0, 0], [-1, -1], [0, 1], [1, 0]]
    graph = read(npz(edges=EDGES, y=several, class_names=["red", "big"]))
    assert (graph.labels.tolist(), graph.class_names) == (several, ("red", "big"))


def test_pickles_are_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    trap = np.array([Trap()])
    assert read(csr_file(idx_to_node=trap, class_names=trap)).class_names == ("0", "1", "2")
    with pytest.raises(UserError, match="labels is a pickled object"):
        read(csr_file(labels=trap))
    assert not (tmp_path / "sprung").exists()


def test_a_stored_zero_is_no_edge_and_a_weight_is_one():
    graph = read(csr_file(adj_data=np.array([2.5, 0, 1, 1, 1])))
    assert graph.adjacency.toarray()[0].tolist() == [0, 1, 0, 0, 0]


FAULTS = {
    "neither an npz nor a MATLAB": b"source,target\n0,1\n",
    "not a zip": masks_file()[:-40],
    "v7.3": b"MATLAB 7.3".ljust(124) + b"\x00\x02IM",
    "Cannot read": LAYOUTS["genius"][0][:-20],
    "no labels: expected node_labels.*found Y": npz(x=FEATURES, edges=EDGES, Y=LABELS),
    "no edges": masks_file(edges=None),
    "no adj_indptr": csr_file(adj_indptr=None),
    "no nodes": masks_file(node_labels=np.array([], int)),
    "one value per node": masks_file(node_labels=np.ones((5, 2, 2))),
    "must be 0 or 1": masks_file(node_labels=2 * np.eye(5)),
    "labels hold infinity": masks_file(node_labels=np.array([0, 1.5, np.inf, 1, 0])),
    "declares 1,000,000,001 nodes": npz(edges=np.array([[0, 10**9]])),
    "no features: expected node_features.*found X": npz(X=FEATURES, edges=EDGES, y=LABELS),
    "-1 for no label": masks_file(node_labels=LABELS - 2),
    "label 2 has no entry": csr_file(class_names=np.array(["a", "b"])),
    "a name twice": csr_file(class_names=np.array(["a", "b", "a"])),
    "10,001 classes": masks_file(node_labels=np.arange(10_001)),
    r"shape \(2, 5\), but 5 nodes": masks_file(node_features=FEATURES.T),
    "features hold NaN": masks_file(node_features=np.where(FEATURES == 3, np.nan, FEATURES)),
    "infinity": csr_file(attr_data=np.array([1, 1, -np.inf, 1, 1])),
    "beyond float32": masks_file(node_features=FEATURES.astype(float) * 1e300),
    "real numbers": masks_file(node_features=FEATURES.astype(str)),
    "features, over the limit": csr_file(attr_shape=np.array([5, 10**12])),
    "indices of features are invalid": csr_file(attr_indices=np.array([0, 1, 0, 1, 9])),
    "indices of the adjacency": csr_file(adj_indices=np.array([1, 2, 2, -3, 4])),
    "adjacency holds NaN": csr_file(adj_data=np.array([1, np.nan, 1, 1, 1])),
    r"adjacency has shape \(5, 6\)": csr_file(adj_shape=np.array([5, 6])),
    r"must have shape \(edges, 2\)": masks_file(edges=EDGES.T),
    "edges must be whole": masks_file(edges=EDGES / 2),
    "node 5, but nodes are numbered from 0 to 4": masks_file(edges=EDGES + 1),
    "names node -1": masks_file(edges=EDGES - 1),
    "names node 4294967300": masks_file(edges=EDGES + 2**32),
    "no val_masks": masks_file(val_masks=None),
    "no train_masks": masks_file(**dict.fromkeys(MASKS), train_mask=MASKS["train_masks"]),
    r"must be \(splits, 5\)": masks_file(test_masks=MASKS["test_masks"].T),
    "not node numbers": masks_file(test_masks=MASKS["test_masks"] * 3),
    "split 0 overlap at node 2": masks_file(test_masks=MASKS["val_masks"]),
    "val_masks holds no labelled node": masks_file(val_masks=np.zeros((2, 5), bool)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(UserError, match=cause):
        read(FAULTS[cause])


def test_a_mat_file_that_would_crash_scipy_is_refused():
    content = LAYOUTS["genius"][0]
    # The type code of the first array's data follows its padded name.
    place = content.index(b"edge_index") + 16
    with pytest.raises(UserError, match="damaged"):
        read(content[:place] + b"\x00" + content[place + 1 :])


@pytest.mark.parametrize("layout", ["masks", "genius"])
def test_a_file_past_the_size_limit_is_refused(layout, monkeypatch):
    monkeypatch.setattr(validation, "MAX_BYTES", 50)
    with pytest.raises(UserError, match="over the limit"):
        read(LAYOUTS[layout][0])
