"""A layer is G(H) = softplus(κ)(β₀ E⁺Z + β₁ E⁻Z + β₂ Z), with Z = Lin(H) and β a softmax.

E⁺ and E⁻ are the positive and negative parts of E_ij = cos(z_i, z_j) P_ij softplus(λ₀ r_ij + λ₁)
for i ≠ j, where P = sym(A + I) and r_ij = P_ii / P_ij − 1. From R = ELU(Lin(X′)), Y = G₁(X′) and
X′ = drop(X), each later layer sets R ← R + c_l drop(ELU(Y)) and Y = G_l(R), with c₂ = 1 and then
c_l = ln(η/l³ + 1).
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.data.operators import Direction, with_loops
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input, layer_widths
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, Norm, SparseMatrix, activate, dropout
from dhgnn_cli.settings import NonNegative, Width

ABOUT = About(
    title="GGCN",
    family="Identifiable message aggregation",
    citation="Yan et al.; github.com/Yujun-Yan/Heterophily_and_oversmoothing",
)


class GGCNSettings(GraphSettings):
    hidden: Width = 32
    weight_decay: NonNegative = 1e-3
    decay: NonNegative = 1.0
    """η: how much the third and later layers add."""


def edges_and_ratios(view: View, direction: Direction) -> tuple[SparseMatrix, Tensor]:
    """P without its diagonal, and P_ii / P_ij − 1 for each entry left."""
    matrix = view.matrix(direction, "sym", "plus")
    others = with_loops(matrix, "drop")
    ratios = np.repeat(matrix.diagonal(), np.diff(others.indptr)) / others.data - 1
    edges = SparseMatrix.from_scipy(others, view.device)
    return edges, torch.as_tensor(ratios).to(edges.values)


class SignedLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.project = Linear(inputs, outputs)
        self.unit = Norm("unit", outputs)
        self.correction = nn.Parameter(torch.tensor([0.5, 0.0]))
        self.shares = nn.Parameter(torch.zeros(3))
        self.scale = nn.Parameter(torch.tensor([2.0]))

    def forward(self, edges: SparseMatrix, ratios: Tensor, h: Input) -> Tensor:
        z = self.project(h)
        unit = activate(z, norm=self.unit)
        slope, shift = self.correction
        weights = edges.pair_dots(unit, unit) * edges.values * F.softplus(slope * ratios + shift)
        positive, negative, own = F.softplus(self.scale) * self.shares.softmax(0)
        # β₀E⁺ + β₁E⁻ as one matrix, so one product.
        signed = edges.with_values(negative * weights + (positive - negative) * weights.relu())
        return signed @ z + own * z


class GGCN(Baseline):
    schema = GGCNSettings
    space = Baseline.space | {
        "hidden": [16, 32, 64],
        "layers": [2, 3, 5],
        "weight_decay": {"low": 1e-5, "high": 1e-2, "log": True},
    }
    drops_features = True

    def __init__(self, settings: GGCNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.layers = nn.ModuleList(SignedLayer(*sizes) for sizes in widths)
        self.embed = Linear(view.width, settings.hidden) if settings.layers > 1 else None

    def forward(self, view: View) -> Output:
        s = self.settings
        graph = view.memo(("ggcn", s.direction), lambda: edges_and_ratios(view, s.direction))
        x = self.features(view)
        y = self.layers[0](*graph, x)
        if self.embed is None:
            return Output(y)
        state = F.elu(self.embed(x))
        for depth, layer in enumerate(self.layers[1:], 2):
            weight = 1.0 if depth == 2 else math.log(s.decay / depth**3 + 1)
            state = state.add(dropout(F.elu(y), s.dropout, self.training), alpha=weight)
            y = layer(*graph, state)
        return Output(y, embedding=state)


MODEL = GGCN
