"""LINKX: one perceptron on each node's row of the adjacency, one on its features, one on both."""

from typing import Literal

import torch

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Perceptron, layer_widths
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate
from dhgnn_cli.settings import Depth, NonNegative

ABOUT = About(
    title="LINKX",
    family="Classic",
    citation="github.com/CUAI/Non-Homophily-Large-Scale",
)


class LINKXSettings(GraphSettings):
    optimizer: Literal["adam", "adamw"] = "adamw"
    weight_decay: NonNegative = 1e-3
    adj_layers: Depth = 1
    feature_layers: Depth = 1


class LINKX(Baseline):
    schema = LINKXSettings
    space = Baseline.space | {
        "hidden": [64, 128, 256, 512],
        "layers": [1, 2, 3, 4],
        "adj_layers": [1, 2],
        "feature_layers": [1, 2],
        "direction": ["out", "in", "undirected"],
    }
    tied_to_graph = True

    def __init__(self, settings: LINKXSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        hidden = settings.hidden

        def perceptron(first: int, last: int, layers: int, rate: float = 0.0) -> Perceptron:
            return Perceptron(layer_widths(first, hidden, last, layers), rate, batch_norm=True)

        self.from_edges = perceptron(view.nodes, hidden, settings.adj_layers)
        self.from_features = perceptron(view.width, hidden, settings.feature_layers)
        self.join = Linear(2 * hidden, hidden)
        self.final = perceptron(hidden, outputs, settings.layers, settings.dropout)

    def forward(self, view: View) -> Output:
        edges = self.from_edges(view.operator(self.settings.direction))
        features = self.from_features(self.features(view))
        h = activate(self.join(torch.cat([edges, features], 1)) + edges + features, relu=True)
        return Output(self.final(h), h)


MODEL = LINKX
