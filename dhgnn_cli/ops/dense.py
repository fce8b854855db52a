"""Operations on dense states, each served by a tuned kernel or by its plain twin."""

from typing import Literal, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.ops import plain
from dhgnn_cli.ops.cpu.activation import ActivateFunction, DropoutFunction
from dhgnn_cli.ops.cpu.combine import CombineFunction
from dhgnn_cli.ops.cpu.gated import GatedUpdateFunction
from dhgnn_cli.ops.cpu.pairs import PairScoresFunction
from dhgnn_cli.ops.cpu.product import LinearFunction
from dhgnn_cli.ops.runtime import fused_or_plain, is_tuned
from dhgnn_cli.ops.sparse import SparseMatrix

NormKind = Literal["none", "layer", "unit"]
Matrix = TypeVar("Matrix", bound=Tensor | SparseMatrix)


def _as_rows(x: Tensor) -> Tensor:
    return x if x.dim() == 2 else x.reshape(-1, x.shape[-1])


def linear(x: Tensor | SparseMatrix, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x @ weight + bias, with `weight` of shape (inputs, outputs)."""
    if isinstance(x, SparseMatrix):
        return x.times(weight, bias)
    out = (LinearFunction.apply if is_tuned(x) else plain.linear)(_as_rows(x), weight, bias)
    return out if x.dim() == 2 else out.view(*x.shape[:-1], weight.shape[1])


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
    x: Tensor, *, relu: bool = False, leak: float = 0.0, norm: Norm | None = None, rate: float = 0.0
) -> Tensor:
    """ReLU, then the norm, then dropout, in one pass. Pass rate 0 outside training.

    `leak`, at most 1, is the ReLU's slope below zero.
    """
    weights = ("none", None, None) if norm is None else (norm.kind, norm.scale, norm.shift)
    if not relu and weights[0] == "none":
        return dropout(x, rate, True)
    apply = ActivateFunction.apply if is_tuned(x) else fused_or_plain(x).activate
    out = apply(_as_rows(x), leak if relu else 1.0, *weights, rate)
    return out if x.dim() == 2 else out.view(x.shape)


def dropout(x: Matrix, rate: float, training: bool) -> Matrix:
    if not training or rate == 0:
        return x
    if isinstance(x, SparseMatrix):
        return x.with_values(dropout(x.values, rate, True))  # type: ignore[return-value]
    return DropoutFunction.apply(x, rate) if is_tuned(x) else F.dropout(x, rate)  # type: ignore[return-value]


def gated_update(
    h: Tensor,
    message: Tensor | SparseMatrix,
    previous: Tensor,
    weights: Tensor,
    reset: Tensor | None,
    norm: Norm,
    rate: float,
    *,
    heard: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """See `plain.gated_update`. `heard` must come from `runs`.

    The nodes are the first of `h`, as many as `previous` has. A sparse `message` stands for its
    product with all of `h`; its values get no gradient.
    """
    rest = (heard, previous, weights, reset, norm.kind, norm.scale, norm.shift, rate)
    if is_tuned(h):
        return GatedUpdateFunction.apply(h, message, *rest, torch.is_grad_enabled())
    message = message if isinstance(message, Tensor) else message @ h
    return fused_or_plain(h, previous.shape[1]).gated_update(h, message, *rest)


def maximum(first: Tensor, second: Tensor) -> Tensor:
    """Element-wise; at a tie the gradient goes to `first`."""
    return (CombineFunction.apply if is_tuned(first) else plain.combine)(first, second, None)


def blend(first: Tensor, second: Tensor, share: Tensor) -> Tensor:
    """first + share · (second − first), with one share per channel."""
    return (CombineFunction.apply if is_tuned(first) else plain.combine)(first, second, share)


def pair_scores(roles: Tensor, pairs: Tensor, inputs: Tensor, weights: Tensor) -> Tensor:
    """See `plain.pair_scores`. `inputs` get no gradient."""
    apply = PairScoresFunction.apply if is_tuned(roles) else plain.pair_scores
    return apply(roles, pairs, inputs, weights)
