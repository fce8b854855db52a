"""h_i′ = Lin(h_i) + Σ_r mean_j(w_ij α_ij W_r h_j), with α a relation's GAT attention.

One relation is the undirected graph. Relation t joins each node to the 2 log₂ n of nearest
degree, with w = exp(−f_t) scaled to sum to 1 per sender; f_t sums the time-warping distances
between the two nodes' sorted degrees at 0..t hops. The mean after the softmax is as released.
Only the first `rings` distances are used, not all up to the diameter, and self-loops are
removed. At most 200,000 nodes, and fewer rings on a dense graph.
"""

from typing import Annotated

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor, nn

from dhgnn_cli.models.baselines._edge_scores import end_sums
from dhgnn_cli.models.baselines._layers import Input
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import Stack
from dhgnn_cli.models.baselines._structure import structural_operator
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, linear
from dhgnn_cli.settings import NonNegative

ABOUT = About(
    title="WRGNN",
    family="Hybrid",
    citation="KDD 2021; github.com/susheels/gnns-and-local-assortativity",
)


class WRGNNSettings(FeatureSettings):
    weight_decay: NonNegative = 5e-5
    rings: Annotated[int, Field(ge=1, le=16)] = 3
    """Structural relations: relation t compares the degrees up to t hops away, from t = 0."""
    attention: bool = True
    """WRGAT, or else WRGCN."""


def operator(view: View, rings: int) -> SparseMatrix:
    def means() -> SparseMatrix:
        matrix = structural_operator(view, rings)
        senders = np.diff(matrix.indptr)
        matrix.data /= np.repeat(senders, senders)
        return SparseMatrix.from_scipy(matrix, view.device)

    return view.memo(("wrgnn", rings), means)


class RelationalLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int, settings: WRGNNSettings) -> None:
        super().__init__()
        self.rings = settings.rings
        relations = settings.rings + 1
        self.own = Linear(inputs, outputs)
        self.project = Linear(inputs, relations * outputs, bias=False)
        bound = (6 / (2 * outputs + 1)) ** 0.5
        attention = torch.empty(relations, outputs, 2).uniform_(-bound, bound)
        self.attention = nn.Parameter(attention) if settings.attention else None

    def forward(self, h: Input, view: View) -> Tensor:
        edges = operator(view, self.rings)
        own, wide = self.own(h), self.project(h)
        if self.attention is not None:
            ends = linear(wide, torch.block_diag(*self.attention)).view(-1, 2)
            shares = edges.row_softmax(F.leaky_relu(end_sums(edges, ends), 0.2))
            edges = edges.with_values(edges.values * shares)
        messages = edges @ wide.view(-1, own.shape[1])
        return own + messages.view(len(own), -1, own.shape[1]).sum(1)


class WRGNN(Stack):
    schema = WRGNNSettings
    space = Stack.space | {"attention": [True, False]}
    costly_view = True

    def __init__(self, settings: WRGNNSettings, view: View, outputs: int) -> None:
        # First, so that too large a graph is refused before any other work.
        operator(view, settings.rings)
        super().__init__(settings, view, outputs)

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        return RelationalLayer(inputs, outputs, self.settings)


MODEL = WRGNN
