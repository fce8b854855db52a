"""A score for each edge from scores for its two ends."""

from torch import Tensor

from dhgnn_cli.ops import SparseMatrix


def end_sums(edges: SparseMatrix, ends: Tensor) -> Tensor:
    """ends[i, 0] + ends[j, 1] for each entry (i, j): aᵀ[z_i ‖ z_j] without joining any rows."""
    reader, source = ends.T.contiguous()
    return reader.index_select(0, edges.rows) + source.index_select(0, edges.columns)
