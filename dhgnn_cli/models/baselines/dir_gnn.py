"""Dir-GNN: α Lin(S H) + (1 - α) Lin(Sᵀ H), with separate weights for the two directions."""

from typing import Literal

from torch import nn

from dhgnn_cli.models.baselines._directed import BothWays, JumpingSettings, JumpingStack
from dhgnn_cli.models.registry import About
from dhgnn_cli.settings import Share

ABOUT = About(
    title="Dir-GNN",
    family="Directed",
    citation="github.com/emalgorithm/directed-graph-neural-network",
)


class DirGNNSettings(JumpingSettings):
    convolution: Literal["gcn", "sage"] = "sage"
    """`gcn` scales an edge by the degrees of both ends; `sage` takes means and adds the node."""
    alpha: Share = 0.5
    """The share of the out-neighbours."""


class DirGNN(JumpingStack):
    schema = DirGNNSettings
    reads_strengths = True
    space = JumpingStack.space | {"convolution": ["gcn", "sage"], "alpha": [0.0, 0.5, 1.0]}

    def layer(self, inputs: int, outputs: int) -> nn.Module:
        sage = self.settings.convolution == "sage"
        return BothWays(inputs, outputs, self.settings.alpha, "mean" if sage else "dir", ego=sage)


MODEL = DirGNN
