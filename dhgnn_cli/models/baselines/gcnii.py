"""R = (1 − α) P drop(H_l−1) + α H₀ and H_l = ReLU((1 − θ_l) R + θ_l R W_l).

P = sym(A + I), θ_l = ln(λ/l + 1), H₀ = ReLU(Lin(drop(X))) and logits = Lin(drop(H_L)).
The variant GCNII*, with separate weights for H₀, is not offered.
"""

import math

import torch
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate, dropout, linear
from dhgnn_cli.settings import Depth, NonNegative, Share

ABOUT = About(
    title="GCNII",
    family="Inter-layer combination",
    citation="2020; github.com/chennnM/GCNII",
)


class GCNIISettings(GraphSettings):
    layers: Depth = 8
    alpha: Share = 0.5
    """The share of H₀ in every layer."""
    strength: NonNegative = 1.5
    """λ: how far the layers' weights may take them from the identity."""


class GCNII(Baseline):
    schema = GCNIISettings
    reads_strengths = True
    space = Baseline.space | {
        "layers": [2, 4, 8, 16],
        "alpha": {"low": 0.1, "high": 0.9, "step": 0.1},
        "strength": [0.5, 1.0, 1.5],
    }
    drops_features = True

    def __init__(self, settings: GCNIISettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        hidden = settings.hidden
        self.embed = Linear(view.width, hidden)
        self.layers = nn.ModuleList(
            Linear(hidden, hidden, bias=False) for _ in range(settings.layers)
        )
        self.head = Linear(hidden, outputs)

    def forward(self, view: View) -> Output:
        s = self.settings
        operator = view.operator(s.direction, "sym", "plus")
        x = self.features(view)
        start = activate(self.embed(x), relu=True)
        h = dropout(start, s.dropout, self.training)
        identity = torch.eye(s.hidden, device=start.device)
        for depth, kernel in enumerate(self.layers.parameters(), 1):
            weight = identity.lerp(kernel, math.log(s.strength / depth + 1))
            mixed = (operator @ h).lerp(start, s.alpha)
            h = activate(linear(mixed, weight), relu=True, rate=self.rate)
        return Output(self.head(h), embedding=h)


MODEL = GCNII
