"""H_l = ReLU(BN(P drop(H_l−1) W_l + b_l)) with P = sym(U + I); logits = Lin(JK(H₁, …, H_L)).

The first layer has no dropout, the last no BN and no ReLU. JK joins the layers or takes their
maximum; the paper's third choice, attention by an LSTM, is not offered.
"""

from functools import reduce
from typing import Literal

import torch
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate, dropout, maximum

ABOUT = About(
    title="JK-Net",
    family="Inter-layer combination",
    citation="ICML 2018; as in github.com/CUAI/Non-Homophily-Large-Scale",
)


class JKNetSettings(GraphSettings):
    jump: Literal["cat", "max"] = "cat"


class JKNet(Baseline):
    schema = JKNetSettings
    reads_strengths = True
    space = Baseline.space | {"hidden": [16, 32, 64], "layers": [2, 3, 4], "jump": ["cat", "max"]}

    def __init__(self, settings: JKNetSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        hidden, depth = settings.hidden, settings.layers
        inputs = [view.width] + [hidden] * (depth - 1)
        self.layers = nn.ModuleList(Linear(width, hidden, bias=False) for width in inputs)
        self.norms = nn.ModuleList(nn.BatchNorm1d(hidden) for _ in range(depth - 1))
        # Batch normalisation cancels the bias of every other layer.
        self.bias = nn.Parameter(torch.zeros(hidden))
        self.head = Linear(hidden * depth if settings.jump == "cat" else hidden, outputs)

    def forward(self, view: View) -> Output:
        s = self.settings
        operator = view.operator(s.direction, "sym", "add")
        h = operator @ self.layers[0](self.features(view))
        states = []
        for norm, layer in zip(self.norms, self.layers[1:], strict=True):
            states.append(activate(norm(h), relu=True))
            h = operator @ layer(dropout(states[-1], s.dropout, self.training))
        states.append(h + self.bias)
        joined = torch.cat(states, dim=1) if s.jump == "cat" else reduce(maximum, states)
        return Output(self.head(joined), embedding=joined)


MODEL = JKNet
