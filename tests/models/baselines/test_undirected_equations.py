"""The paper's rivals that use one operator, against their equations on dense matrices."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from models.baselines.dense_forms import EYE, NODES, A, U, X, agree, build, lin, rw, sym, unit
from scipy.sparse.csgraph import shortest_path

from dhgnn_cli.errors import UserError
from dhgnn_cli.models.baselines._two_hops import two_hops

either_features = pytest.mark.parametrize("sparse", [True, False])


@either_features
@pytest.mark.parametrize(("direction", "m"), [("out", A), ("in", A.T), ("undirected", U)])
def test_gcn(sparse, direction, m):
    model, view = build("gcn", sparse, hidden=16, direction=direction, normalise_features=True)
    first, second = (layer.linear for layer in model.layers)
    p = sym(m + EYE)
    agree(model, model(view).values, lin(second, p @ lin(first, p @ F.normalize(X, 1)).relu()))


def test_gprgnn():
    model, view = build("gprgnn", hops=4)
    first, second = model.perceptron.layers
    z, p = lin(second, lin(first, X).relu()), sym(torch.maximum(U, EYE))
    expected = sum(gamma * p.matrix_power(k) @ z for k, gamma in enumerate(model.gamma))
    agree(model, model(view).values, expected)


@pytest.mark.parametrize(
    ("alpha", "gamma"), [(0.2, [0.2, 0.16, 0.64]), (0, [0, 0, 1]), (1, [1, 0, 0])]
)
def test_gprgnn_starts_as_pagerank(alpha, gamma):
    model, view = build("gprgnn", hops=2, alpha=alpha)
    assert type(model)(model.settings, view, 3).gamma.tolist() == pytest.approx(gamma)


@pytest.mark.parametrize("outputs", [3, 9], ids=["read-out first", "read-out last"])
@pytest.mark.parametrize("layers", [1, 3])
def test_h2gcn(outputs, layers):
    model, view = build("h2gcn", outputs=outputs, layers=layers)
    distance = torch.tensor(shortest_path(U.numpy()))
    near, far = (sym((distance == k).double()) for k in (1, 2))
    rounds = [lin(model.embed, X).relu()]
    for _ in range(layers):
        rounds.append(torch.cat([near @ rounds[-1], far @ rounds[-1]], 1))
    agree(model, model(view).values, lin(model.readout, torch.cat(rounds, 1)))


def test_a_hub_with_too_many_pairs_around_it_is_refused():
    leaves = np.arange(1, 20_000)
    star = sp.csr_array((np.ones(len(leaves)), (leaves, 0 * leaves)), shape=(20_000, 20_000))
    with pytest.raises(UserError, match="399,960,001"):
        two_hops(star, star.T.tocsr())


@pytest.mark.parametrize(
    ("activate_first", "structure", "residual"), [(False, False, False), (True, True, True)]
)
def test_acm_gcn(activate_first, structure, residual):
    model, view = build(
        "acm-gcn", activate_first=activate_first, structure=structure, residual=residual
    )

    def mix(layer, h):
        w = [weight.double() for weight in layer.weights]
        filters = [rw(U + EYE), EYE - rw(U + EYE), EYE]
        channels = [
            f @ (h @ w[c]).relu() if activate_first else (f @ h @ w[c]).relu()
            for c, f in enumerate(filters)
        ] + ([(U @ w[3]).relu()] if structure else [])
        s = torch.cat([z @ layer.scorers[c].double() for c, z in enumerate(channels)], 1).sigmoid()
        a = (s @ layer.mixing.double() / len(channels)).softmax(1)
        return (1 if structure else 3) * sum(a[:, [c]] * z for c, z in enumerate(channels))

    h = mix(model.layers[0], X).relu() + (lin(model.residual, X).relu() if residual else 0)
    agree(model, model(view).values, mix(model.layers[1], h))
    assert model.tied_to_graph == structure


@pytest.mark.parametrize(("delta", "diagonal"), [(0.3, False), (0, True), (1, True)])
def test_glognn(delta, diagonal):
    alpha, beta, gamma = 0.5, 2, 0.4
    model, view = build(
        "glognn", alpha=alpha, beta=beta, gamma=gamma, delta=delta, diagonal=diagonal
    )
    p, eye = rw(U + EYE), torch.eye(3).double()
    h = delta * lin(model.from_features, X) if delta else 0
    h = h + ((1 - delta) * lin(model.from_edges, p) if delta < 1 else 0)
    h = start = lin(model.project, h.relu())
    sigma = model.diagonal.double().diag() if diagonal else eye
    hops = sum(weight * p.matrix_power(k) for k, weight in enumerate(model.hop_weights, 1))
    for _ in range(2):
        q = (1 - gamma) * h @ ((alpha + beta) * eye + (1 - gamma) ** 2 * h.T @ h).inverse() @ sigma
        h = (1 - gamma) * (h - gamma * start) @ sigma @ h.T @ q + beta * hops @ q + gamma * start
    agree(model, model(view).values, h)
    assert model.tied_to_graph == (delta < 1)


@either_features
def test_fsgnn(sparse):
    model, view = build("fsgnn", sparse, direction="out")
    inputs = [X]
    for m in (A, A + EYE):
        scale = m.sum(1).clamp(min=1) ** -0.5
        inputs += [(scale[:, None] * m * scale).matrix_power(k) @ X for k in (1, 2, 3)]
    shares = model.selector.softmax(0)
    z = [w * unit(lin(layer, f)) for w, layer, f in zip(shares, model.maps, inputs, strict=True)]
    agree(model, model(view).values, lin(model.readout, torch.cat(z, 1).relu()))


@pytest.mark.parametrize("exponent", [2, 2.5])
def test_g2(exponent):
    model, view = build("g2", direction="in", gate_direction="out", exponent=exponent)
    h = lin(model.embed, X).relu()
    for _ in range(4):
        g = (lin(model.neighbours, rw(A.T) @ h) + lin(model.ego, h)).relu()
        tau = (rw(A)[:, :, None] * (g[:, None] - g[None]).abs() ** exponent).sum(1).tanh()
        h = (1 - tau) * h + tau * g
    agree(model, model(view).values, lin(model.readout, h))


@pytest.mark.parametrize("identity", [False, True])
def test_ordered_gnn(identity):
    model, view = build("ordered-gnn", gates=4, direction="out", identity_features=identity)

    def norm(index, h):
        return F.layer_norm(h, (8,)) * model.norms[index].scale + model.norms[index].shift

    h, g = norm(0, lin(model.embed, EYE if identity else X).relu()), torch.zeros(NODES, 4)
    for index, gate in enumerate(model.gates, 1):
        m = rw(torch.maximum(A, EYE)) @ h
        g = g + (1 - g) * lin(gate, torch.cat([h, m], 1)).softmax(1).cumsum(1)
        h = norm(index, g.repeat(1, 2) * h + (1 - g.repeat(1, 2)) * m)
    agree(model, model(view).values, lin(model.readout, h))
    assert model.tied_to_graph == identity


def test_ordered_gnn_refuses_gates_that_do_not_divide_the_width():
    with pytest.raises(ValueError, match="multiple of gates"):
        build("ordered-gnn", gates=3)
