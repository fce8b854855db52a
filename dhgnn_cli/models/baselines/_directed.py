"""The network of Dir-GNN, which NDDGNN and FaberNet keep while changing its layer."""

from functools import reduce
from typing import Any, Literal

import torch
from torch import Tensor, nn

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input, convolve, layer_widths
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.view import Scaling, View
from dhgnn_cli.ops import Linear, Norm, activate, linear, maximum
from dhgnn_cli.settings import Depth, NonNegative, Positive, Rate


class JumpingSettings(FeatureSettings):
    lr: Positive = 0.005
    weight_decay: NonNegative = 0.0
    layers: Depth = 3
    dropout: Rate = 0.2
    readout: Literal["max", "cat"] = "cat"
    """How the layers' outputs are joined."""
    norm: Literal["none", "unit"] = "unit"


def damped_maps(inputs: int, outputs: int, hops: int) -> nn.ModuleList:
    return nn.ModuleList(Linear(inputs, outputs) for _ in range(hops))


def damped(maps: Any, share: float = 1.0) -> tuple[list[Tensor], Tensor]:
    """The weights of map k times share · 2⁻ᵏ, from k = 0, and the sum of the biases so scaled."""
    weights = [share / 2**k * layer.weight for k, layer in enumerate(maps)]
    return weights, reduce(torch.add, [share / 2**k * layer.bias for k, layer in enumerate(maps)])


class BothWays(nn.Module):
    """Σ_k 2^(1-k) [α Lin(S_outᵏ H) + (1 - α) Lin(S_inᵏ H)], and Lin(H) if `ego`."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        alpha: float,
        scaling: Scaling | float,
        ego: bool,
        hops: int = 1,
    ) -> None:
        super().__init__()
        self.scaling = scaling
        shares: dict[Direction, float] = {"out": alpha, "in": 1 - alpha}
        self.shares = {direction: share for direction, share in shares.items() if share}
        self.maps = nn.ModuleDict({way: damped_maps(inputs, outputs, hops) for way in self.shares})
        self.ego = Linear(inputs, outputs) if ego else None

    def one_way(self, h: Input, view: View, direction: Direction) -> Tensor:
        operator = view.operator(direction, self.scaling)
        (*nearer, farthest), bias = damped(self.maps[direction], self.shares[direction])
        if not nearer:
            return convolve(operator, h, farthest, bias)
        total = convolve(operator, h, farthest)
        for weight in reversed(nearer):
            total = operator @ (total + linear(h, weight))
        return total + bias

    def forward(self, h: Input, view: View) -> Tensor:
        terms = [self.one_way(h, view, direction) for direction in self.shares]
        return reduce(torch.add, terms if self.ego is None else [*terms, self.ego(h)])


class JumpingStack(Baseline):
    """Layers, each followed by ReLU, dropout and a norm; a linear map reads all their outputs."""

    space = Baseline.space | {
        "lr": {"low": 1e-3, "high": 2e-2, "log": True},
        "hidden": [64, 128, 256],
        "layers": [2, 3, 4, 5, 6],
        "readout": ["max", "cat"],
        "norm": ["none", "unit"],
    }

    def __init__(self, settings: Any, view: View, outputs: int, parts: int = 1) -> None:
        """A layer's output has `parts` times the hidden width."""
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, settings.hidden, settings.layers)
        self.layers = nn.ModuleList(self.layer(*pair) for pair in widths)
        self.norm = Norm(settings.norm, settings.hidden)
        joined = settings.layers if settings.readout == "cat" else 1
        self.readout = Linear(joined * parts * settings.hidden, outputs)

    def layer(self, inputs: int, outputs: int) -> nn.Module:
        raise NotImplementedError

    def after_layer(self, h: Tensor, relu: bool = True) -> Tensor:
        if self.rate == 0:
            return activate(h, relu=relu, norm=self.norm)
        # Here the norm follows dropout, the reverse of the order within `activate`.
        h = activate(h, relu=relu, rate=self.rate)
        return h if self.settings.norm == "none" else activate(h, norm=self.norm)

    def read_out(self, states: list[Tensor], penalty: Tensor | None = None) -> Output:
        h = torch.cat(states, 1) if self.settings.readout == "cat" else reduce(maximum, states)
        return Output(self.readout(h), h, penalty)

    def forward(self, view: View) -> Output:
        h, states = self.features(view), []
        for layer in self.layers:
            h = self.after_layer(layer(h, view))
            states.append(h)
        return self.read_out(states)
