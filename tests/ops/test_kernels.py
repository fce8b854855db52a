"""Every tuned kernel against its plain twin in double precision, in values and gradients."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from dhgnn_cli import ops
from dhgnn_cli.ops.runtime import computing

rows = st.sampled_from([1, 2, 7, 96, 97, 300])
widths = st.sampled_from([1, 3, 16, 17, 40, 64, 100, 128, 213])
norms = st.sampled_from(["none", "layer", "unit"])
threads = st.integers(1, 3)
seeds = st.integers(0, 1000)


def normal(seed, *shapes):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(shape, generator=generator) for shape in shapes]


def assert_twins(function, inputs, threads, oracle=None):
    """Float32 on the CPU takes the kernel, and float64 the twin."""
    results = []
    for dtype, apply in ((torch.float32, function), (torch.float64, oracle or function)):
        leaves = [x.to(dtype).clone().requires_grad_() for x in inputs]
        with computing(threads):
            torch.manual_seed(0)
            outputs = apply(*leaves)
            outputs = outputs if isinstance(outputs, tuple) else (outputs,)
            slopes = [s.to(dtype) for s in normal(1, *(out.shape for out in outputs))]
            grads = torch.autograd.grad(outputs, leaves, slopes, materialize_grads=True)
        results.append([*outputs, *grads])
    for tuned, plain in zip(*results, strict=True):
        size = float(plain.detach().abs().max()) if plain.numel() else 0
        torch.testing.assert_close(tuned.double(), plain, rtol=1e-4, atol=2e-4 * max(size, 1))


def norm_of(kind, scale, shift):
    norm = ops.Norm("none", len(scale))
    norm.kind, norm.scale, norm.shift = kind, scale, shift
    return norm


def layers(weights, resets=True):
    """The proposal's, and the reset gate's from the last rows."""
    last = 2 * weights.shape[1] + 1
    return (weights[:-last], weights[-last:]) if resets else (weights, None)


def kernel_mask(shape, rate):
    torch.manual_seed(0)
    return ops.activate(torch.ones(shape), rate=rate).double()


@given(rows, widths, widths, st.booleans(), threads, seeds)
def test_linear(count, inputs, outputs, biased, threads, seed):
    tensors = normal(seed, (count, inputs), (inputs, outputs), (outputs,))
    assert_twins(lambda x, w, b: ops.linear(x, w, b if biased else None), tensors, threads)


@given(rows, widths, st.sampled_from([0, 1, -1]), norms, st.sampled_from([0, 0.3]), threads, seeds)
def test_activate(count, width, leak, kind, rate, threads, seed):
    def apply(x, scale, shift, rate=rate):
        return ops.activate(
            x + 0, relu=leak < 1, leak=leak, norm=norm_of(kind, scale, shift), rate=rate
        )

    mask = kernel_mask((count, width), rate)
    tensors = normal(seed, (count, width), (width,), (width,))
    assert_twins(apply, tensors, threads, lambda *inputs: apply(*inputs, rate=0) * mask)


@given(
    rows,
    st.sampled_from([1, 3, 8, 16, 21, 32, 64]),
    st.integers(2, 5),
    st.integers(1, 3),
    st.booleans(),
    norms,
    st.sampled_from([0, 0.3]),
    threads,
    seeds,
)
@example(300, 64, 4, 3, True, "layer", 0.3, 2, 0)
@example(300, 64, 4, 1, False, "layer", 0.3, 2, 0)
@example(1, 5, 1, 1, True, "unit", 0, 2, 0)
def test_gated_update(count, gates, chunk, depth, resets, kind, rate, threads, seed):
    width = gates * chunk
    height = 2 * width + 1 + (depth - 1) * (gates + 1) + resets * (2 * gates + 1)
    shapes = [(count, width)] * 2 + [(count, gates), (height, gates), (width,), (width,)]
    h, message, previous, weights, scale, shift = normal(seed, *shapes)
    message[::3] = 0

    def apply(h, message, previous, weights, scale, shift, rate=rate):
        norm = norm_of(kind, scale, shift)
        return ops.gated_update(h, message, previous, *layers(weights, resets), norm, rate)

    def oracle(*inputs):
        state, gate = apply(*inputs, rate=0)
        return state * mask, gate

    mask = kernel_mask((count, width), rate)
    inputs = [h, message, previous.sigmoid(), weights / width**0.5, scale, shift]
    assert_twins(apply, inputs, threads, oracle)
    with torch.no_grad(), computing(threads):
        unsaved = apply(*inputs, rate=0)[0]
    assert torch.equal(unsaved, apply(*inputs, rate=0)[0])


@given(rows, st.integers(0, 40), st.booleans(), st.booleans(), threads, seeds)
@example(300, 7, True, True, 2, 0)
def test_gated_update_with_shared_messages_and_unused_rows(
    count, extra, sparse, resets, threads, seed
):
    random = np.random.default_rng(seed)
    heard = torch.as_tensor(ops.runs(random.random(count) < 0.3))
    shape = (int(heard[-1]) + 1, count + extra)
    operator = ops.SparseMatrix.from_scipy((random.random(shape) < 2 / shape[1]) * 0.5)
    height = 2 * 40 + 1 + 21 + resets * 41
    inputs = normal(seed, (count + extra, 40), (shape[0], 40), (count, 20), (height, 20))

    def apply(h, message, previous, weights):
        arguments = (previous.sigmoid(), *layers(weights / 6, resets), ops.Norm("unit", 40), 0)
        message = operator if sparse else message
        state, gate = ops.gated_update(h, message, *arguments, heard=heard)
        # Of three blocks, the first has both gradients, the second the gate's, the last none.
        return state[:50], gate[:150]

    assert_twins(apply, inputs, threads)


@pytest.mark.parametrize("learnt", [True, False])
def test_gated_update_after_gates_that_are_zero(learnt):
    inputs = normal(0, (200, 40), (200, 40), (200, 20), (81 + 41, 20))
    inputs[2][:150] = 0

    def apply(h, message, previous, weights):
        previous = previous if learnt else previous.detach()
        return ops.gated_update(h, message, previous, *layers(weights / 6), ops.Norm("unit", 40), 0)

    assert_twins(apply, inputs, 2)


def test_extreme_gate_scores_stay_finite_and_nan_gets_through():
    h, message, weights = normal(0, (9, 32), (9, 32), (65 + 33, 16))
    arguments = (torch.zeros(9, 16), *layers(weights * 1e3), ops.Norm("unit", 32), 0)
    state, gate = ops.gated_update(h, message, *arguments)
    assert state.isfinite().all() and gate.min() >= 0 and gate.max() <= 1 + 1e-6
    h[4, 0] = torch.nan
    assert ops.gated_update(h, message, *arguments)[0][4].isnan().all()
    assert ops.activate(h, relu=True)[4, 0].isnan()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("kind", ["unit", "layer"])
def test_a_row_that_vanishes_in_many_layers_spoils_no_gradient(kind, dtype):
    """The gradients are those that the other rows give alone."""
    x, weight, slope, gating = (
        tensor.to(dtype) for tensor in normal(0, (3, 8), (8, 8), (3, 8), (17 + 9, 4))
    )
    x[1], norm = 0, ops.Norm(kind, 8).to(dtype)

    def gradients(rows):
        leaves = [weight.clone().requires_grad_(), gating.clone().requires_grad_()]
        h, gate = ops.linear(x[rows], leaves[0]), x.new_zeros(len(rows), 4)
        for _ in range(130):
            message = ops.activate(h, norm=norm)
            h, gate = ops.gated_update(h, message, gate, *layers(leaves[1]), norm, 0)
        return torch.autograd.grad(h, leaves, slope[rows])

    with_it, without = gradients([0, 1, 2]), gradients([0, 2])
    assert float(without[0].abs().max()) > 0.01
    torch.testing.assert_close(with_it, without, rtol=1e-3, atol=1e-4)


def awkward_matrix(height, width, seed):
    """Random entries, empty rows and columns, equal rows, and a hub of each kind."""
    dense = np.random.default_rng(seed).random((height, width)) < 0.1
    dense[::4], dense[:, 1::5] = False, False
    dense[-1], dense[height // 2 :, 0] = True, True
    dense[1::7] = dense[height // 3]
    return sp.csr_array(dense.astype(np.float32))


@given(rows, rows, widths, threads, seeds)
def test_sparse_product_and_pair_dots(height, depth, width, threads, seed):
    matrix = ops.SparseMatrix.from_scipy(awkward_matrix(height, depth, seed))
    values, left, right = normal(seed, matrix.values.shape, (height, width), (depth, width))
    places = (matrix.rows.long(), matrix.columns.long())

    def apply(values, left, right):
        return matrix.with_values(values) @ right, matrix.pair_dots(left, right), matrix @ right

    def dense(values, left, right):
        blank = torch.zeros(matrix.shape, dtype=torch.float64)
        weighted, ones = blank.index_put(places, values), blank.index_put(places, values * 0 + 1)
        return weighted @ right, (left @ right.T)[places], ones @ right

    assert_twins(apply, [values, left, right], threads)
    assert_twins(apply, [values, left, right], threads, dense)


@given(rows, widths, threads, seeds)
def test_maximum_and_blend(count, width, threads, seed):
    first, second, share = normal(seed, (count, width), (count, width), (width,))
    second[::2] = first[::2]

    def apply(first, second, share):
        return ops.maximum(first, second), ops.blend(first, second, share)

    assert_twins(apply, [first, second, share], threads)


@given(rows, st.sampled_from([0, 1, 96, 250]), widths, st.sampled_from([0, 11]), threads, seeds)
def test_pair_scores(nodes, count, width, extra, threads, seed):
    shapes = (nodes, 2 * width), (count, extra), (width + extra + 2, width)
    # In eighths, sums are exact, so both precisions put them on the same side of the ReLU.
    tensors = [(8 * x).round() / 8 for x in normal(seed, *shapes)]
    pairs = torch.as_tensor(np.random.default_rng(seed).integers(nodes, size=(2, count)))
    assert_twins(lambda roles, *rest: ops.pair_scores(roles, pairs, *rest), tensors, threads)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_pair_scores_by_hand(dtype):
    roles = torch.tensor([[1, 2, 3, 4], [5, 6, 7, 8], [torch.nan, 0, 0, 0]], dtype=dtype)
    weights = torch.tensor([[1, 0], [0, -1], [2, 0], [0.5, 20], [10, 1]], dtype=dtype)
    pairs, inputs = torch.tensor([[0, 1, 2], [1, 0, 0]]), torch.tensor([[1], [0], [0]], dtype=dtype)
    scores = ops.pair_scores(roles, pairs, inputs, weights)
    # The products are (7, 16) and (15, 24), so the hidden layers are (9.5, 4) and (15.5, −4).
    assert scores[:2].tolist() == [99, 155]
    assert scores[2].isnan()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_row_softmax_by_hand(dtype):
    matrix = ops.SparseMatrix.from_scipy(sp.csr_array([[1, 0, 1], [0, 0, 0], [0, 1, 0]]))
    shares = matrix.row_softmax(torch.tensor([-200, -200 + np.log(3), 500], dtype=dtype))
    assert shares.tolist() == pytest.approx([0.25, 0.75, 1], rel=1e-4)
    assert matrix.row_softmax(torch.tensor([0, torch.nan, 0], dtype=dtype))[:2].isnan().all()


@given(rows, rows, threads, seeds)
def test_row_softmax(height, width, threads, seed):
    matrix = ops.SparseMatrix.from_scipy(awkward_matrix(height, width, seed))
    (scores,) = normal(seed, matrix.values.shape)
    assert_twins(matrix.row_softmax, [5 * scores], threads)


@given(st.sampled_from([(1,), (7, 3), (50_001,), (300, 7, 40)]), threads, seeds)
def test_dropout_drops_the_same_places_from_the_gradient(shape, threads, seed):
    mask = kernel_mask(shape, 0.3)
    assert_twins(lambda x: ops.dropout(x, 0.3, True), normal(seed, shape), threads, mask.mul)


@pytest.mark.parametrize("shape", [(2000, 256), (100_000, 5), (500_000,)])
def test_dropout_keeps_the_right_share_independently(shape):
    torch.manual_seed(0)
    first, second = (ops.dropout(torch.ones(shape), 0.3, True).flatten() for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.7])
    assert float(first.mean()) == pytest.approx(1, abs=0.005)
    for other in (second, *(first.roll(lag) for lag in (1, 2, 16, 256, 65536))):
        assert abs(float(torch.corrcoef(torch.stack([first, other]))[0, 1])) < 0.006


def test_kernels_are_right_without_wide_vectors(tmp_path):
    """A generic processor has no AVX and no masked loads: the code paths that Arm takes too."""
    plain_processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        __file__,
        str(Path(__file__).with_name("test_symbols.py")),
        "-k",
        "not without_wide",
    ]
    done = subprocess.run(command, env=os.environ | plain_processor, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
