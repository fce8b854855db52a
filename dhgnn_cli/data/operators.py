"""Adjacency matrices turned round, given self-loops and scaled by degree."""

from typing import Literal

import numpy as np
import scipy.sparse as sp

Direction = Literal["out", "in", "undirected"]
"""Whom a node reads: its out-neighbours (A·H), its in-neighbours (Aᵀ·H), or both."""
Ways = Literal["out", "in", "undirected", "both"]
"""A `Direction`, or `both`: out-neighbours and in-neighbours under separate weights."""
Loops = Literal["keep", "add", "drop", "plus"]
"""`add` gives every node one self-loop; `plus` is M + I, where an existing loop weighs 2."""


def directions(ways: Ways) -> tuple[Direction, ...]:
    return ("out", "in") if ways == "both" else (ways,)


def oriented(adjacency: sp.csr_array, direction: Direction) -> sp.csr_array:
    if direction == "out":
        return adjacency
    reverse = adjacency.T.tocsr()
    return reverse if direction == "in" else adjacency.maximum(reverse)


def with_loops(matrix: sp.csr_array, loops: Loops) -> sp.csr_array:
    if loops == "keep":
        return matrix
    present = matrix.diagonal()
    change = {"add": 1 - present, "drop": -present, "plus": np.ones_like(present)}[loops]
    return matrix + sp.diags_array(change, format="csr")


def inverse_power(sums: np.ndarray, exponent: float) -> np.ndarray:
    """sums^-exponent, and 0 where a sum is 0."""
    return np.power(sums, -exponent, out=np.zeros(len(sums)), where=sums > 0).astype(np.float32)


def scaled(
    matrix: sp.csr_array,
    row_exponent: float,
    column_exponent: float,
    column_sums: np.ndarray | None = None,
) -> sp.csr_array:
    """Entry (i, j) times rowsum(i)^-row_exponent · colsum(j)^-column_exponent."""
    values = matrix.data.astype(np.float32)
    if row_exponent:
        values *= np.repeat(inverse_power(matrix.sum(axis=1), row_exponent), np.diff(matrix.indptr))
    if column_exponent:
        sums = matrix.sum(axis=0) if column_sums is None else column_sums
        values *= inverse_power(sums, column_exponent).take(matrix.indices)
    return sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
