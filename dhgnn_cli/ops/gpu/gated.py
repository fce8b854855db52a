"""DHGNN's Eq. 3 and 4 in one kernel each way, for a block of nodes at a time.

A state is read in chunks as wide as the gate, so the same tile of gates serves every chunk.
`plain.gated_update` gives the layout of the weights.
"""

from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from dhgnn_cli.ops.gpu.activation import ActivateFunction
from dhgnn_cli.ops.plain import proposal_depth

BLOCK, WARPS = 32, 4
# Each program of the backward pass keeps its own sums for the weights.
MOST_PROGRAMS = 256


@triton.jit
def _dot(left, right):
    # Three products in the tensor cores' short format are as exact as one in float32.
    return tl.dot(left, right, input_precision="tf32x3")


@triton.jit
def _square(top, GATES: tl.constexpr, LANES: tl.constexpr):
    """Where the weights' rows from `top` on lie, as many as there are gates."""
    row, lane = tl.arange(0, LANES)[:, None], tl.arange(0, LANES)[None, :]
    return (top + row) * GATES + lane, (row < GATES) & (lane < GATES)


@triton.jit
def _times(x, weights, top, GATES: tl.constexpr):
    places, inside = _square(top, GATES, x.shape[1])
    return _dot(x, tl.load(weights + places, inside, 0.0))


@triton.jit
def _bias(weights, row, lane, GATES: tl.constexpr):
    return tl.load(weights + row * GATES + lane, lane < GATES, 0.0)


@triton.jit
def _add(places, values, inside, started):
    tl.store(places, values + tl.load(places, inside & started, 0.0), inside)


@triton.jit
def _back_through(x, grad, weights, sums, top, started, GATES: tl.constexpr):
    """For `_times`: adds the weights' gradient to `sums`, and returns that of x."""
    places, inside = _square(top, GATES, x.shape[1])
    _add(sums + places, _dot(tl.trans(x), grad), inside, started)
    return _dot(grad, tl.trans(tl.load(weights + places, inside, 0.0)))


@triton.jit
def _back_to_bias(grad, sums, row, lane, started, GATES: tl.constexpr):
    _add(sums + row * GATES + lane, tl.sum(grad, 0, keep_dims=True), lane < GATES, started)


@triton.jit(do_not_specialize=["rows"])
def _forward(
    h, message, previous, weights, gate, saved, mixed, rows,
    WIDTH: tl.constexpr, GATES: tl.constexpr, DEPTH: tl.constexpr, RESETS: tl.constexpr,
    ROWS: tl.constexpr, LANES: tl.constexpr,
):  # fmt: skip
    row = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)[:, None]
    lane = tl.arange(0, LANES)[None, :]
    inside, wide, narrow = (row < rows) & (lane < GATES), row * WIDTH + lane, row * GATES + lane
    # A node's saved values: the MLP's hidden layers, the softmax, and the reset gate.
    kept = saved + row * (DEPTH + 1) * GATES + lane

    scores = tl.zeros((ROWS, LANES), tl.float32) + _bias(weights, 2 * WIDTH, lane, GATES)
    for chunk in range(0, WIDTH, GATES):
        scores += _times(tl.load(h + wide + chunk, inside, 0.0), weights, chunk, GATES)
        heard = tl.load(message + wide + chunk, inside, 0.0)
        scores += _times(heard, weights, WIDTH + chunk, GATES)
    for layer in tl.static_range(DEPTH - 1):
        top = 2 * WIDTH + 1 + layer * (GATES + 1)
        scores = tl.where(scores < 0, 0.0, scores)
        tl.store(kept + layer * GATES, scores, inside)
        scores = _times(scores, weights, top, GATES) + _bias(weights, top + GATES, lane, GATES)
    scores = tl.where(lane < GATES, scores, float("-inf"))
    shares = tl.exp(scores - tl.max(scores, 1, keep_dims=True))
    shares /= tl.sum(shares, 1, keep_dims=True)
    tl.store(kept + (DEPTH - 1) * GATES, shares, inside)
    proposal, old = tl.cumsum(shares, 1), tl.load(previous + narrow, inside, 0.0)

    if RESETS:
        top = 2 * WIDTH + 1 + (DEPTH - 1) * (GATES + 1)
        reset = _times(proposal, weights, top, GATES) + _times(old, weights, top + GATES, GATES)
        opening = tl.sigmoid(reset + _bias(weights, top + 2 * GATES, lane, GATES))
        tl.store(kept + DEPTH * GATES, opening, inside)
        new = old + opening * (proposal - old)
    else:
        new = old + (1 - old) * proposal
    tl.store(gate + narrow, new, inside)
    for chunk in range(0, WIDTH, GATES):
        own, heard = tl.load(h + wide + chunk, inside), tl.load(message + wide + chunk, inside)
        tl.store(mixed + wide + chunk, heard + new * (own - heard), inside)


