"""One network for the models that differ only in their layer."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.models.base import Model, Output
from dhgnn_cli.models.baselines._layers import Input, layer_widths
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import activate, dropout


class Baseline(Model):
    """A model whose schema derives from FeatureSettings."""

    drops_features = False
    """Whether dropout applies to the features too."""

    @property
    def rate(self) -> float:
        """The dropout rate now in force."""
        return self.settings.dropout if self.training else 0.0

    def features(self, view: View) -> Input:
        x = view.x(self.settings.normalise_features)
        return dropout(x, self.settings.dropout, self.training and self.drops_features)


class Stack(Baseline):
    """`settings.layers` layers, each called as `layer(h, view)`, with `between` in between."""

    def __init__(self, settings: Any, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, self.inner_width(), outputs, settings.layers)
        self.layers = nn.ModuleList(
            self.layer(*pair, last=number == len(widths)) for number, pair in enumerate(widths, 1)
        )

    def inner_width(self) -> int:
        return self.settings.hidden

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        raise NotImplementedError

    def between(self, h: Tensor) -> Tensor:
        return activate(h, relu=True, rate=self.rate)

    def forward(self, view: View) -> Output:
        return self.on_features(self.features(view), view)

    def on_features(self, x: Input, view: View) -> Output:
        first, *others = self.layers
        values, h = first(x, view), None
        for layer in others:
            h = self.between(values)
            values = layer(h, view)
        return Output(values, h)


class EluStack(Stack):
    """With ELU between the layers, and dropout before every one of them."""

    drops_features = True

    def between(self, h: Tensor) -> Tensor:
        return dropout(F.elu(h), self.rate, self.training)
