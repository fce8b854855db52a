"""Element-wise combinations of two states, whose gradients cost torch several passes each."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, kernel, parts_for
from dhgnn_cli.ops.cpu.simd import LANES, load, store, where_positive


class Gradients(NamedTuple):
    rows: int
    width: int
    first: Floats
    second: Floats
    grad: Floats
    d_first: Floats
    d_second: Floats
    share: Floats
    d_share: Floats


@kernel(Gradients)
def _maximum_backward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        end = min(top + BLOCK, a.rows) * a.width
        for j in range(top * a.width, end, LANES):
            slope, lead = load(a.grad + j, end - j), load(a.second + j, end - j)
            won = where_positive(slope, lead - load(a.first + j, end - j))
            store(a.d_second + j, end - j, won)
            store(a.d_first + j, end - j, slope - won)


@kernel(Gradients)
def _blend_backward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    d_share = a.d_share + part * a.width
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        for row in range(top, min(top + BLOCK, a.rows)):
            for j in range(0, a.width, LANES):
                at, count = row * a.width + j, a.width - j
                slope = load(a.grad + at, count)
                taken = slope * load(a.share + j, count)
                gap = load(a.second + at, count) - load(a.first + at, count)
                store(a.d_second + at, count, taken)
                store(a.d_first + at, count, slope - taken)
                store(d_share + j, count, load(d_share + j, count) + slope * gap)


class CombineFunction(torch.autograd.Function):
    """With a per-channel `share` of the second state, their blend; without, their maximum."""

    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor, share: Tensor | None) -> Tensor:
        ctx.save_for_backward(first, second, share)
        return torch.maximum(first, second) if share is None else torch.lerp(first, second, share)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        first, second, share = ctx.saved_tensors
        rows, width = grad.shape
        parts = parts_for(rows)
        d_first, d_second = grad.new_empty(rows, width), grad.new_empty(rows, width)
        d_share = None if share is None else grad.new_zeros(parts, width)
        inputs = (first.contiguous(), second.contiguous(), grad.contiguous())
        arguments = Gradients(rows, width, *inputs, d_first, d_second, share, d_share)
        (_maximum_backward if share is None else _blend_backward)(arguments, parts)
        return d_first, d_second, None if d_share is None else d_share.sum(0)
