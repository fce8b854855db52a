"""logits = Lin([Z ‖ Z′]), where a GCN or a perceptron gives Z, and Z′ comes from distant nodes.

All nodes are sorted by s = Lin(Z). Two convolutions of width 5, with ReLU and dropout between,
run along the sequence of s_i z_i, and the sort is undone to give Z′. The GAT encoder is not
offered, and the GCN adds I where the released one only fills in missing self-loops.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Stack
from dhgnn_cli.models.baselines.gcn import Convolution
from dhgnn_cli.models.baselines.mlp import Layer
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate
from dhgnn_cli.settings import Rate, Width

ABOUT = About(
    title="NLGNN",
    family="Hybrid",
    citation="TPAMI 2022; github.com/divelab/Non-Local-GNN",
)
KERNEL = 5


class NLGNNSettings(GraphSettings):
    hidden: Width = 48
    encoder: Literal["gcn", "mlp"] = "gcn"
    sequence_dropout: Rate = 0.0
    """Between the two convolutions."""


class NLGNN(Stack):
    schema = NLGNNSettings
    space = Stack.space | {"encoder": ["gcn", "mlp"], "sequence_dropout": [0.0, 0.5]}

    def __init__(self, settings: NLGNNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.score = Linear(outputs, 1)
        self.first, self.second = (Linear(KERNEL * outputs, outputs) for _ in range(2))
        self.head = Linear(2 * outputs, outputs)

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        if self.settings.encoder == "mlp":
            return Layer(inputs, outputs)
        return Convolution(inputs, outputs, self.settings.direction)

    def forward(self, view: View) -> Output:
        z = super().forward(view).values
        scores = self.score(z)
        order = scores[:, 0].argsort(stable=True)
        h = self.first(windows((scores * z).index_select(0, order)))
        h = activate(h, relu=True, rate=self.settings.sequence_dropout * self.training)
        distant = torch.empty_like(z).index_copy(0, order, self.second(windows(h)))
        joined = torch.cat([z, distant], dim=1)
        return Output(self.head(joined), embedding=joined)


def windows(sequence: Tensor) -> Tensor:
    """Each row beside those before and after it, so that a linear map is a convolution."""
    padded = nn.functional.pad(sequence, (0, 0, KERNEL // 2, KERNEL // 2))
    return torch.cat([padded[start : start + len(sequence)] for start in range(KERNEL)], dim=1)


MODEL = NLGNN
