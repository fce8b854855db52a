"""Sparse matrices whose transposes are built once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where a CSR matrix has entries."""

    starts: Tensor
    columns: Tensor
    shape: tuple[int, int]

    @cached_property
    def rows(self) -> Tensor:
        return torch.repeat_interleave(self.starts.diff())


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    pattern: Pattern
    values: Tensor

    @classmethod
    def from_scipy(cls, matrix: Any, device: torch.device | str = "cpu") -> "SparseMatrix":
        matrix = sp.csr_array(matrix)
        starts, columns = (
            torch.as_tensor(index.astype(np.int32), device=device)
            for index in (matrix.indptr, matrix.indices)
        )
        values = torch.as_tensor(matrix.data.astype(np.float32), device=device)
        return cls(Pattern(starts, columns, matrix.shape), values)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @property
    def rows(self) -> Tensor:
        """The row of each entry: the node that reads."""
        return self.pattern.rows

    @property
    def columns(self) -> Tensor:
        """The column of each entry: the node that is read."""
        return self.pattern.columns

    def with_values(self, values: Tensor) -> "SparseMatrix":
        """The same entries with other values, to which gradients flow."""
        return SparseMatrix(self.pattern, values)

    def __matmul__(self, dense: Tensor) -> Tensor:
        terms = dense.index_select(0, self.columns) * self.values[:, None]
        return dense.new_zeros(self.shape[0], dense.shape[1]).index_add(0, self.rows, terms)

    def pair_dots(self, left: Tensor, right: Tensor) -> Tensor:
        """left[i] · right[j] for each entry (i, j), without an entries × width array."""
        return (left.index_select(0, self.rows) * right.index_select(0, self.columns)).sum(1)

    def row_softmax(self, scores: Tensor) -> Tensor:
        """A softmax over each row's entries; `scores` is (entries,) or (entries, heads)."""
        rows = self.rows
        blank = scores.new_zeros(self.shape[0], *scores.shape[1:])
        index = rows.long().view(-1, *[1] * (scores.dim() - 1)).expand_as(scores)
        top = blank.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
        weights = (scores - top.index_select(0, rows)).exp()
        return weights / blank.index_add(0, rows, weights).index_select(0, rows)
