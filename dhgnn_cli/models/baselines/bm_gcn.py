"""A layer is Lin(G H) + Lin(H), where G_ij is the softmax over j of Ã_ij (B Q Bᵀ)_ij.

Ã = U + sI, and B = softmax(MLP(X)) is trained alone first and keeps its own cross-entropy.
With Y as B but one-hot on training nodes, K = rw(Yᵀ Ã Y) and Q is rw of K Kᵀ with its diagonal
times η. Hidden layers are ReLU(f(drop(H))); the last has neither.
"""

from typing import Any

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._labels import BeliefModel, PriorSettings, with_known_rows
from dhgnn_cli.models.baselines._layers import layer_widths
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, activate, dropout, linear
from dhgnn_cli.settings import NonNegative, Positive, Rate

ABOUT = About(
    title="BM-GCN",
    family="Hybrid",
    citation="AAAI 2022; github.com/hedongxiao-tju/BM-GCN",
)


class BMGCNSettings(PriorSettings):
    prior_dropout: Rate = 0.5
    enhance: Positive = 1.0
    """η: the factor on a class's similarity to itself."""
    self_loop: NonNegative = 0.0
    """s: the weight added to the adjacency's diagonal."""


class BMGCN(BeliefModel):
    schema = BMGCNSettings
    space = BeliefModel.space | {"layers": [2, 3], "enhance": [0.8, 1, 2, 3], "self_loop": [0, 1.5]}

    def __init__(self, settings: BMGCNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs, settings.prior_dropout)
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.own = nn.ModuleList(Linear(*sizes) for sizes in widths)
        self.others = nn.ModuleList(Linear(*sizes, bias=False) for sizes in widths)

    def guided_edges(self, view: View, beliefs: Tensor) -> SparseMatrix:
        s = self.settings

        def adjacency() -> SparseMatrix:
            matrix = view.matrix(s.direction) + s.self_loop * sp.eye_array(view.nodes, format="csr")
            return SparseMatrix.from_scipy(matrix, view.device)

        edges = view.memo(("bm-gcn", s.direction, s.self_loop), adjacency)
        soft = with_known_rows(beliefs, view)
        blocks = F.normalize(soft.T @ (edges @ soft), p=1)
        similarity = blocks @ blocks.T
        similarity = F.normalize(similarity + (s.enhance - 1) * similarity.diag().diag(), p=1)
        scores = edges.values * edges.pair_dots(linear(beliefs, similarity), beliefs)
        return edges.with_values(edges.row_softmax(scores))

    def forward(self, view: View) -> Output:
        prior = self.beliefs(view).values
        edges = self.guided_edges(view, prior.softmax(1))
        h = self.features(view)
        for own, others in zip(self.own[:-1], self.others[:-1], strict=True):
            h = dropout(h, self.settings.dropout, self.training)
            h = activate(edges @ others(h) + own(h), relu=True)
        logits = edges @ self.others[-1](h) + self.own[-1](h)
        return Output(logits, embedding=h if torch.is_tensor(h) else None, branches=(prior,))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": [p for p in self.parameters() if p.dim() > 1]},
            {"params": [p for p in self.parameters() if p.dim() == 1], "weight_decay": 0.0},
        ]


MODEL = BMGCN
