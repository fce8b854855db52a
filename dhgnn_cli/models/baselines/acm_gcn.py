"""ACM-GCN: each node mixes a low-pass, a high-pass and an identity channel in every layer."""

import torch
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input, layer_widths
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, activate, linear

ABOUT = About(
    title="ACM-GCN",
    family="Identifiable message aggregation",
    citation="github.com/SitaoLuan/ACM-GNN",
)


class ACMSettings(GraphSettings):
    activate_first: bool = False
    """Filter after the ReLU instead of before it: ACMII."""
    structure: bool = False
    """Add a channel that embeds each node's row of the adjacency: the "+" models."""
    residual: bool = False
    """Add a linear map of the features to the first layer's output: the "++" models."""


def uniform(bound: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


class ChannelMixing(nn.Module):
    def __init__(self, inputs: int, outputs: int, nodes: int, settings: ACMSettings) -> None:
        super().__init__()
        self.settings = settings
        rows = [inputs] * 3 + [nodes] * settings.structure
        self.weights = nn.ParameterList(uniform(outputs**-0.5, count, outputs) for count in rows)
        self.scorers = uniform(1.0, len(rows), outputs, 1)
        self.mixing = uniform(len(rows) ** -0.5, len(rows), len(rows))

    def channels(self, h: Input, view: View) -> list[Tensor]:
        mean = view.operator(self.settings.direction, "mean", "plus")
        low, high, same = (linear(h, self.weights[index]) for index in range(3))
        if self.settings.activate_first:
            low, high = activate(low, relu=True), activate(high, relu=True)
        channels = [mean @ low, high - mean @ high]
        if not self.settings.activate_first:
            channels = [activate(channel, relu=True) for channel in channels]
        channels.append(activate(same, relu=True))
        if self.settings.structure:
            rows = view.operator(self.settings.direction)
            channels.append(activate(rows @ self.weights[3], relu=True))
        return channels

    def forward(self, h: Input, view: View) -> Tensor:
        channels = self.channels(h, view)
        scores = torch.cat(list(map(linear, channels, self.scorers)), 1).sigmoid()
        # Channels first: a softmax along a short last axis is slow.
        shares = (self.mixing.T @ scores.T / len(channels)).softmax(0)[:, :, None]
        first, *others = shares if self.settings.structure else 3 * shares
        mixed = first * channels[0]
        for share, channel in zip(others, channels[1:], strict=True):
            mixed = mixed.addcmul(share, channel)
        return mixed


class ACMGCN(Baseline):
    schema = ACMSettings
    reads_strengths = True
    space = Baseline.space | {
        "activate_first": [False, True],
        "structure": [False, True],
        "residual": [False, True],
    }
    drops_features = True

    def __init__(self, settings: ACMSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.tied_to_graph = settings.structure
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.layers = nn.ModuleList(ChannelMixing(*pair, view.nodes, settings) for pair in widths)
        has_residual = settings.residual and settings.layers > 1
        self.residual = Linear(view.width, settings.hidden) if has_residual else None

    def forward(self, view: View) -> Output:
        x = self.features(view)
        first, *others = self.layers
        values, h = first(x, view), None
        for layer in others:
            h = activate(values, relu=True, rate=self.rate)
            if self.residual is not None and layer is others[0]:
                h = h + activate(self.residual(x), relu=True, rate=self.rate)
            values = layer(h, view)
        return Output(values, h)


MODEL = ACMGCN