@triton.jit(do_not_specialize=["rows"])
def _backward(
    h, message, previous, weights, gate, saved, d_mixed, d_gate, d_h, d_message, d_previous,
    sums, rows,
    WIDTH: tl.constexpr, GATES: tl.constexpr, DEPTH: tl.constexpr, RESETS: tl.constexpr,
    ROWS: tl.constexpr, LANES: tl.constexpr,
):  # fmt: skip
    resets_at: tl.constexpr = 2 * WIDTH + 1 + (DEPTH - 1) * (GATES + 1)
    sums += tl.program_id(0) * (resets_at + RESETS * (2 * GATES + 1)) * GATES
    lane, first = tl.arange(0, LANES)[None, :], tl.program_id(0) * ROWS
    for start in range(first, rows, tl.num_programs(0) * ROWS):
        row = start + tl.arange(0, ROWS).to(tl.int64)[:, None]
        started = tl.full((1, 1), start, tl.int32) > first
        inside, wide, narrow = (row < rows) & (lane < GATES), row * WIDTH + lane, row * GATES + lane
        kept = saved + row * (DEPTH + 1) * GATES + lane

        grad = tl.load(d_gate + narrow, inside, 0.0)
        for chunk in range(0, WIDTH, GATES):
            at = wide + chunk
            apart = tl.load(h + at, inside, 0.0) - tl.load(message + at, inside, 0.0)
            grad += tl.load(d_mixed + at, inside, 0.0) * apart
        shares = tl.load(kept + (DEPTH - 1) * GATES, inside, 0.0)
        proposal, old = tl.cumsum(shares, 1), tl.load(previous + narrow, inside, 0.0)
        if RESETS:
            opening = tl.load(kept + DEPTH * GATES, inside, 0.0)
            d_reset = grad * (proposal - old) * opening * (1 - opening)
            d_old, grad = grad * (1 - opening), grad * opening
            grad += _back_through(proposal, d_reset, weights, sums, resets_at, started, GATES)
            d_old += _back_through(old, d_reset, weights, sums, resets_at + GATES, started, GATES)
            _back_to_bias(d_reset, sums, resets_at + 2 * GATES, lane, started, GATES)
        else:
            d_old, grad = grad * (1 - proposal), grad * (1 - old)
        tl.store(d_previous + narrow, d_old, inside)

        grad = tl.cumsum(grad, 1, reverse=True)
        grad = shares * (grad - tl.sum(grad * shares, 1, keep_dims=True))
        for layer in tl.static_range(DEPTH - 2, -1, -1):
            top = 2 * WIDTH + 1 + layer * (GATES + 1)
            hidden = tl.load(kept + layer * GATES, inside, 0.0)
            _back_to_bias(grad, sums, top + GATES, lane, started, GATES)
            grad = _back_through(hidden, grad, weights, sums, top, started, GATES)
            grad = tl.where(hidden > 0, grad, 0.0)
        _back_to_bias(grad, sums, 2 * WIDTH, lane, started, GATES)
        new = tl.load(gate + narrow, inside, 0.0)
        for chunk in range(0, WIDTH, GATES):
            at = wide + chunk
            slope, own = tl.load(d_mixed + at, inside, 0.0), tl.load(h + at, inside, 0.0)
            d_own = _back_through(own, grad, weights, sums, chunk, started, GATES)
            tl.store(d_h + at, d_own + slope * new, inside)
            heard = tl.load(message + at, inside, 0.0)
            d_heard = _back_through(heard, grad, weights, sums, WIDTH + chunk, started, GATES)
            tl.store(d_message + at, d_heard + slope * (1 - new), inside)
        # The next block adds to sums that other threads may have written.
        tl.debug_barrier()


class Plan(NamedTuple):
    rows: int
    width: int
    gates: int
    depth: int
    resets: bool
    block: int
    lanes: int


class GatedMixFunction(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        message: Tensor,
        previous: Tensor,
        weights: Tensor,
        depth: int,
        resets: bool,
    ) -> tuple[Tensor, Tensor]:
        (rows, gates), width = previous.shape, h.shape[1]
        # A product on the tensor cores is at least 16 wide.
        lanes = triton.next_power_of_2(gates)
        ctx.plan = Plan(rows, width, gates, depth, resets, BLOCK, max(16, lanes))
        mixed, gate = h.new_empty(rows, width), h.new_empty(rows, gates)
        given = (x.contiguous() for x in (h, message, previous, weights))
        arrays = (*given, gate, h.new_empty(rows, depth + 1, gates))
        ctx.save_for_backward(*arrays)
        with torch.cuda.device_of(h):
            launch = _forward[(triton.cdiv(rows, BLOCK),)]
            launch(*arrays, mixed, *ctx.plan, num_warps=WARPS, num_stages=2)
        return mixed, gate

    @staticmethod
    def backward(ctx: Any, d_mixed: Tensor, d_gate: Tensor) -> tuple[Tensor | None, ...]:
        arrays, rows = ctx.saved_tensors, ctx.plan.rows
        h, message, previous, weights = arrays[:4]
        programs = min(triton.cdiv(rows, BLOCK), MOST_PROGRAMS)
        d_h, d_message, d_previous = map(torch.empty_like, (h, message, previous))
        sums = h.new_empty(programs, *weights.shape)
        grads = (d_mixed.contiguous(), d_gate.contiguous(), d_h, d_message, d_previous, sums)
        with torch.cuda.device_of(h):
            _backward[(programs,)](*arrays, *grads, *ctx.plan, num_warps=WARPS, num_stages=1)
        if rows < len(h):
            d_h[rows:].zero_()
        return d_h, d_message, d_previous, sums.sum(0), None, None


def gated_update(
    h: Tensor,
    message: Tensor,
    heard: Tensor | None,
    previous: Tensor,
    weights: Tensor,
    reset: Tensor | None,
    norm: str,
    scale: Tensor | None,
    shift: Tensor | None,
    rate: float,
) -> tuple[Tensor, Tensor]:
    message = message if heard is None else message.index_select(0, heard)
    depth = proposal_depth(weights, h.shape[1])
    weights = weights if reset is None else torch.cat([weights, reset])
    mixed, gate = GatedMixFunction.apply(h, message, previous, weights, depth, reset is not None)
    if rate or norm != "none":
        mixed = ActivateFunction.apply(mixed, 1.0, norm, scale, shift, rate)
    return mixed, gate
