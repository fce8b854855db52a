"""One small graph, written in the published layouts."""

import io

import numpy as np
import scipy.io
import scipy.sparse as sp

EDGES = np.array([[0, 1], [0, 2], [1, 2], [3, 0], [4, 4]])
ADJACENCY = sp.csr_array((np.ones(5), EDGES.T), shape=(5, 5))
FEATURES = np.array([[0.5, 0], [0, 2], [0, 0], [3, 0.25], [1, 0]], np.float32)
LABELS = np.array([0, 0, 1, 2, 1])
MASKS = {
    "train_masks": np.array([[1, 1, 0, 0, 0], [0, 0, 0, 1, 1]], bool),
    "val_masks": np.array([[0, 0, 1, 0, 0], [1, 0, 0, 0, 0]], bool),
    "test_masks": np.array([[0, 0, 0, 1, 1], [0, 1, 1, 0, 0]], bool),
}


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **{key: array for key, array in arrays.items() if array is not None})
    return file.getvalue()


def mat(**arrays):
    file = io.BytesIO()
    scipy.io.savemat(file, arrays)
    return file.getvalue()


def masks_file(**changes):
    arrays = {"node_features": FEATURES, "node_labels": LABELS, "edges": EDGES, **MASKS}
    return npz(**arrays | changes)


def csr_file(**changes):
    arrays = {
        f"{prefix}_{part}": np.array(getattr(matrix, part))
        for prefix, matrix in (("adj", ADJACENCY), ("attr", sp.csr_array(FEATURES)))
        for part in ("data", "indices", "indptr", "shape")
    }
    return npz(**arrays | {"labels": LABELS} | changes)


def dense(matrix):
    return matrix.toarray() if sp.issparse(matrix) else matrix
