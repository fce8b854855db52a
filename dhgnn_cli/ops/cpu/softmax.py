"""The softmax over each row of a CSR matrix: attention over a node's edges."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, Indices, kernel, parts_for
from dhgnn_cli.ops.cpu.simd import LANES, exp, head, largest, load, maximum, splat, store, total


class Rows(NamedTuple):
    rows: int
    starts: Indices
    given: Floats
    """The scores or, on the way back, the shares' gradient."""
    shares: Floats
    d_scores: Floats


@kernel(Rows)
def _forward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        for row in range(top, min(top + BLOCK, a.rows)):
            start, end = a.starts[row], a.starts[row + 1]
            if start == end:
                continue
            tops, mass = splat(a.given[start]), splat(0)
            for j in range(start, end, LANES):
                tops = maximum(tops, head(load(a.given + j, end - j), end - j, a.given[start]))
            peak = largest(tops)
            for j in range(start, end, LANES):
                weights = head(exp(load(a.given + j, end - j) - peak), end - j, 0)
                store(a.shares + j, end - j, weights)
                mass += weights
            inverse = 1 / total(mass)
            for j in range(start, end, LANES):
                store(a.shares + j, end - j, load(a.shares + j, end - j) * inverse)


@kernel(Rows)
def _backward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        for row in range(top, min(top + BLOCK, a.rows)):
            start, end, mean = a.starts[row], a.starts[row + 1], splat(0)
            for j in range(start, end, LANES):
                mean += load(a.given + j, end - j) * load(a.shares + j, end - j)
            level = total(mean)
            for j in range(start, end, LANES):
                slope = load(a.given + j, end - j) - level
                store(a.d_scores + j, end - j, slope * load(a.shares + j, end - j))


class RowSoftmaxFunction(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, starts: Tensor, scores: Tensor) -> Tensor:
        rows, shares = len(starts) - 1, scores.new_empty(len(scores))
        _forward(Rows(rows, starts, scores.contiguous(), shares, None), parts_for(rows))
        ctx.save_for_backward(starts, shares)
        return shares

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        starts, shares = ctx.saved_tensors
        rows, d_scores = len(starts) - 1, torch.empty_like(shares)
        _backward(Rows(rows, starts, grad.contiguous(), shares, d_scores), parts_for(rows))
        return None, d_scores
