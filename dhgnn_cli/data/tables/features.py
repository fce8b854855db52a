"""Feature columns of a node table, and a feature matrix from an npy or npz file."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.tables.encoding import Column
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.numbers import read_numbers
from dhgnn_cli.data.tables.table import Table
from dhgnn_cli.errors import UserError

MAX_CATEGORIES = 10_000
# Text that hardly ever repeats, such as a name, tells a model nothing about other nodes.
MAX_DISTINCT_SHARE = 0.9
MIN_ROWS_TO_JUDGE = 20


def read_column(table: Table, column: int, nodes: int, *, categorical: bool) -> Column | str:
    """The column, with gaps for nodes beyond the table's rows; or why it is no feature."""
    name = table.names[column]
    if not (filled := table.count(f"c{column} IS NOT NULL")):
        return "empty"
    if not categorical:
        if column in table.unnamed:
            return "no name"
        if (numbers := read_numbers(table, column)) is not None:
            return number_column(name, numbers, nodes)
        ((distinct,),) = table.rows(f"count(DISTINCT c{column})")
        unique = filled >= MIN_ROWS_TO_JUDGE and distinct > MAX_DISTINCT_SHARE * filled
        if unique or distinct > MAX_CATEGORIES:
            return f"{distinct:,} different texts; --categorical keeps it"
    categories, codes = table.categories(column)
    codes = np.pad(codes, (0, nodes - len(codes)), constant_values=-1)
    return Column(name, "category", codes, tuple(categories))


def number_column(name: str, numbers: np.ndarray, nodes: int) -> Column:
    padded = np.pad(numbers, (0, nodes - len(numbers)), constant_values=np.nan)
    return Column(name, "number", padded)


def read_matrix(path: Path) -> Any:
    """A finite float32 matrix, dense or sparse as it was saved."""
    check_limit(path, path.stat().st_size, "bytes")
    try:
        matrix = _load_archive(path) if zipfile.is_zipfile(path) else np.load(path, mmap_mode="r")
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"{path} is not an npy or npz file of numbers, or it is damaged.",
            "Write it with numpy.save or scipy.sparse.save_npz. Pickled objects are never read.",
        ) from error
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or 0 in matrix.shape:
        raise UserError(
            f"{path} holds {matrix.dtype} in the shape {matrix.shape}.",
            "Features are real numbers with a row for each node.",
        )
    check_limit(path, matrix.shape[0], "rows")
    check_limit(path, matrix.size, "cells")
    with np.errstate(over="ignore"):
        matrix = matrix.astype(np.float32)
    if sp.issparse(matrix):
        matrix = sp.coo_array(matrix)
        bad = np.column_stack(matrix.coords)[~np.isfinite(matrix.data)]
    else:
        bad = np.argwhere(~np.isfinite(matrix))
    if len(bad):
        raise UserError(
            f"{path}: the value at [{bad[0][0]}, {bad[0][1]}] is NaN, infinite or too large.",
            "Replace it with a finite number.",
        )
    return matrix


def matrix_column(matrix: Any, nodes: int) -> Column:
    """Nodes beyond the matrix get rows of zeros."""
    if sp.issparse(matrix):
        matrix.resize((nodes, matrix.shape[1]))
    elif nodes > len(matrix):
        matrix = np.pad(matrix, ((0, nodes - len(matrix)), (0, 0)))
    return Column("--features", "matrix", matrix)


def _load_archive(path: Path) -> Any:
    with np.load(path) as archive:
        check_limit(path, sum(member.file_size for member in archive.zip.infolist()), "bytes")
        if {"format", "shape", "data"} <= set(archive.files):
            matrix = sp.load_npz(path)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
            return matrix
        names = [name for name in archive.files if name in ("x", "features", "node_features")]
        if len(names := names or archive.files) != 1:
            raise UserError(
                f"{path} holds {len(names)} arrays: {', '.join(names)}.",
                "Save the features alone, or under the name 'features'.",
            )
        return np.asarray(archive[names[0]])
