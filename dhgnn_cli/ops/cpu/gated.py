"""DHGNN's gated update, forward and backward, one cache-sized block of nodes at a time.

Neither [h ‖ m] nor the widened gate is ever built. Only gate-wide values are saved for the
backward pass; the mix, the norm's statistics and the dropout mask are computed again.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.ops.cpu.activation import (
    LAYER,
    Finish,
    finish_rows,
    plan_finish,
    rectify,
    unfinish_rows,
    unrectify,
)
from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, helper, kernel, parts_for
from dhgnn_cli.ops.cpu.product import NOTHING, ONE_ROW, add_rows, add_weight_gradient, multiply
from dhgnn_cli.ops.cpu.simd import (
    LANES,
    exp,
    head,
    largest,
    load,
    maximum,
    running_sum,
    splat,
    store,
    total,
)
from dhgnn_cli.ops.plain import proposal_depth


class Update(NamedTuple):
    rows: int
    gates: int
    depth: int
    """Linear layers in the proposal's MLP."""
    resets: bool
    finish: Finish
    h: Floats
    message: Floats
    previous: Floats
    gate: Floats
    weights: Floats
    """Laid out as `plain.gated_update` describes: the proposal's rows, then the reset gate's."""
    saved: Floats
    """Per block, BLOCK × gates each: the MLP's layers (the last after softmax), proposal, reset."""


class Forward(NamedTuple):
    update: Update
    out: Floats
    keep: bool
    """If false, `saved` has room for one block per part only."""


class Backward(NamedTuple):
    update: Update
    transposed: Floats
    """`weights` with each matrix transposed in place."""
    d_out: Floats
    d_gate: Floats
    d_h: Floats
    d_message: Floats
    d_previous: Floats
    d_weights: Floats
    """Per part: like `weights`, then the norm's scale and shift."""
    weights_size: int
    scratch: Floats


@helper
def _layer_start(u: Update, layer: int) -> int:
    """Where a layer after the first starts in `weights`; layer `depth` is the reset gate."""
    return (2 * u.finish.width + 1 + (layer - 1) * (u.gates + 1)) * u.gates


@helper
def _cumulative_softmax(scores: Floats, sums: Floats, rows: int, gates: int) -> None:
    """Replaces `scores` by their softmax. Short passes let consecutive rows overlap."""
    for at in range(0, rows * gates, gates):
        top = splat(scores[at])
        for j in range(0, gates, LANES):
            top = maximum(top, head(load(scores + (at + j), gates - j), gates - j, scores[at]))
        peak = largest(top)
        for j in range(0, gates, LANES):
            store(scores + (at + j), gates - j, load(scores + (at + j), gates - j) - peak)
    size = rows * gates
    for j in range(0, size, LANES):
        store(scores + j, size - j, exp(load(scores + j, size - j)))
    for at in range(0, size, gates):
        mass = running = splat(0)
        for j in range(0, gates, LANES):
            mass += load(scores + (at + j), gates - j)
        inverse = 1 / total(mass)
        for j in range(0, gates, LANES):
            share = load(scores + (at + j), gates - j) * inverse
            running = running_sum(share, running)
            store(scores + (at + j), gates - j, share)
            store(sums + (at + j), gates - j, running)


@helper
def _cumulative_softmax_gradient(grad: Floats, shares: Floats, rows: int, gates: int) -> None:
    # A share's gradient is the sum of `grad` from its place on. The softmax cancels any constant,
    # so minus the sum before its place serves as well.
    for at in range(0, rows * gates, gates):
        running = mean = splat(0)
        for j in range(0, gates, LANES):
            slope = load(grad + (at + j), gates - j)
            running = running_sum(slope, running)
            mean += (slope - running) * load(shares + (at + j), gates - j)
            store(grad + (at + j), gates - j, slope - running)
        level = total(mean)
        for j in range(0, gates, LANES):
            slope = load(grad + (at + j), gates - j) - level
            store(grad + (at + j), gates - j, slope * load(shares + (at + j), gates - j))


@helper
def _mix(u: Update, out: Floats, top: int, rows: int) -> None:
    width, gates = u.finish.width, u.gates
    h, message = u.h + top * width, u.message + top * width
    for row in range(rows):
        for j in range(0, gates, LANES):
            count = gates - j
            gate = load(u.gate + ((top + row) * gates + j), count)
            for at in range(row * width + j, (row + 1) * width, gates):
                received = load(message + at, count)
                store(out + at, count, received + gate * (load(h + at, count) - received))


