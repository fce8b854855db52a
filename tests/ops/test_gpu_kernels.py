"""The Triton kernels against their plain twins in double precision, in values and gradients.

With `--gpu` they run on the GPU, and otherwise in Triton's interpreter.
"""

import os

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from dhgnn_cli import ops
from dhgnn_cli.ops import plain

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu" and "TRITON_INTERPRET" not in os.environ:
    pytest.skip("--gpu found no GPU", allow_module_level=True)
gpu = pytest.importorskip("dhgnn_cli.ops.gpu")


@pytest.fixture(autouse=True)
def few_programs(monkeypatch):
    """So that a program takes several blocks, as it does on a large graph."""
    monkeypatch.setattr(gpu.gated, "MOST_PROGRAMS", 2)
    monkeypatch.setattr(gpu.activation, "MOST_PROGRAMS", 2)


def normal(*shapes, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(shape, generator=generator).to(DEVICE) for shape in shapes]


def assert_twins(apply, inputs):
    """`apply` takes the module of kernels, and then the inputs."""
    results = []
    for kernels, dtype in ((gpu, torch.float32), (plain, torch.float64)):
        leaves = [x.to(dtype).clone().requires_grad_() for x in inputs]
        torch.manual_seed(0)
        outputs = apply(kernels, *leaves)
        slopes = [s.to(dtype) for s in normal(*(out.shape for out in outputs), seed=1)]
        results.append(
            [*outputs, *torch.autograd.grad(outputs, leaves, slopes, materialize_grads=True)]
        )
    for fused, twin in zip(*results, strict=True):
        size = max(1, float(twin.detach().abs().max()))
        torch.testing.assert_close(fused.double(), twin, rtol=1e-5, atol=2e-5 * size)


def mask(shape, rate, seed=0):
    torch.manual_seed(seed)
    return gpu.activate(torch.ones(shape, device=DEVICE), 1, "none", None, None, rate)


@pytest.mark.parametrize(
    ("count", "width", "leak", "norm", "rate"),
    [
        (1, 1, 0, "none", 0.3),
        (97, 100, 0, "layer", 0.3),
        (70, 256, 1, "layer", 0),
        (97, 40, -1, "unit", 0.3),
        (5, 3000, 0, "unit", 0),
    ],
)
def test_activate(count, width, leak, norm, rate):
    kept = mask((count, width), rate)

    def apply(kernels, x, scale, shift):
        weights = (scale, shift) if norm == "layer" else (None, None)
        if kernels is gpu:
            return (gpu.activate(x, leak, norm, *weights, rate),)
        return (plain.activate(x, leak, norm, *weights, 0) * kept,)

    assert_twins(apply, normal((count, width), (width,), (width,)))


def test_dropout_keeps_the_right_share_and_draws_anew():
    first, second = (mask((500, 256), 0.3, seed).flatten() for seed in (0, 1))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.7])
    assert float(first.mean()) == pytest.approx(1, abs=0.01)
    for other in (second, first.roll(1), first.roll(256), first.roll(2048)):
        assert abs(float(torch.corrcoef(torch.stack([first, other]))[0, 1])) < 0.012


def test_a_vanishing_row_passes_back_a_bounded_gradient():
    x = torch.zeros(1, 4, device=DEVICE, requires_grad=True)
    gpu.activate(x, 1, "unit", None, None, 0).backward(torch.full_like(x, -1e30))
    assert x.grad.tolist() == [pytest.approx([-plain.STEEPEST] * 4)]


@pytest.mark.parametrize(
    ("count", "extra", "gates", "chunks", "depth", "resets", "norm"),
    [
        (1, 0, 5, 1, 1, True, "unit"),
        (170, 9, 64, 4, 3, True, "layer"),
        (170, 0, 16, 8, 1, True, "none"),
        (97, 40, 21, 3, 2, True, "unit"),
        (97, 0, 32, 2, 2, False, "layer"),
    ],
)
def test_gated_update(count, extra, gates, chunks, depth, resets, norm):
    width = gates * chunks
    height = 2 * width + 1 + (depth - 1) * (gates + 1) + resets * (2 * gates + 1)
    shapes = (count + extra, width), (count, width), (count, gates), (height, gates), (2, width)

    def apply(kernels, h, message, previous, weights, affine):
        weights, reset = (weights / gates**0.5).tensor_split([height - resets * (2 * gates + 1)])
        arrays = (h, message, None, previous.sigmoid(), weights, reset if resets else None)
        affine = affine.unbind() if norm == "layer" else (None, None)
        return kernels.gated_update(*arrays, norm, *affine, 0)

    assert_twins(apply, normal(*shapes))


@pytest.mark.parametrize(("density", "width"), [(0.01, 1), (0.01, 200), (0.3, 5), (0.3, 64)])
def test_sparse_product(density, width):
    entries = np.random.default_rng(0).normal(size=(2, 30, 150))
    dense = entries[0] * (np.abs(entries[1]) < density)
    dense[::4], dense[-1] = 0, 1
    matrix = ops.SparseMatrix.from_scipy(sp.csr_array(dense), DEVICE)
    turned, bias = normal((width, 150), (width,))
    arrays = (matrix.pattern.starts, matrix.columns, matrix.values, turned.T)
    wanted = dense @ turned.T.cpu().numpy()
    for added in (None, bias):
        found = gpu.sparse_product(*arrays, added) - (0 if added is None else bias)
        np.testing.assert_allclose(found.cpu().numpy(), wanted, atol=2e-5)
