"""A feature matrix, from an npy or npz file, a table of numbers, or memory."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import compact_features
from dhgnn_cli.data.tables.kinds import MIN_ROWS_TO_JUDGE
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.nodes import ID_NAMES
from dhgnn_cli.data.tables.numbers import read_block
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.data.tables.reading import check_file, read_table
from dhgnn_cli.data.tables.source import TableSource
from dhgnn_cli.data.tables.table import Workspace
from dhgnn_cli.errors import UserError


def read_matrix(space: Workspace, options: ImportOptions) -> Column:
    """Finite float32 numbers, dense or sparse by their density."""
    content = options.features
    path = content if isinstance(content, Path) else "--features"
    if isinstance(content, Path):
        check_file(content, "features")
        matrix = _load(content) if _is_numpy(content) else _load_table(space, options)
    else:
        matrix = content if sp.issparse(content) else _as_array(content)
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
    return Column("--features", "matrix", compact_features(matrix))


def _as_array(content: Any) -> np.ndarray:
    try:
        return np.asarray(content)
    except (ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"--features is no array of numbers: {error}") from error


def _is_numpy(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(64)
    archive = start.startswith(b"PK") and (b".npy" in start or path.suffix == ".npz")
    return archive or start.startswith(b"\x93NUMPY") or path.suffix == ".npy"


def _load_table(space: Workspace, options: ImportOptions) -> np.ndarray:
    source = TableSource(str(options.features), "features", options.dialect("features"))
    table = read_table(space, options.features, source)
    table.refuse_blank_lines()
    columns = [column for column in range(len(table.names)) if column not in table.unnamed]
    matrix = read_block(table, columns) if columns else None
    if matrix is None or "MatrixMarket" in table.preamble:
        raise UserError(
            f"{source.name} is neither a table of numbers nor an npy or npz file.",
            "A table with ids or text is passed as --nodes.",
        )
    first = matrix[:, 0]
    unique = len(np.unique(first)) == len(first) >= MIN_ROWS_TO_JUDGE and not (first % 1).any()
    if not options.as_is and (table.named(ID_NAMES) is not None or (unique and not table.header)):
        raise UserError(
            f"{source.name} seems to have a column of ids, but --features goes by the rows' order.",
            "Pass it as --nodes, or pass --as-is if every column is a feature.",
        )
    return matrix


def _load(path: Path) -> Any:
    try:
        return _load_archive(path) if zipfile.is_zipfile(path) else np.load(path, mmap_mode="r")
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"{path} is not an npy or npz file of numbers, or it is damaged.",
            "Write it with numpy.save or scipy.sparse.save_npz. Pickled objects are never read.",
        ) from error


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
