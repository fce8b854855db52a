"""The stages of the gated update that are not products, each over one block of nodes."""

from typing import NamedTuple

import numpy as np

from dhgnn_cli.ops.cpu.activation import (
    Finish,
)
from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, Indices, helper, routine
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


class Update(NamedTuple):
    rows: int
    gates: int
    depth: int
    """Linear layers in the proposal's MLP."""
    resets: bool
    finish: Finish
    h: Floats
    message: Floats
    heard: Indices
    """Each node's row of `message`, as `runs` numbers them."""
    previous: Floats
    gate: Floats
    weights: Floats
    reset: Floats
    """Both are laid out as `plain.gated_update` describes."""
    saved: Floats
    """Per block, BLOCK × gates each: the MLP's layers (the last after softmax), proposal, reset."""


class Backward(NamedTuple):
    update: Update
    d_out: Floats
    d_gate: Floats
    d_h: Floats
    d_message: Floats
    d_previous: Floats
    d_weights: Floats
    """Per part: like `weights`, then like `reset`, then the norm's scale and shift."""
    weights_size: int
    scratch: Floats
    """Per part: both weights with each matrix transposed in place, a block, and two slots."""
    for_previous: bool
    """Whether `d_previous` is wanted."""


def runs(changes: np.ndarray) -> np.ndarray:
    """A number for each row, which goes up where `changes` is true.

    It also goes up at each block, so that no two threads add to one message's gradient.
    """
    return np.cumsum(changes | (np.arange(len(changes)) % BLOCK == 0), dtype=np.int32) - 1


@helper
def layer_start(u: Update, layer: int) -> int:
    """Where a layer after the first starts in `weights`; layer `depth` is its end."""
    return (2 * u.finish.width + 1 + (layer - 1) * (u.gates + 1)) * u.gates


@routine
def cumulative_softmax(scores: Floats, sums: Floats, rows: int, gates: int) -> None:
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


@routine
def cumulative_softmax_gradient(grad: Floats, shares: Floats, rows: int, gates: int) -> None:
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


@routine
def mix(u: Update, out: Floats, top: int, rows: int) -> None:
    width, gates = u.finish.width, u.gates
    for row in range(top, top + rows):
        h, message = u.h + row * width, u.message + u.heard[row] * width
        for j in range(0, gates, LANES):
            count = gates - j
            gate = load(u.gate + (row * gates + j), count)
            at = j
            while at < width:  # A range with a variable step would divide.
                received = load(message + at, count)
                store(out + at, count, received + gate * (load(h + at, count) - received))
                at += gates
        out = out + width


@routine
def unmix(b: Backward, d_gate: Floats, top: int, rows: int) -> None:
    """Splits the mix's gradient, which is in `d_h`, among the node, its message and its gate."""
    u = b.update
    width, gates = u.finish.width, u.gates
    for row in range(top, top + rows):
        h, message = u.h + row * width, u.message + u.heard[row] * width
        d_h, d_message = b.d_h + row * width, b.d_message + u.heard[row] * width
        again = row > top and u.heard[row] == u.heard[row - 1]
        for j in range(0, gates, LANES):
            count = gates - j
            gate = load(u.gate + (row * gates + j), count)
            slope = load(b.d_gate + (row * gates + j), count)
            at = j
            while at < width:
                grad = load(d_h + at, count)
                slope += grad * (load(h + at, count) - load(message + at, count))
                store(d_h + at, count, grad * gate)
                grad = grad - grad * gate
                store(d_message + at, count, grad + load(d_message + at, count) if again else grad)
                at += gates
            store(d_gate + ((row - top) * gates + j), count, slope)


@routine
def spread(u: Update, by_message: Floats, by_node: Floats, top: int, rows: int) -> None:
    for row in range(rows):
        source = by_message + (u.heard[top + row] - u.heard[top]) * u.gates
        for j in range(0, u.gates, LANES):
            store(by_node + (row * u.gates + j), u.gates - j, load(source + j, u.gates - j))


@routine
def collect(u: Update, by_node: Floats, by_message: Floats, top: int, rows: int) -> None:
    for row in range(rows):
        sums = by_message + (u.heard[top + row] - u.heard[top]) * u.gates
        again = row > 0 and u.heard[top + row] == u.heard[top + row - 1]
        for j in range(0, u.gates, LANES):
            count = u.gates - j
            value = load(by_node + (row * u.gates + j), count)
            store(sums + j, count, value + load(sums + j, count) if again else value)


@helper
def is_zero(x: Floats, size: int) -> bool:
    for at in range(0, size, LANES):
        value = load(x + at, size - at)
        if total(maximum(value, 0 - value)) != 0:
            return False
    return True


@routine
def clear(x: Floats, size: int) -> None:
    for j in range(0, size, LANES):
        store(x + j, size - j, splat(0))


@routine
def transpose_weights(u: Update, out: Floats) -> None:
    gates, at = u.gates, 0
    for matrix in range(1 + u.depth + 2 * u.resets):
        height = u.finish.width if matrix < 2 else gates
        source = u.weights + at if matrix <= u.depth else u.reset + (at - layer_start(u, u.depth))
        for column in range(gates):
            for row in range(height):
                out[at + column * height + row] = source[row * gates + column]
        # A bias follows each layer, and the first layer and the reset gate have two matrices.
        at += (height + (matrix != 0 and matrix != u.depth + 1)) * gates
