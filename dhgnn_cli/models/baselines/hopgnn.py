"""A node's tokens are its rows of PᵏX for k = 0..K, with P = sym(A) without self-loops.

T = LN(Lin(tokens) + E) with a learned table E; each layer sets T ← LN(T + ReLU(Att(drop(T)))),
with four heads of attention among the node's own tokens; logits = Lin(LN(mean of drop(T))).
X is projected and then propagated, so that it stays sparse: input dropout therefore falls on X
and not, as released, on each PᵏX. HopGNN+'s self-supervised loss is not offered.
"""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, Norm, activate, dropout
from dhgnn_cli.settings import Depth, Positive, Width

ABOUT = About(
    title="HopGNN",
    family="Potential neighbour discovery",
    citation="CVPR 2023; github.com/JC-202/HopGNN",
)
HEADS = 4
ATTENTION_DROPOUT = 0.1


class HopGNNSettings(GraphSettings):
    lr: Positive = 0.005
    hidden: Annotated[Width, Field(multiple_of=HEADS)] = 64
    hops: Depth = 5


class HopAttention(nn.Module):
    """A residual step of self-attention among each node's own tokens, which are consecutive."""

    def __init__(self, width: int, tokens: int) -> None:
        super().__init__()
        self.tokens = tokens
        self.norm = Norm("layer", width)
        self.project = Linear(width, 3 * width, bias=False)
        nn.init.normal_(self.project.weight, std=0.05)

    def forward(self, tokens: Tensor, rate: float) -> Tensor:
        update = activate(self.attend(dropout(tokens, rate, self.training)), relu=True)
        return activate(tokens + update, norm=self.norm)

    def attend(self, h: Tensor) -> Tensor:
        size = h.shape[1] // HEADS
        projected = self.project(h).view(-1, self.tokens, 3, HEADS, size)
        queries, keys, values = (part.transpose(1, 2) for part in projected.unbind(2))
        # Keys go down the rows: a softmax along a last axis this short is several times slower.
        weights = (keys @ queries.mT * size**-0.5).softmax(2)
        weights = dropout(weights.flatten(1), ATTENTION_DROPOUT, self.training).view_as(weights)
        return (weights.mT @ values).transpose(1, 2).reshape(h.shape)


class HopGNN(Baseline):
    schema = HopGNNSettings
    reads_strengths = True
    space = Baseline.space | {"hops": [2, 3, 5], "layers": [1, 2]}
    drops_features = True

    def __init__(self, settings: HopGNNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        hidden, tokens = settings.hidden, settings.hops + 1
        # The table also serves as this map's bias.
        self.embed = Linear(view.width, hidden, bias=False)
        self.table = nn.Parameter(torch.randn(tokens, hidden))
        self.layers = nn.ModuleList(HopAttention(hidden, tokens) for _ in range(settings.layers))
        self.first_norm, self.last_norm = Norm("layer", hidden), Norm("layer", hidden)
        self.head = Linear(hidden, outputs)

    def forward(self, view: View) -> Output:
        s = self.settings
        operator = view.operator(s.direction, "sym", "drop")
        hops = [self.embed(self.features(view))]
        for _ in range(s.hops):
            hops.append(operator @ hops[-1])
        tokens = (torch.stack(hops, dim=1) + self.table).flatten(0, 1)
        tokens = activate(tokens, norm=self.first_norm)
        for layer in self.layers:
            tokens = layer(tokens, s.dropout)
        tokens = dropout(tokens, s.dropout, self.training).view(view.nodes, -1, s.hidden)
        z = activate(tokens.mean(1), norm=self.last_norm)
        return Output(self.head(z), embedding=z)


MODEL = HopGNN
