"""Gradient gating: a channel of a node stops changing as it comes to agree with its neighbours."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate, dropout
from dhgnn_cli.settings import Depth, Positive, Rate

ABOUT = About(
    title="G²",
    family="Inter-layer combination",
    citation="github.com/tk-rusch/gradientgating",
)


class G2Settings(GraphSettings):
    lr: Positive = 0.003
    layers: Depth = 4
    """Steps, all with the same weights."""
    dropout: Rate = 0.1
    input_dropout: Rate = 0.5
    gate_direction: Direction = "undirected"
    """With whom a node compares itself."""
    exponent: Annotated[float, Field(ge=1, le=8)] = 2.0
    """Any value but 2 needs an array of edges × hidden in every step."""


class G2(Baseline):
    schema = G2Settings
    space = Baseline.space | {
        "lr": {"low": 5e-4, "high": 1e-2, "log": True},
        "layers": [2, 4, 6, 8],
        "input_dropout": [0.0, 0.2, 0.5],
        "direction": ["out", "in", "undirected"],
        "gate_direction": ["out", "in", "undirected"],
    }

    def __init__(self, settings: G2Settings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.embed = Linear(view.width, settings.hidden)
        self.neighbours = Linear(settings.hidden, settings.hidden)
        self.ego = Linear(settings.hidden, settings.hidden, bias=False)
        self.readout = Linear(settings.hidden, outputs)

    def disagreement(self, g: Tensor, view: View) -> Tensor:
        """The mean of |g_i - g_j|ᵖ over the neighbours j of each node i; 0 if it has none."""
        direction = self.settings.gate_direction
        mean = view.operator(direction, "mean")
        if self.settings.exponent != 2:
            gaps = g.index_select(0, mean.rows) - g.index_select(0, mean.columns)
            terms = gaps.abs().pow(self.settings.exponent) * mean.values[:, None]
            return torch.zeros_like(g).index_add(0, mean.rows, terms)
        has_any = view.memo(("g2", direction), lambda: mean @ g.new_ones(view.nodes, 1))
        # The square, multiplied out: mean g_j² + g_i (g_i - 2 mean g_j).
        return (mean @ (g * g)).addcmul(g, (has_any * g).sub(mean @ g, alpha=2))

    def forward(self, view: View) -> Output:
        mean = view.operator(self.settings.direction, "mean")
        x = dropout(self.features(view), self.settings.input_dropout, self.training)
        h = activate(self.embed(x), relu=True)
        for _ in range(self.settings.layers):
            proposal = activate(self.neighbours(mean @ h) + self.ego(h), relu=True)
            h = h.addcmul(self.disagreement(proposal, view).tanh(), proposal - h)
        return Output(self.readout(dropout(h, self.rate, self.training)), h)


MODEL = G2
