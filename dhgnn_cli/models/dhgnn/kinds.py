"""What an edge's sign or kind adds to a message. The paper's edges have neither."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.data.edges import EdgeSet, edge_list


@dataclass(frozen=True)
class KindHops:
    """An operator per kind, with rows for only those nodes that read an edge of that kind."""

    gather: ops.SparseMatrix
    """Those rows, kind after kind."""
    counts: list[int]
    scatter: ops.SparseMatrix
    """Adds each of the rows to its node."""

    @classmethod
    def stack(cls, matrices: list[sp.csr_array], device: torch.device) -> Self:
        readers = [np.flatnonzero(np.diff(matrix.indptr)) for matrix in matrices]
        rows = [matrix[own] for matrix, own in zip(matrices, readers, strict=True)]
        nodes = np.concatenate(readers)
        entries = np.ones(len(nodes), np.float32), (nodes, np.arange(len(nodes)))
        scatter = sp.csr_array(entries, shape=(matrices[0].shape[0], len(nodes)))
        gather = ops.SparseMatrix.from_scipy(sp.vstack(rows, format="csr"), device)
        return cls(gather, list(map(len, readers)), ops.SparseMatrix.from_scipy(scatter, device))


class KindSampler:
    """Gives the kinds' operators for the entries that a mini-batch drew from the whole one."""

    def __init__(self, whole: sp.csr_array, kinds: list[sp.csr_array]) -> None:
        whole = whole.sorted_indices()
        self._entries = EdgeSet(whole)
        self._ratios = []
        for kind in kinds:
            places = self._entries.positions(edge_list(kind))
            self._ratios.append(np.zeros(whole.nnz, np.float32))
            self._ratios[-1][places] = kind.data / whole.data[places]

    def sampled(self, hop: sp.csr_array, nodes: np.ndarray) -> list[sp.csr_array]:
        """`nodes` says which nodes the rows and columns of `hop` are."""
        places, found = self._entries.positions(nodes[edge_list(hop)]), []
        for ratios in self._ratios:
            found.append(hop.copy())
            found[-1].data *= ratios[places]
            found[-1].eliminate_zeros()
        return found


class KindMessages(nn.Module):
    """Σ_k Linear_k(the mean over a node's neighbours of kind k), for the kinds that it has."""

    def __init__(self, kinds: int, width: int) -> None:
        super().__init__()
        self.linears = nn.ModuleList(ops.Linear(width, width) for _ in range(kinds))

    def forward(self, h: Tensor, hops: KindHops) -> Tensor:
        means = (hops.gather @ h).split(hops.counts)
        own = zip(self.linears, means, strict=True)
        return hops.scatter @ torch.cat([linear(mean) for linear, mean in own])
