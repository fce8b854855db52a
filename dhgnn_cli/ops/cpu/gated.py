"""DHGNN's gated update, forward and backward, one cache-sized block of nodes at a time.

Neither [h ‖ m] nor the widened gate is ever built. Only gate-wide values are saved for the
backward pass; the mix, the norm's statistics and the dropout mask are computed again. Nodes that
share a message share its products, and a block that no gradient reaches is skipped on the way back.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.ops.cpu.activation import (
    LAYER,
    finish_rows,
    plan_finish,
    rectify,
    unfinish_rows,
    unrectify,
)
from dhgnn_cli.ops.cpu.gated_stages import (
    Backward,
    Update,
    clear,
    collect,
    cumulative_softmax,
    cumulative_softmax_gradient,
    is_zero,
    layer_start,
    mix,
    spread,
    transpose_weights,
    unmix,
)
from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, helper, kernel, parts_for
from dhgnn_cli.ops.cpu.product import NOTHING, ONE_ROW, add_rows, add_weight_gradient, multiply
from dhgnn_cli.ops.cpu.simd import (
    LANES,
    exp,
    load,
    store,
)
from dhgnn_cli.ops.cpu.sparse import Csr, add_product, multiply_rows, planned_product
from dhgnn_cli.ops.plain import proposal_depth


class Forward(NamedTuple):
    update: Update
    out: Floats
    keep: bool
    """If false, `saved` has room for one block per part only."""
    reads: Csr
    """If it has rows, it gives the messages, which are then made a block at a time."""


@kernel(Forward)
def _forward(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    u = a.update
    width, gates, slot = u.finish.width, u.gates, BLOCK * u.gates
    for top in range(part * BLOCK, u.rows, parts * BLOCK):
        rows = min(BLOCK, u.rows - top)
        size, wide, square = rows * gates, (rows, gates, width), (rows, gates, gates)
        scores = u.saved + (top // BLOCK if a.keep else part) * (u.depth + 2) * slot
        h, out = u.h + top * width, a.out + top * width
        first, end = u.heard[top], u.heard[top + rows - 1] + 1
        previous, gate = u.previous + top * gates, u.gate + top * gates
        bias, block, soon = u.weights + 2 * width * gates, BLOCK * width, (previous, gate, slot)
        if a.reads.rows:
            multiply_rows(a.reads, first, end)
        message, by_message = u.message + first * width, scores + slot
        shape, weight = (end - first, gates, width), u.weights + width * gates
        multiply(by_message, message, weight, shape, bias, ONE_ROW, (h, out, block))
        spread(u, by_message, scores, top, rows)
        following = u.message + u.heard[min(top + parts * BLOCK, u.rows - 1)] * width
        ahead = scores + (parts * (u.depth + 2) * slot if a.keep else 0)
        multiply(scores, h, u.weights, wide, scores, gates, (following, ahead, block))
        for layer in range(1, u.depth):
            weight = u.weights + layer_start(u, layer)
            rectify(scores, scores, size, 0.0)
            multiply(scores + slot, scores, weight, square, weight + gates * gates, ONE_ROW, soon)
            scores = scores + slot
        proposal, reset = scores + slot, scores + 2 * slot
        cumulative_softmax(scores, proposal, rows, gates)

        if u.resets:
            multiply(reset, proposal, u.reset, square, u.reset + 2 * gates * gates, ONE_ROW, soon)
            # The first layer's previous gate is 0.
            if not is_zero(previous, size):
                multiply(reset, previous, u.reset + gates * gates, square, reset, gates, soon)
        for j in range(0, size, LANES):
            count = size - j
            old, proposed = load(previous + j, count), load(proposal + j, count)
            if u.resets:
                opening = 1 / (1 + exp(0 - load(reset + j, count)))
                store(reset + j, count, opening)
                store(gate + j, count, old + opening * (proposed - old))
            else:
                store(gate + j, count, old + (1 - old) * proposed)

        mix(u, out, top, rows)
        finish_rows(u.finish, out, out, top, rows)


@helper
def _back_through(own: Any, at: int, arrays: Any, shape: Any, onto: int, soon: Any) -> None:
    """Both gradients of x @ the matrix at `at` in the weights; `arrays` is (x, grad, d_x)."""
    (sums, transposed), (x, grad, d_x), (rows, outputs, inputs) = own, arrays, shape
    (one, two, three, four), size = soon, BLOCK * inputs
    add_weight_gradient(sums + at, x, grad, shape, (one, two, size))
    multiply(d_x, grad, transposed + at, (rows, inputs, outputs), d_x, onto, (three, four, size))


@kernel(Backward)
def _backward(arguments: Any, part: int, parts: int) -> None:
    b = arguments[0]
    u = b.update
    width, gates, slot = u.finish.width, u.gates, BLOCK * u.gates
    sums = b.d_weights + part * (b.weights_size + 2 * width)
    transposed = b.scratch + part * (b.weights_size + BLOCK * width + 2 * slot)
    mixed, own = transposed + b.weights_size, (sums, transposed)
    clear(sums, b.weights_size + 2 * width)
    transpose_weights(u, transposed)
    for top in range(part * BLOCK, u.rows, parts * BLOCK):
        rows, at = min(BLOCK, u.rows - top), top * width
        size, wide, square = rows * gates, (rows, gates, width), (rows, gates, gates)
        grad, other = mixed + BLOCK * width, mixed + (BLOCK * width + slot)
        first, end = u.heard[top], u.heard[top + rows - 1] + 1
        d_message, d_previous = b.d_message + first * width, b.d_previous + top * gates
        if is_zero(b.d_out + at, rows * width) and is_zero(b.d_gate + top * gates, size):
            clear(b.d_h + at, rows * width)
            clear(d_message, (end - first) * width)
            clear(d_previous, size)
            continue
        mix(u, mixed, top, rows)
        unfinish_rows(u.finish, mixed, b.d_out + at, b.d_h + at, sums + b.weights_size, top, rows)
        unmix(b, grad, top, rows)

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
            start = layer_start(u, u.depth)
            _back_through(own, start, (proposal, other, grad), square, gates, soon)
            start += gates * gates
            if b.for_previous or not is_zero(previous, size):
                _back_through(own, start, (previous, other, d_previous), square, gates, soon)
            add_rows(sums + (start + gates * gates), other, rows, gates)

        cumulative_softmax_gradient(grad, scores, rows, gates)
        for layer in range(u.depth - 1, 0, -1):
            scores, start = scores + -slot, layer_start(u, layer)
            _back_through(own, start, (scores, grad, other), square, NOTHING, soon)
            add_rows(sums + (start + gates * gates), grad, rows, gates)
            unrectify(other, scores, size, 0.0)
            grad, other = other, grad
        saved, message = u.saved + near * (u.depth + 2), u.message + first * width
        following = u.heard[min(top + parts * BLOCK, u.rows - 1)] * width
        soon = (u.h + far, saved, b.d_out + far, b.d_h + far)
        _back_through(own, np.int64(0), (u.h + at, grad, b.d_h + at), wide, width, soon)
        collect(u, grad, other, top, rows)
        one, two, shape = (
            u.message + following,
            b.d_message + following,
            (end - first, gates, width),
        )
        soon = (one, one, two, two)
        _back_through(own, width * gates, (message, other, d_message), shape, width, soon)
        add_rows(sums + 2 * width * gates, other, end - first, gates)


@lru_cache(8)
def _one_each(rows: int) -> Tensor:
    return torch.arange(rows, dtype=torch.int32)


_NO_PRODUCT = Csr(0, 0, None, None, None, None, None)


class GatedUpdateFunction(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        message: Any,
        heard: Tensor | None,
        previous: Tensor,
        weights: Tensor,
        reset: Tensor | None,
        norm: str,
        scale: Tensor | None,
        shift: Tensor | None,
        rate: float,
        keep: bool,
    ) -> tuple[Tensor, Tensor]:
        h, (rows, gates), width = h.contiguous(), previous.shape, h.shape[1]
        parts, depth = parts_for(rows), proposal_depth(weights, width)
        ctx.operator, reads = None, _NO_PRODUCT
        if not isinstance(message, Tensor):
            ctx.operator, message = message, h.new_empty(message.shape[0], width)
            reads = planned_product(ctx.operator, h, message)
        heard = _one_each(rows) if heard is None else heard
        out, gate = h.new_empty(rows, width), h.new_empty(rows, gates)
        saved = h.new_empty(-(-rows // BLOCK) if keep else parts, depth + 2, BLOCK, gates)
        arrays = (
            h,
            message.contiguous(),
            heard,
            previous.contiguous(),
            gate,
            weights,
            reset,
            saved,
        )
        finish = plan_finish(width, norm, scale, shift, rate)
        ctx.plan = (rows, gates, depth, reset is not None, finish)
        ctx.save_for_backward(*arrays)
        _forward(Forward(Update._make((*ctx.plan, *arrays)), out, keep, reads), parts)
        return out, gate

    @staticmethod
    def backward(ctx: Any, d_out: Tensor, d_gate: Tensor) -> tuple[Tensor | None, ...]:
        u = Update(*ctx.plan, *ctx.saved_tensors)
        sizes = u.weights.numel(), u.reset.numel() if u.resets else 0
        parts, width, size = parts_for(u.rows), u.finish.width, sum(sizes)
        d_h, d_message, d_previous = map(torch.empty_like, (u.h, u.message, u.previous))
        sums = d_h.new_empty(parts, size + 2 * width)
        scratch = d_h.new_empty(parts, size + BLOCK * (width + 2 * u.gates))
        grads = (d_out.contiguous(), d_gate.contiguous(), d_h, d_message, d_previous)
        _backward(Backward(u, *grads, sums, size, scratch, ctx.needs_input_grad[3]), parts)
        if ctx.operator is not None:
            add_product(d_h, u.rows, ctx.operator.T, d_message)
        elif u.rows < len(d_h):
            d_h[u.rows :] = 0
        d_weights, d_reset, *d_norm = sums.sum(0).split_with_sizes([*sizes, width, width])
        d_scale, d_shift = d_norm if u.finish.norm == LAYER else (None, None)
        d_inputs = (d_h, None if ctx.operator else d_message, None, d_previous)
        d_layers = d_weights.view_as(u.weights), d_reset.view_as(u.reset) if u.resets else None
        return *d_inputs, *d_layers, None, d_scale, d_shift, None, None