@helper
def _unmix(b: Backward, d_gate: Floats, top: int, rows: int) -> None:
    """Splits the mix's gradient, which is in `d_message`, among the node, message and gate."""
    u = b.update
    width, gates = u.finish.width, u.gates
    for row in range(top, top + rows):
        for j in range(0, gates, LANES):
            count = gates - j
            gate = load(u.gate + (row * gates + j), count)
            slope = load(b.d_gate + (row * gates + j), count)
            for at in range(row * width + j, (row + 1) * width, gates):
                grad = load(b.d_message + at, count)
                slope += grad * (load(u.h + at, count) - load(u.message + at, count))
                store(b.d_h + at, count, grad * gate)
                store(b.d_message + at, count, grad - grad * gate)
            store(d_gate + ((row - top) * gates + j), count, slope)


@kernel(Forward)
def _forward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    u = a.update
    width, gates, slot = u.finish.width, u.gates, BLOCK * u.gates
    for top in range(part * BLOCK, u.rows, parts * BLOCK):
        rows = min(BLOCK, u.rows - top)
        size, wide, square = rows * gates, (rows, gates, width), (rows, gates, gates)
        scores = u.saved + (top // BLOCK if a.keep else part) * (u.depth + 2) * slot
        h, message, out = u.h + top * width, u.message + top * width, a.out + top * width
        previous, gate = u.previous + top * gates, u.gate + top * gates
        bias, block, soon = u.weights + 2 * width * gates, BLOCK * width, (previous, gate, slot)
        multiply(scores, h, u.weights, wide, bias, ONE_ROW, (message, out, block))
        next_block = (
            h + parts * block,
            scores + (parts * (u.depth + 2) * slot if a.keep else 0),
            block,
        )
        multiply(scores, message, u.weights + width * gates, wide, scores, gates, next_block)
        for layer in range(1, u.depth):
            weight = u.weights + _layer_start(u, layer)
            rectify(scores, scores, size)
            multiply(scores + slot, scores, weight, square, weight + gates * gates, ONE_ROW, soon)
            scores = scores + slot
        proposal, reset = scores + slot, scores + 2 * slot
        _cumulative_softmax(scores, proposal, rows, gates)

        if u.resets:
            weight = u.weights + _layer_start(u, u.depth)
            multiply(reset, proposal, weight, square, weight + 2 * gates * gates, ONE_ROW, soon)
            multiply(reset, previous, weight + gates * gates, square, reset, gates, soon)
        for j in range(0, size, LANES):
            count = size - j
            old, proposed = load(previous + j, count), load(proposal + j, count)
            if u.resets:
                opening = 1 / (1 + exp(0 - load(reset + j, count)))
                store(reset + j, count, opening)
                store(gate + j, count, old + opening * (proposed - old))
            else:
                store(gate + j, count, old + (1 - old) * proposed)

        _mix(u, out, top, rows)
        finish_rows(u.finish, out, out, top, rows)


@helper
def _back_through(
    b: Backward, sums: Floats, at: int, arrays: Any, shape: Any, onto: int, soon: Any
) -> None:
    """Both gradients of x @ the matrix at `at` in the weights; `arrays` is (x, grad, d_x)."""
    (x, grad, d_x), (rows, outputs, inputs) = arrays, shape
    add_weight_gradient(sums + at, x, grad, shape, (soon[0], soon[1], BLOCK * inputs))
    turned = (rows, inputs, outputs)
    multiply(d_x, grad, b.transposed + at, turned, d_x, onto, (soon[2], soon[3], BLOCK * inputs))


@kernel(Backward)
def _backward(arguments: Any, part: int, parts: int) -> None:
    b = arguments[0]
    u = b.update
    width, gates, slot = u.finish.width, u.gates, BLOCK * u.gates
    sums = b.d_weights + part * (b.weights_size + 2 * width)
    mixed = b.scratch + part * (BLOCK * width + 2 * slot)
    for top in range(part * BLOCK, u.rows, parts * BLOCK):
        rows, at = min(BLOCK, u.rows - top), top * width
        size, wide, square = rows * gates, (rows, gates, width), (rows, gates, gates)
        grad, other = mixed + BLOCK * width, mixed + (BLOCK * width + slot)
        d_message, d_previous = b.d_message + at, b.d_previous + top * gates
        _mix(u, mixed, top, rows)
        unfinish_rows(u.finish, mixed, b.d_out + at, d_message, sums + b.weights_size, top, rows)
        _unmix(b, grad, top, rows)

        scores = u.saved + (top // BLOCK * (u.depth + 2) + u.depth - 1) * slot
        proposal, reset, previous = scores + slot, scores + 2 * slot, u.previous + top * gates
        for j in range(0, size, LANES):
            count = size - j
            slope, old = load(grad + j, count), load(previous + j, count)
            proposed = load(proposal + j, count)
            if u.resets:
                opening = load(reset + j, count)
                store(other + j, count, slope * (proposed - old) * opening * (1 - opening))
                store(d_previous + j, count, slope - slope * opening)
                store(grad + j, count, slope * opening)
            else:
                store(d_previous + j, count, slope - slope * proposed)
                store(grad + j, count, slope - slope * old)
        near, far = (top + parts * BLOCK) * gates, (top + parts * BLOCK) * width
        soon = (u.gate + near, u.previous + near, b.d_gate + near, b.d_previous + near)
        if u.resets:
            start = _layer_start(u, u.depth)
            _back_through(b, sums, start, (proposal, other, grad), square, gates, soon)
            start += gates * gates
            _back_through(b, sums, start, (previous, other, d_previous), square, gates, soon)
            add_rows(sums + (start + gates * gates), other, rows, gates)

        _cumulative_softmax_gradient(grad, scores, rows, gates)
        for layer in range(u.depth - 1, 0, -1):
            scores, start = scores + -slot, _layer_start(u, layer)
            _back_through(b, sums, start, (scores, grad, other), square, NOTHING, soon)
            add_rows(sums + (start + gates * gates), grad, rows, gates)
            unrectify(other, scores, size)
            grad, other = other, grad
        saved = u.saved + near * (u.depth + 2)
        soon = (u.h + far, saved, u.message + far, u.message + far)
        _back_through(b, sums, np.int64(0), (u.h + at, grad, b.d_h + at), wide, width, soon)
        soon = (b.d_out + far, b.d_h + far, b.d_message + far, b.d_message + far)
        _back_through(b, sums, width * gates, (u.message + at, grad, d_message), wide, width, soon)
        add_rows(sums + 2 * width * gates, grad, rows, gates)


@cache
def _transposing_order(width: int, gates: int, depth: int, resets: bool) -> Tensor:
    heights = [width, width, 1, *[gates, 1] * (depth - 1), *[gates, gates, 1] * resets]
    places = torch.arange(sum(heights) * gates, dtype=torch.int32).view(-1, gates)
    return torch.cat([matrix.T.flatten() for matrix in places.split(heights)])


class GatedUpdateFunction(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        message: Tensor,
        previous: Tensor,
        weights: Tensor,
        norm: str,
        scale: Tensor | None,
        shift: Tensor | None,
        rate: float,
        resets: bool,
        keep: bool,
    ) -> tuple[Tensor, Tensor]:
        (rows, width), gates = h.shape, previous.shape[1]
        parts, depth = parts_for(rows), proposal_depth(weights, width, resets)
        inputs = (h.contiguous(), message.contiguous(), previous.contiguous())
        out, gate = h.new_empty(rows, width), h.new_empty(rows, gates)
        saved = h.new_empty(-(-rows // BLOCK) if keep else parts, depth + 2, BLOCK, gates)
        ctx.plan = (rows, gates, depth, resets, plan_finish(width, norm, scale, shift, rate))
        ctx.save_for_backward(*inputs, gate, weights, saved)
        _forward(
            Forward(Update._make((*ctx.plan, *inputs, gate, weights, saved)), out, keep), parts
        )
        return out, gate

    @staticmethod
    def backward(ctx: Any, d_out: Tensor, d_gate: Tensor) -> tuple[Tensor | None, ...]:
        u = Update(*ctx.plan, *ctx.saved_tensors)
        parts, width, size = parts_for(u.rows), u.finish.width, u.weights.numel()
        order = _transposing_order(width, u.gates, u.depth, u.resets)
        transposed = u.weights.view(-1).index_select(0, order)
        d_h, d_message, d_previous = map(torch.empty_like, (u.h, u.message, u.previous))
        sums = d_h.new_zeros(parts, size + 2 * width)
        scratch = d_h.new_empty(parts, BLOCK, width + 2 * u.gates)
        grads = (d_out.contiguous(), d_gate.contiguous(), d_h, d_message, d_previous)
        _backward(Backward(u, transposed, *grads, sums, size, scratch), parts)
        d_weights, *d_norm = sums.sum(0).split([size, width, width])
        d_scale, d_shift = d_norm if u.finish.norm == LAYER else (None, None)
        d_inputs = (d_h, d_message, d_previous, d_weights.view_as(u.weights))
        return *d_inputs, None, d_scale, d_shift, None, None, None
