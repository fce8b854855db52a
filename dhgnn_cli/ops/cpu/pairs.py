"""The link decoder's MLP, a block of pairs at a time, so that its states stay in cache.

Nothing is saved for the backward pass, which computes the hidden layer again.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, Indices, kernel, parts_for, routine
from dhgnn_cli.ops.cpu.product import NOTHING, ONE_ROW, add_rows, add_weight_gradient, multiply
from dhgnn_cli.ops.cpu.simd import LANES, load, maximum, splat, store, total, where_positive


class Pairs(NamedTuple):
    pairs: int
    width: int
    depth: int
    """The MLP's inputs: `width` products, then the pair's own."""
    sources: Indices
    targets: Indices
    roles: Floats
    inputs: Floats
    weights: Floats
    """Laid out as `plain.pair_scores` describes."""
    scratch: Floats
    """Per part: a block of the MLP's inputs, then one of its hidden layer."""
    scores: Floats
    """On the way back, their gradient."""
    transposed: Floats = None
    """Of the rows of `weights` that the products meet."""
    d_products: Floats = None
    d_weights: Floats = None
    """Per part."""
    d_roles: Floats = None


@routine
def _first_layer(a: Pairs, x: Floats, hidden: Floats, top: int, rows: int) -> None:
    width, depth, extra = a.width, a.depth, a.depth - a.width
    for row in range(rows):
        left = a.roles + 2 * a.sources[top + row] * width
        right, out = a.roles + (2 * a.targets[top + row] + 1) * width, x + row * depth
        for j in range(0, width, LANES):
            store(out + j, width - j, load(left + j, width - j) * load(right + j, width - j))
        for j in range(extra):
            out[width + j] = a.inputs[(top + row) * extra + j]
    bias = a.weights + depth * width
    multiply(hidden, x, a.weights, (rows, width, depth), bias, ONE_ROW, (x, x, rows))


@kernel(Pairs)
def _forward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    width, x = a.width, a.scratch + part * BLOCK * (a.depth + a.width)
    hidden, last = x + BLOCK * a.depth, a.weights + (a.depth + 1) * width
    for top in range(part * BLOCK, a.pairs, parts * BLOCK):
        rows = min(BLOCK, a.pairs - top)
        _first_layer(a, x, hidden, top, rows)
        for row in range(rows):
            sums = splat(0)
            for j in range(0, width, LANES):
                value = maximum(load(hidden + (row * width + j), width - j), 0)
                sums += value * load(last + j, width - j)
            a.scores[top + row] = total(sums)


@kernel(Pairs)
def _backward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    width, x = a.width, a.scratch + part * BLOCK * (a.depth + a.width)
    hidden, last = x + BLOCK * a.depth, (a.depth + 1) * width
    sums = a.d_weights + part * (last + width)
    for top in range(part * BLOCK, a.pairs, parts * BLOCK):
        rows, d_products = min(BLOCK, a.pairs - top), a.d_products + top * width
        _first_layer(a, x, hidden, top, rows)
        for j in range(0, width, LANES):
            count = width - j
            weight, d_last = load(a.weights + (last + j), count), load(sums + (last + j), count)
            for row in range(rows):
                at, slope = hidden + (row * width + j), a.scores[top + row]
                value = load(at, count)
                d_last += maximum(value, 0) * slope
                store(at, count, where_positive(weight * slope, value))
            store(sums + (last + j), count, d_last)
        soon = (d_products, d_products, rows * width)
        add_weight_gradient(sums, x, hidden, (rows, width, a.depth), soon)
        add_rows(sums + a.depth * width, hidden, rows, width)
        multiply(d_products, hidden, a.transposed, (rows, width, width), hidden, NOTHING, soon)


@kernel(Pairs)
def _back_to_roles(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    # Sources and targets have separate halves of a row, so two threads never write to one place.
    for side in range(part, 2, parts):
        for pair in range(a.pairs):
            left, right = 2 * a.sources[pair] * a.width, (2 * a.targets[pair] + 1) * a.width
            own, other = (left, right) if side == 0 else (right, left)
            for j in range(0, a.width, LANES):
                count, sums = a.width - j, a.d_roles + (own + j)
                slope = load(a.d_products + (pair * a.width + j), count)
                store(sums, count, load(sums, count) + slope * load(a.roles + (other + j), count))


def _plan(roles: Tensor, pairs: Tensor, inputs: Tensor, weights: Tensor, scores: Tensor) -> Pairs:
    count, width, depth = pairs.shape[1], weights.shape[1], len(weights) - 2
    if roles.shape[1] != 2 * width or inputs.shape != (count, depth - width):
        raise ValueError("The roles, the inputs and the weights do not fit together.")
    scratch = roles.new_empty(parts_for(count), BLOCK, depth + width)
    return Pairs(count, width, depth, pairs[0], pairs[1], roles, inputs, weights, scratch, scores)


class PairScoresFunction(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, roles: Tensor, pairs: Tensor, inputs: Tensor, weights: Tensor) -> Tensor:
        roles, pairs, inputs = roles.contiguous(), pairs.int().contiguous(), inputs.contiguous()
        weights, scores = weights.contiguous(), roles.new_empty(pairs.shape[1])
        ctx.save_for_backward(roles, pairs, inputs, weights)
        _forward(_plan(roles, pairs, inputs, weights, scores), parts_for(len(scores)))
        return scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, Tensor]:
        roles, pairs, inputs, weights = ctx.saved_tensors
        parts, width = parts_for(len(grad)), weights.shape[1]
        plan = _plan(roles, pairs, inputs, weights, grad.contiguous())._replace(
            transposed=weights[:width].T.contiguous(),
            d_products=roles.new_empty(len(grad), width),
            d_weights=weights.new_zeros(parts, *weights.shape),
            d_roles=torch.zeros_like(roles),
        )
        _backward(plan, parts)
        _back_to_roles(plan, parts)
        return plan.d_roles, None, None, plan.d_weights.sum(0)
