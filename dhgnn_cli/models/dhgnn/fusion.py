"""Structure-aware noisy fusion of the two directions (Eq. 5 to 7)."""

import logging
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.models.dhgnn.encoder import BOTH, READS
from dhgnn_cli.models.dhgnn.settings import DhgnnSettings
from dhgnn_cli.models.view import View

# The adjacency embedding has a row per node up to this many; beyond, nodes share rows.
EMBEDDED_NODES = 32_768


class DirectionScore(nn.Module):
    """NTB(h + β·MLP(a)) of Eq. 6, where a is the node's adjacency row in this direction."""

    def __init__(self, settings: DhgnnSettings, direction: str, nodes: int, width: int) -> None:
        super().__init__()
        self.reads, self.beta = READS[direction], settings.adj_coef
        self.score = ops.Linear(width, 2, bias=False)
        widths = (
            [min(nodes, EMBEDDED_NODES), *[settings.hidden] * (settings.adj_layers - 1), width]
            if self.beta
            else []
        )
        self.adjacency: Any = nn.ModuleList(map(ops.Linear, widths, widths[1:]))

    def _rows(self, view: View, nodes: np.ndarray | None) -> ops.SparseMatrix:
        def hashed() -> sp.csr_array:
            rows = view.matrix(self.reads)
            shape = (view.nodes, min(view.nodes, EMBEDDED_NODES))
            rows = sp.csr_array((rows.data, rows.indices % shape[1], rows.indptr), shape, copy=True)
            rows.sum_duplicates()
            return rows

        rows = view.memo(("adjacency rows", self.reads), hashed)
        if nodes is not None:
            return ops.SparseMatrix.from_scipy(rows[nodes], view.device)
        key = ("all adjacency rows", self.reads)
        return view.memo(key, lambda: ops.SparseMatrix.from_scipy(rows, view.device))

    def forward(self, h: Tensor, view: View, nodes: np.ndarray | None) -> Tensor:
        scores = self.score(h)
        if self.beta:
            *hidden, last = self.adjacency
            row: Tensor | ops.SparseMatrix = self._rows(view, nodes)
            for layer in hidden:
                row = ops.activate(layer(row), relu=True)
            # The last layer meets only the score's two columns, so those are multiplied first.
            columns = self.beta * self.score.weight
            scores = scores + ops.linear(row, last.weight @ columns, last.bias @ columns)
        clean, spread = scores.unbind(1)
        return clean + torch.randn_like(clean) * F.softplus(spread) if self.training else clean


class Fusion(nn.Module):
    def __init__(self, settings: DhgnnSettings, nodes: int, width: int) -> None:
        super().__init__()
        self.scores = nn.ModuleList(DirectionScore(settings, d, nodes, width) for d in BOTH)
        if settings.adj_coef and nodes > EMBEDDED_NODES:
            logging.getLogger(__name__).info(
                f"The adjacency embedding hashes {nodes:,} nodes into {EMBEDDED_NODES:,} rows."
            )

    def forward(self, states: list[Tensor], view: View, nodes: np.ndarray | None = None) -> Tensor:
        """The forward direction's weight, (nodes, 1): a softmax over two is a sigmoid."""
        forward, backward = (
            score(h, view, nodes) for score, h in zip(self.scores, states, strict=True)
        )
        return torch.sigmoid(forward - backward)[:, None]


def importance_loss(forward_weight: Tensor) -> Tensor:
    """Eq. 7. The importances are n·q and n·(1 − q), so their CV is |2q − 1| for the mean q."""
    return (2 * forward_weight.mean() - 1).square()
