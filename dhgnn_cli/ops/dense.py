"""Linear layers, activations, norms and dropout."""

from typing import Literal, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.ops.sparse import SparseMatrix

NormKind = Literal["none", "layer", "unit"]
Matrix = TypeVar("Matrix", bound=Tensor | SparseMatrix)


def linear(x: Tensor | SparseMatrix, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x @ weight + bias, with `weight` of shape (inputs, outputs)."""
    return x @ weight if bias is None else x @ weight + bias


class Linear(nn.Module):
    """Like torch's, but takes sparse input too, and `weight` is (inputs, outputs)."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound)) if bias else None

    def forward(self, x: Tensor | SparseMatrix) -> Tensor:
        return linear(x, self.weight, self.bias)


class Norm(nn.Module):
    """The weights of a row norm, for `activate`: LayerNorm, unit length, or none."""

    def __init__(self, kind: NormKind, width: int) -> None:
        super().__init__()
        self.kind = kind
        self.scale = nn.Parameter(torch.ones(width)) if kind == "layer" else None
        self.shift = nn.Parameter(torch.zeros(width)) if kind == "layer" else None


def activate(
    x: Tensor, *, relu: bool = False, norm: Norm | None = None, rate: float = 0.0
) -> Tensor:
    """ReLU, then the norm, then dropout, in one pass. Pass rate 0 outside training."""
    x = x.relu() if relu else x
    if norm is not None and norm.kind == "layer":
        x = F.layer_norm(x, x.shape[-1:], norm.scale, norm.shift)
    elif norm is not None and norm.kind == "unit":
        x = x * (x.square().sum(-1, keepdim=True) + 1e-12).rsqrt()
    return F.dropout(x, rate)


def dropout(x: Matrix, rate: float, training: bool) -> Matrix:
    if not training or rate == 0:
        return x
    if isinstance(x, SparseMatrix):
        return x.with_values(dropout(x.values, rate, True))  # type: ignore[return-value]
    return activate(x, rate=rate)  # type: ignore[return-value, arg-type]
