"""GAT: each head averages a node and its neighbours under softmax_j LeakyReLU(aᵀ[z_i ‖ z_j])."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.models.baselines._edge_scores import end_sums
from dhgnn_cli.models.baselines._layers import Input, glorot
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import EluStack
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import dropout
from dhgnn_cli.settings import Depth, Rate, Width

ABOUT = About(
    title="GAT",
    family="Classic",
    citation="As in github.com/Yujun-Yan/Heterophily_and_oversmoothing",
)


class GATSettings(GraphSettings):
    hidden: Width = 8
    """Units per head."""
    heads: Depth = 8
    attention_dropout: Rate = 0.5


class Head(nn.Module):
    def __init__(self, inputs: int, outputs: int, settings: GATSettings) -> None:
        super().__init__()
        self.settings = settings
        self.linear = glorot(inputs, outputs, bias=False)
        self.attend = glorot(outputs, 2, bias=False)

    def forward(self, h: Input, view: View) -> Tensor:
        edges = view.operator(self.settings.direction, "none", "add")
        z = self.linear(h)
        scores = end_sums(edges, self.attend(z))
        attention = edges.with_values(edges.row_softmax(F.leaky_relu(scores, 0.2)))
        return dropout(attention, self.settings.attention_dropout, self.training) @ z


class Heads(nn.ModuleList):
    def forward(self, h: Input, view: View) -> Tensor:
        return torch.cat([head(h, view) for head in self], 1)


class GAT(EluStack):
    schema = GATSettings
    space = EluStack.space | {
        "hidden": [8, 16, 32],
        "heads": [1, 4, 8],
        "attention_dropout": [0.0, 0.3, 0.6],
        "direction": ["out", "in", "undirected"],
    }

    def inner_width(self) -> int:
        return self.settings.hidden * self.settings.heads

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        count = 1 if last else self.settings.heads
        return Heads(Head(inputs, outputs // count, self.settings) for _ in range(count))


MODEL = GAT
