"""NDDGNN: Dir-GNN in which each node weighs the two directions for itself, in every layer."""

from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._directed import JumpingSettings, JumpingStack
from dhgnn_cli.models.baselines._layers import Input, convolve
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, linear
from dhgnn_cli.settings import NonNegative, Width

ABOUT = About(title="NDDGNN", family="Directed", citation="github.com/huangJC0429/NDDGNN")

EPSILON = 1e-6


class NDDGNNSettings(JumpingSettings):
    ego_coef: NonNegative = 0.5
    """α: the weight of the node's own term."""
    balance_coef: NonNegative = 0.1
    """β: the weight of the loss that keeps the nodes' direction weights close together."""
    contrast: Literal["difference", "energy"] = "difference"
    """How a node is compared with its neighbours."""
    max_degree: Width = 256
    """Higher degrees share one embedding, so that the weights fit any graph."""


def degrees(view: View, direction: Direction) -> Tensor:
    def count() -> Tensor:
        sums = view.adjacency.sum(axis=1 if direction == "out" else 0)
        return torch.as_tensor(sums.astype(np.int64), device=view.device)

    return view.memo(("nddgnn degrees", direction), count)


def energy_terms(h: Input, view: View, direction: Direction, weight: Tensor) -> list[Tensor]:
    """(G ⊙ G) · weight and ((M G) ⊙ G) · weight, where G is H with rows that sum to 1."""
    if isinstance(h, Tensor):
        # G is never formed: its row factors go into the operator and the narrow results.
        factor = (h.abs().sum(1, keepdim=True) + EPSILON).reciprocal()
        operator, weighted = view.operator(direction, "dir"), h * weight.T
        products = operator.with_values(operator.values * operator.pair_dots(weighted, h))
        return [factor**2 * (weighted * h).sum(1, keepdim=True), factor * (products @ factor)]

    # Only the features are sparse, and they are constant.
    def build() -> list[Input]:
        g = sp.csr_array(view.feature_matrix(row_normalised=True))
        return [view.tensor(g * g), view.tensor((view.matrix(direction, "dir") @ g) * g)]

    return [linear(term, weight) for term in view.memo(("nddgnn energy", direction), build)]


class OneWay(nn.Module):
    """One direction's message, and each node's score for it."""

    def __init__(
        self, inputs: int, outputs: int, direction: Direction, settings: NDDGNNSettings
    ) -> None:
        super().__init__()
        self.direction = direction
        self.energy = settings.contrast == "energy"
        self.message = Linear(inputs, outputs)
        self.scorer = Linear(inputs, 1)
        # From degree 1: the score of a node of degree 0 is overridden.
        self.by_degree = nn.Parameter(torch.randn(settings.max_degree, inputs))

    def forward(self, h: Input, view: View) -> tuple[Tensor, Tensor]:
        operator = view.operator(self.direction, "dir")
        # The scorer is linear, so it goes first and the rest handles one number per node.
        weight = self.scorer.weight
        if self.energy:
            square, cross = energy_terms(h, view, self.direction, weight)
            contrast = 2 * cross - square - operator @ square
        else:
            own = linear(h, weight)
            contrast = operator @ own - own
        rows = degrees(view, self.direction).clamp(1, len(self.by_degree)) - 1
        score = contrast + self.scorer(self.by_degree).index_select(0, rows)
        return convolve(operator, h, self.message.weight, self.message.bias), score


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, settings: NDDGNNSettings) -> None:
        super().__init__()
        self.ego_coef = settings.ego_coef
        self.outward = OneWay(inputs, outputs, "out", settings)
        self.inward = OneWay(inputs, outputs, "in", settings)
        self.ego = Linear(inputs, outputs) if settings.ego_coef else None

    def forward(self, h: Input, view: View) -> tuple[Tensor, Tensor]:
        """The new state, and the weights of the two directions as (2, nodes, 1)."""
        outward, out_score = self.outward(h, view)
        inward, in_score = self.inward(h, view)
        # A direction has weight 1 where the other has no edges, even if it has none itself.
        forced = torch.stack([degrees(view, "in"), degrees(view, "out")])[:, :, None] == 0
        learned = torch.stack([out_score, in_score]).softmax(0)
        shares = torch.where(forced.any(0), forced, learned)
        out_share, in_share = shares
        state = (out_share * outward).addcmul(in_share, inward)
        if self.ego is not None:
            state = state.add(self.ego(h), alpha=self.ego_coef)
        return state, shares


class NDDGNN(JumpingStack):
    schema = NDDGNNSettings
    densifies = True
    space = JumpingStack.space | {
        "ego_coef": {"low": 0.0, "high": 1.0, "step": 0.1},
        "balance_coef": {"low": 0.0, "high": 1.0, "step": 0.1},
        "contrast": ["difference", "energy"],
    }

    def layer(self, inputs: int, outputs: int) -> nn.Module:
        return Layer(inputs, outputs, self.settings)

    def forward(self, view: View) -> Output:
        h, states, shares = self.features(view), [], []
        for layer in self.layers:
            state, share = layer(h, view)
            h = self.after_layer(state)
            states.append(h)
            shares.append(share)
        usual = torch.stack(shares).mean(0)
        spread = (usual - usual.mean(1, keepdim=True)).square().sum()
        return self.read_out(states, self.settings.balance_coef * spread)


MODEL = NDDGNN
