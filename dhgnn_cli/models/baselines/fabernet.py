"""FaberNet: polynomials in S = D_out^-¼ A D_in^-¼ and its transpose, real or complex."""

from functools import reduce
from typing import Any, Literal

import torch
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._directed import (
    BothWays,
    JumpingSettings,
    JumpingStack,
    damped,
    damped_maps,
)
from dhgnn_cli.models.baselines._layers import Input, convolve
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import SparseMatrix, linear
from dhgnn_cli.settings import Depth, NonNegative, Share

ABOUT = About(title="FaberNet", family="Directed", citation="github.com/ChristianKoke/HoloNets")

DEGREE_EXPONENT = 0.25


class FaberNetSettings(JumpingSettings):
    optimizer: Literal["adam", "adamw"] = "adamw"
    weight_decay: NonNegative = 0.1
    convolution: Literal["real", "real-ego", "complex"] = "real-ego"
    """`real-ego` adds a term for the node itself."""
    alpha: Share = 0.5
    """The share of the out-neighbours."""
    hops: Depth = 1
    """The number of terms in the polynomial."""


class ComplexLayer(nn.Module):
    """The layer behind the authors' figures, which differs from the polynomial they describe.

    With M = αS + (1 - α)Sᵀ it returns a(MR) - b(MJ) and b(SR) + a(MJ). Every term takes one hop,
    so the terms' maps add up to the two maps a and b.
    """

    def __init__(self, inputs: int, outputs: int, settings: FaberNetSettings) -> None:
        super().__init__()
        self.alpha = settings.alpha
        self.a = damped_maps(inputs, outputs, settings.hops)
        self.b = damped_maps(inputs, outputs, settings.hops)

    def mixed(self, view: View) -> SparseMatrix:
        matrix = view.matrix("out", DEGREE_EXPONENT)
        mixed = self.alpha * matrix + (1 - self.alpha) * matrix.T
        return SparseMatrix.from_scipy(mixed, view.device)

    def forward(self, real: Input, imaginary: Tensor | None, view: View) -> tuple[Tensor, Tensor]:
        mixed = view.memo(("fabernet", self.alpha), lambda: self.mixed(view))
        (a_terms, a_bias), (b_terms, b_bias) = damped(self.a), damped(self.b)
        a, b = reduce(torch.add, a_terms), reduce(torch.add, b_terms)
        new_real = convolve(mixed, real, a, a_bias - b_bias)
        new_imaginary = convolve(view.operator("out", DEGREE_EXPONENT), real, b, a_bias + b_bias)
        if imaginary is None:
            return new_real, new_imaginary
        hop = mixed @ imaginary
        return new_real + linear(hop, -b), new_imaginary + linear(hop, a)


class FaberNet(JumpingStack):
    schema = FaberNetSettings
    reads_strengths = True
    space = JumpingStack.space | {
        "weight_decay": [0.0, 0.1, 1.0],
        "convolution": ["real", "real-ego", "complex"],
        "alpha": [0.0, 0.5, 1.0],
        "hops": [1, 2, 3, 4, 5],
    }

    def __init__(self, settings: FaberNetSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs, 2 if settings.convolution == "complex" else 1)

    def layer(self, inputs: int, outputs: int) -> nn.Module:
        settings = self.settings
        if settings.convolution == "complex":
            return ComplexLayer(inputs, outputs, settings)
        ego = settings.convolution == "real-ego"
        return BothWays(inputs, outputs, settings.alpha, DEGREE_EXPONENT, ego, settings.hops)

    def forward(self, view: View) -> Output:
        if self.settings.convolution != "complex":
            return super().forward(view)
        real, imaginary, states = self.features(view), None, []
        for layer in self.layers:
            parts = [self.after_layer(p.abs(), relu=False) for p in layer(real, imaginary, view)]
            real, imaginary = parts
            states.append(torch.cat(parts, 1))
        return self.read_out(states)

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": list(self.layers.parameters())},
            {"params": list(self.readout.parameters()), "weight_decay": 0.0},
        ]


MODEL = FaberNet
