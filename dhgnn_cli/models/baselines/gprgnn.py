"""GPR-GNN: Σ_k γ_k Pᵏ Z for a perceptron's output Z, with learned γ of either sign."""

from typing import Any

import torch
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Perceptron, layer_widths, power_series
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import dropout
from dhgnn_cli.settings import Depth, Rate, Share

ABOUT = About(
    title="GPR-GNN",
    family="Inter-layer combination",
    citation="github.com/jianhao2016/GPRGNN",
)


class GPRSettings(GraphSettings):
    hops: Depth = 10
    alpha: Share = 0.1
    """γ starts as personalised PageRank with this restart probability."""
    propagation_dropout: Rate = 0.5


class GPRGNN(Baseline):
    schema = GPRSettings
    reads_strengths = True
    space = Baseline.space | {
        "alpha": [0.0, 0.1, 0.2, 0.5, 0.9, 1.0],
        "propagation_dropout": [0.0, 0.5, 0.7],
    }
    drops_features = True

    def __init__(self, settings: GPRSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.perceptron = Perceptron(widths, settings.dropout)
        gamma = (1 - settings.alpha) ** torch.arange(settings.hops + 1)
        gamma[:-1] *= settings.alpha
        self.gamma = nn.Parameter(gamma)

    def forward(self, view: View) -> Output:
        z = self.perceptron(self.features(view))
        z = dropout(z, self.settings.propagation_dropout, self.training)
        operator = view.operator(self.settings.direction, "sym", "add")
        return Output(power_series(operator, z, self.gamma))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": list(self.perceptron.parameters())},
            {"params": [self.gamma], "weight_decay": 0.0},
        ]


MODEL = GPRGNN
