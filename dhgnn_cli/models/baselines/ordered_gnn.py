"""Ordered GNN: gates that only ever close, so that each block of channels stops at one hop."""

from typing import Any, Self

import scipy.sparse as sp
import torch
from pydantic import model_validator
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, Norm, activate, dropout, gated_update
from dhgnn_cli.settings import Depth, Positive, Rate, Width

ABOUT = About(
    title="Ordered GNN",
    family="High-order neighbour mixing",
    citation="ICLR 2023; github.com/LUMIA-Group/OrderedGNN",
)


class OrderedSettings(GraphSettings):
    lr: Positive = 0.005
    hidden: Width = 128
    layers: Depth = 4
    dropout: Rate = 0.1
    input_dropout: Rate = 0.3
    """On the features, and before the read-out."""
    gates: Width = 64
    """The authors' "chunk size". A narrower model has one gate per channel."""
    identity_features: bool = False
    """Ignore the features and learn a vector for each node."""

    @model_validator(mode="after")
    def gates_divide_the_width(self) -> Self:
        if self.hidden > self.gates and self.hidden % self.gates:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of gates ({self.gates})")
        return self


class OrderedGNN(Baseline):
    schema = OrderedSettings
    reads_strengths = True
    space = Baseline.space | {
        "lr": {"low": 1e-3, "high": 1e-2, "log": True},
        "hidden": [64, 128, 256],
        "layers": [2, 4, 8],
        "input_dropout": [0.0, 0.1, 0.3, 0.5],
        "direction": ["out", "in", "undirected"],
    }

    def __init__(self, settings: OrderedSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.tied_to_graph = settings.identity_features
        hidden, gates = settings.hidden, min(settings.gates, settings.hidden)
        self.embed = Linear(view.nodes if settings.identity_features else view.width, hidden)
        self.gates = nn.ModuleList(Linear(2 * hidden, gates) for _ in range(settings.layers))
        self.norms = nn.ModuleList(Norm("layer", hidden) for _ in range(settings.layers + 1))
        self.readout = Linear(hidden, outputs)

    def features(self, view: View) -> Input:
        if not self.settings.identity_features:
            return super().features(view)
        return view.memo("identity", lambda: view.tensor(sp.eye_array(view.nodes)), edges=False)

    def forward(self, view: View) -> Output:
        mean = view.operator(self.settings.direction, "mean", "add")
        outer_rate = self.settings.input_dropout if self.training else 0.0
        norms: list[Any] = list(self.norms)
        x = dropout(self.features(view), outer_rate, self.training)
        h = activate(self.embed(x), relu=True, norm=norms[0], rate=self.rate)
        layers: list[Any] = list(self.gates)
        gate = h.new_zeros(view.nodes, layers[0].weight.shape[1])
        rates = [self.rate] * (len(layers) - 1) + [outer_rate]
        for layer, norm, rate in zip(layers, norms[1:], rates, strict=True):
            weights = torch.cat([layer.weight, layer.bias[None]])
            h, gate = gated_update(h, mean, gate, weights, None, norm, rate)
        return Output(self.readout(h), h)


MODEL = OrderedGNN
