"""GCN: each layer is D^-½ (M + I) D^-½ H W + b, with M the adjacency in the chosen direction."""

from torch import Tensor, nn

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.baselines._layers import Input, convolve, glorot
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Stack
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View

ABOUT = About(
    title="GCN",
    family="Classic",
    citation="As in github.com/Yujun-Yan/Heterophily_and_oversmoothing",
)


class Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int, direction: Direction) -> None:
        super().__init__()
        self.direction = direction
        self.linear = glorot(inputs, outputs)

    def forward(self, h: Input, view: View) -> Tensor:
        operator = view.operator(self.direction, "sym", "plus")
        return convolve(operator, h, self.linear.weight, self.linear.bias)


class GCN(Stack):
    schema = GraphSettings
    reads_strengths = True
    space = Stack.space | {"layers": [1, 2, 3], "direction": ["out", "in", "undirected"]}

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        return Convolution(inputs, outputs, self.settings.direction)


MODEL = GCN
