"""logits = Σ_k γ_k P²ᵏ Z for a perceptron's output Z, with P = sym(U) without self-loops.

Only even powers appear, so the filter is the same whether neighbours agree or differ. The γ_k
start at α(1 − α)²ᵏ, and have their own learning rate and no weight decay.
"""

from typing import Annotated, Any

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Perceptron, layer_widths, power_series
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import dropout
from dhgnn_cli.settings import Depth, Positive, Rate

ABOUT = About(
    title="EvenNet",
    family="High-order neighbour mixing",
    citation="NeurIPS 2022; github.com/Leirunlin/EvenNet",
)


class EvenNetSettings(GraphSettings):
    hops: Annotated[Depth, Field(multiple_of=2)] = 10
    alpha: Annotated[float, Field(gt=0, le=1)] = 0.1
    propagation_dropout: Rate = 0.5
    propagation_lr: Positive = 0.01
    """The learning rate of γ."""


class EvenNet(Baseline):
    schema = EvenNetSettings
    reads_strengths = True
    space = Baseline.space | {"alpha": [0.1, 0.2, 0.5, 0.9], "propagation_dropout": [0.0, 0.5, 0.7]}
    drops_features = True

    def __init__(self, settings: EvenNetSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.perceptron = Perceptron(widths, settings.dropout)
        powers = torch.arange(0, settings.hops + 1, 2)
        self.gamma = nn.Parameter(settings.alpha * (1 - settings.alpha) ** powers)

    def forward(self, view: View) -> Output:
        s = self.settings
        z = dropout(self.perceptron(self.features(view)), s.propagation_dropout, self.training)
        with_odd_zeros = F.pad(self.gamma[:, None], (0, 1)).flatten()[:-1]
        return Output(power_series(view.operator(s.direction, "sym", "drop"), z, with_odd_zeros))

    def parameter_groups(self) -> list[dict[str, Any]]:
        own = {"params": [self.gamma], "lr": self.settings.propagation_lr, "weight_decay": 0.0}
        return [{"params": list(self.perceptron.parameters())}, own]


MODEL = EvenNet
