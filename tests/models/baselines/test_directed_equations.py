"""The rivals made for directed graphs, against their equations on dense matrices."""

import pytest
import torch
from models.baselines.dense_forms import (
    EYE,
    NODES,
    A,
    X,
    agree,
    build,
    directed,
    lin,
    rw,
    sym,
    unit,
)

either_features = pytest.mark.parametrize("sparse", [True, False])


def read_out(model, states):
    joined = (
        torch.cat(states, 1) if model.settings.readout == "cat" else torch.stack(states).amax(0)
    )
    return lin(model.readout, joined)


def jumping(model, equation):
    h, states = X, []
    for layer in model.layers:
        h = equation(layer, h).relu()
        h = unit(h) if model.settings.norm == "unit" else h
        states.append(h)
    return read_out(model, states)


@pytest.mark.parametrize("inception", [False, True])
def test_digcn(inception):
    model, view = build("digcn", alpha=0.2, inception=inception)
    p = rw(A + EYE)
    pi = torch.linalg.solve(EYE - 0.8 * p.T, torch.full((NODES,), 0.2 / NODES).double())
    up, down = pi.sqrt().diag(), pi.rsqrt().diag()
    s1 = sym((up @ p @ down + down @ p.T @ up) / 2)
    s2 = sym((p.T @ p + p @ p.T) / 2 * (p.T @ p > 0) * (p @ p.T > 0))
    if inception:
        h = X
        for block in model.layers:
            h = lin(block.ego, h) + lin(block.first.linear, s1 @ h) + lin(block.second, s2 @ h)
    else:
        h = lin(model.layers[1].linear, s1 @ lin(model.layers[0].linear, s1 @ X).relu())
    agree(model, model(view).values, h)


@pytest.mark.parametrize(("charge", "order"), [(0, 1), (0.25, 1), (0.1, 3)])
def test_magnet(charge, order):
    model, view = build("magnet", charge=charge, hops=order)
    laplacian = -sym((A + A.T) / 2) * torch.exp(2j * torch.pi * charge * (A - A.T))
    chebyshev = [EYE + 0j, laplacian]
    while len(chebyshev) <= order:
        chebyshev.append(2 * laplacian @ chebyshev[-1] - chebyshev[-2])
    z = X + 1j * X
    for layer in model.layers:
        terms = zip(chebyshev, layer.maps, strict=True)
        z = sum(t @ z @ (w.weight.double() + 0j) for t, w in terms) + (1 + 1j) * layer.maps[0].bias
        z = z * (z.real >= 0)
    agree(model, model(view).values, lin(model.readout, torch.cat([z.real, z.imag], 1)))


@either_features
def test_dir_gcn(sparse):
    model, view = build("dir-gnn", sparse, convolution="gcn", alpha=0.7, readout="max")
    s = directed(A)

    def equation(layer, h):
        return 0.7 * lin(layer.maps["out"][0], s @ h) + 0.3 * lin(layer.maps["in"][0], s.T @ h)

    agree(model, model(view).values, jumping(model, equation))


def test_dir_gnn_normalises_after_dropout():
    model, view = build("dir-gnn", hidden=64, layers=1, dropout=0.5)
    kept = model.train()(view).embedding
    assert (kept > 0).sum() < 0.7 * (model.eval()(view).embedding > 0).sum()
    assert kept.norm(dim=1).tolist() == pytest.approx([1] * NODES, abs=1e-5)


def test_real_fabernet():
    model, view = build("fabernet", alpha=0.7, hops=3, norm="none")
    s = directed(A, 0.25)

    def equation(layer, h):
        return lin(layer.ego, h) + sum(
            2 ** (1 - k) * share * lin(layer.maps[way][k - 1], m.matrix_power(k) @ h)
            for way, share, m in [("out", 0.7, s), ("in", 0.3, s.T)]
            for k in (1, 2, 3)
        )

    agree(model, model(view).values, jumping(model, equation))


@pytest.mark.parametrize(("alpha", "readout"), [(0, "cat"), (0.3, "max")])
def test_complex_fabernet(alpha, readout):
    model, view = build("fabernet", convolution="complex", alpha=alpha, hops=3, readout=readout)
    s, r, j, states = directed(A, 0.25), X, 0 * X, []
    for layer in model.layers:
        real = imaginary = 0
        for k, (a, b) in enumerate(zip(layer.a, layer.b, strict=True)):
            for share, m in [(alpha, s), (1 - alpha, s.T)]:
                real = real + share / 2**k * (lin(a, m @ r) - lin(b, m @ j))
                imaginary = imaginary + share / 2**k * (lin(b, s @ r) + lin(a, m @ j))
        r, j = unit(real.abs()), unit(imaginary.abs())
        states.append(torch.cat([r, j], 1))
    agree(model, model(view).values, read_out(model, states))


@either_features
@pytest.mark.parametrize("contrast", ["difference", "energy"])
def test_nddgnn(sparse, contrast):
    model, view = build(
        "nddgnn", sparse, contrast=contrast, ego_coef=0.3, balance_coef=0.9, max_degree=3
    )
    s, out_degree, in_degree, shares = directed(A), A.sum(1).long(), A.sum(0).long(), []

    def score(way, m, degree, h):
        g = h / (h.abs().sum(1, keepdim=True) + 1e-6)
        delta = m @ h - h if contrast == "difference" else -(g * g + m @ (g * g) - 2 * (m @ g) * g)
        table = torch.cat([0 * way.by_degree[:1], way.by_degree])
        return lin(way.scorer, delta + table[degree.clamp(max=3)])

    def equation(layer, h):
        u = [score(layer.outward, s, out_degree, h), score(layer.inward, s.T, in_degree, h)]
        c = torch.cat(u, 1).softmax(1).clone()
        c[in_degree == 0] = c.new_tensor([1, 0])
        c[out_degree == 0] = c.new_tensor([0, 1])
        c[in_degree + out_degree == 0] = 1
        shares.append(c)
        outward, inward = lin(layer.outward.message, s @ h), lin(layer.inward.message, s.T @ h)
        return c[:, :1] * outward + c[:, 1:] * inward + 0.3 * lin(layer.ego, h)

    output, values = model(view), jumping(model, equation)
    usual = sum(shares) / len(shares)
    penalty = 0.9 * ((usual - usual.mean(0)) ** 2).sum()
    assert output.penalty.item() == pytest.approx(penalty.item(), rel=1e-4)
    agree(model, output.values + output.penalty, values + penalty)
