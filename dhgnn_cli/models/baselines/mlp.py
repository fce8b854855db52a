"""A perceptron on the features alone: what the graph has to improve on."""

from collections.abc import Callable
from functools import partial

import numpy as np
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import EluStack
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear

ABOUT = About(
    title="MLP",
    family="Classic",
    citation="As in github.com/Yujun-Yan/Heterophily_and_oversmoothing",
)


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs)

    def forward(self, h: Input, view: View) -> Tensor:
        return self.linear(h)


class MLP(EluStack):
    schema = FeatureSettings
    reads_edges = False

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        return Layer(inputs, outputs)

    def focus(self, view: View, nodes: np.ndarray, trains: bool) -> Callable[[], Output] | None:
        """For validation alone, as a node's dropout mask depends on its row."""
        if trains:
            return None
        rows = view.feature_matrix(self.settings.normalise_features)[nodes]
        return partial(self.on_features, view.tensor(rows), view)


MODEL = MLP
