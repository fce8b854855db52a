"""Structure-aware noisy fusion of the two directions (Eq. 5 to 7)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.models.dhgnn.encoder import READS
from dhgnn_cli.models.dhgnn.settings import DhgnnSettings
from dhgnn_cli.models.view import View


class DirectionScore(nn.Module):
    """NTB(h + β·MLP(a)) of Eq. 6, where a is the node's adjacency row in this direction."""

    def __init__(self, settings: DhgnnSettings, direction: str, nodes: int, width: int) -> None:
        super().__init__()
        self.reads, self.beta = READS[direction], settings.adj_coef
        self.score = ops.Linear(width, 2, bias=False)
        widths = [nodes, *[settings.hidden] * (settings.adj_layers - 1), width] if self.beta else []
        self.adjacency = nn.ModuleList(map(ops.Linear, widths, widths[1:]))

    def forward(self, h: Tensor, view: View) -> Tensor:
        scores = self.score(h)
        if self.beta:
            *hidden, last = self.adjacency
            row: Tensor | ops.SparseMatrix = view.operator(self.reads)
            for layer in hidden:
                row = ops.activate(layer(row), relu=True)
            # The last layer meets only the score's two columns, so those are multiplied first.
            columns = self.beta * self.score.weight
            scores = scores + ops.linear(row, last.weight @ columns, last.bias @ columns)
        clean, spread = scores.unbind(1)
        return clean + torch.randn_like(clean) * F.softplus(spread) if self.training else clean


class Fusion(nn.Module):
    def __init__(self, settings: DhgnnSettings, nodes: int, width: int) -> None:
        super().__init__()
        self.scores = nn.ModuleList(DirectionScore(settings, d, nodes, width) for d in READS)

    def forward(self, states: list[Tensor], view: View) -> Tensor:
        """The forward direction's weight, (nodes, 1): a softmax over two is a sigmoid."""
        forward, backward = (score(h, view) for score, h in zip(self.scores, states, strict=True))
        return torch.sigmoid(forward - backward)[:, None]


def importance_loss(forward_weight: Tensor) -> Tensor:
    """Eq. 7. The importances are n·q and n·(1 − q), so their CV is |2q − 1| for the mean q."""
    return (2 * forward_weight.mean() - 1).square()
