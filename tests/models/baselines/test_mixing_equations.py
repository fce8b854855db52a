"""The models that mix hops, layers or signed messages, against dense equations or PyG's layers."""

import math

import pytest
import torch
import torch.nn.functional as F
from models.baselines.dense_forms import EYE, NODES, A, U, X, agree, build, lin, sym, unit
from torch.func import functional_call
from torch_geometric.nn import FAConv, GCN2Conv, MixHopConv

LOOPLESS = 1 - EYE
EDGES = U.nonzero().T


@pytest.fixture(params=[True, False], ids=["sparse", "dense"])
def sparse(request):
    return request.param


def batch_norm(norm, h):
    """As in training, where it uses the batch's own moments."""
    return (h - h.mean(0)) / (h.var(0, correction=0) + norm.eps).sqrt() * norm.weight + norm.bias


def layer_norm(norm, h):
    return F.layer_norm(h, h.shape[-1:], norm.scale.double(), norm.shift.double())


def test_mixhop_is_a_stack_of_pygs_layer(sparse):
    model, view = build("mixhop", sparse, dropout=0, layers=3)

    def mix(layer, h):
        kernels = layer.project.weight.double().T.chunk(3)
        weights = {f"lins.{k}.weight": kernel for k, kernel in enumerate(kernels)}
        stock = MixHopConv(h.shape[1], layer.width)
        return functional_call(stock, weights | {"bias": layer.bias.double()}, (h, EDGES))

    h = mix(model.layers[0], X)
    for norm, layer in zip(model.norms, model.layers[1:], strict=True):
        h = mix(layer, batch_norm(norm, h).relu())
    # Batch normalisation cancels the hidden biases, whose gradients are then rounding errors.
    agree(model, model.train()(view).values, lin(model.head, h))


@pytest.mark.parametrize("jump", ["cat", "max"])
def test_jknet(sparse, jump):
    model, view = build("jknet", sparse, dropout=0, layers=3, jump=jump)
    p = sym(torch.maximum(U, EYE))
    first = batch_norm(model.norms[0], p @ lin(model.layers[0], X)).relu()
    second = batch_norm(model.norms[1], p @ lin(model.layers[1], first)).relu()
    states = [first, second, p @ lin(model.layers[2], second) + model.bias]
    joined = torch.cat(states, 1) if jump == "cat" else torch.stack(states).amax(0)
    agree(model, model.train()(view).values, lin(model.head, joined))


def test_gcnii_is_a_stack_of_pygs_layer(sparse):
    model, view = build("gcnii", sparse, layers=3, alpha=0.2, strength=1.5, direction="out")
    p = sym(A + EYE)
    source_first = p.nonzero().T.flip(0)
    h = start = lin(model.embed, X).relu()
    for depth, layer in enumerate(model.layers, 1):
        stock = GCN2Conv(8, alpha=0.2, theta=1.5, layer=depth, normalize=False)
        inputs = (h, start, source_first, p[p != 0])
        h = functional_call(stock, {"weight1": layer.weight.double()}, inputs).relu()
    agree(model, model(view).values, lin(model.head, h))


def test_evennet(sparse):
    model, view = build("evennet", sparse, hops=4)
    first, second = model.perceptron.layers
    z, p = lin(second, lin(first, X).relu()), sym(U * LOOPLESS)
    expected = sum(model.gamma[k] * p.matrix_power(2 * k) @ z for k in range(3))
    agree(model, model(view).values, expected)


def test_evennet_starts_at_the_even_terms_of_pagerank():
    built, view = build("evennet", hops=4, alpha=0.5, propagation_lr=0.3)
    model = type(built)(built.settings, view, 3)
    (group,) = [g for g in model.parameter_groups() if g["params"][0] is model.gamma]
    assert model.gamma.tolist() == [0.5, 0.125, 0.03125]
    assert (group["lr"], group["weight_decay"]) == (0.3, 0)


def test_fagcn(sparse):
    model, view = build("fagcn", sparse, epsilon=0.4)
    h = start = lin(model.embed, X).relu()
    for gate, bias in zip(model.gates.double(), model.biases, strict=True):
        signs = torch.tanh((h @ gate[:, 0])[:, None] + h @ gate[:, 1] + bias)
        h = 0.4 * start + (signs * sym(U * LOOPLESS)) @ h
    agree(model, model(view).values, lin(model.head, h))


def test_fagcn_without_its_bias_is_pygs_layer():
    model, view = build("fagcn", layers=1, epsilon=0.4)
    model.biases.data.zero_()
    reader, source = model.gates[0].double().T[:, None]
    start = lin(model.embed, X).relu()
    h = functional_call(
        FAConv(8, eps=0.4, add_self_loops=False),
        {"att_l.weight": source, "att_r.weight": reader},
        (start, start, (U * LOOPLESS).nonzero().T),
    )
    torch.testing.assert_close(model(view).values, lin(model.head, h).float())


@pytest.mark.parametrize("layers", [1, 3])
def test_ggcn(sparse, layers):
    model, view = build("ggcn", sparse, layers=layers, decay=8.0, direction="out")
    p = sym(A + EYE)
    ratios = p.diag()[:, None] / p.where(p > 0, 1) - 1

    def signed(layer, h):
        z = lin(layer.project, h)
        correction = F.softplus(layer.correction[0] * ratios + layer.correction[1])
        e = (unit(z) @ unit(z).T) * p * LOOPLESS * correction
        beta = layer.shares.softmax(0)
        mixing = beta[0] * e.clamp(min=0) + beta[1] * e.clamp(max=0) + beta[2] * EYE
        return F.softplus(layer.scale) * mixing @ z

    y = signed(model.layers[0], X)
    if layers == 3:
        state = F.elu(lin(model.embed, X)) + F.elu(y)
        state = state + math.log(8 / 27 + 1) * F.elu(signed(model.layers[1], state))
        y = signed(model.layers[2], state)
    agree(model, model(view).values, y)


def test_hopgnn(sparse):
    model, view = build("hopgnn", sparse, hops=3, direction="out")
    p = sym(A * LOOPLESS)
    tokens = torch.stack([p.matrix_power(k) @ X for k in range(4)], 1)
    tokens = layer_norm(model.first_norm, lin(model.embed, tokens) + model.table)
    for layer in model.layers:
        parts = (part.chunk(4, -1) for part in lin(layer.project, tokens).chunk(3, -1))
        heads = [F.scaled_dot_product_attention(*qkv) for qkv in zip(*parts, strict=True)]
        tokens = layer_norm(layer.norm, tokens + torch.cat(heads, -1).relu())
    expected = lin(model.head, layer_norm(model.last_norm, tokens.mean(1)))
    agree(model, model(view).values, expected)


@pytest.mark.parametrize("encoder", ["gcn", "mlp"])
def test_nlgnn(sparse, encoder):
    model, view = build("nlgnn", sparse, encoder=encoder)
    p = sym(U + EYE) if encoder == "gcn" else EYE
    first, second = (layer.linear for layer in model.layers)
    h = (p @ X @ first.weight.double() + first.bias).relu()
    z = p @ h @ second.weight.double() + second.bias
    scores = lin(model.score, z)
    sorter = EYE[sorted(range(NODES), key=lambda node: scores[node].item())]

    def convolve(layer, sequence):
        kernel = layer.weight.double().view(5, 3, 3).permute(2, 1, 0)
        return F.conv1d(sequence.T, kernel, layer.bias.double(), padding=2).T

    distant = sorter.T @ convolve(model.second, convolve(model.first, sorter @ (scores * z)).relu())
    agree(model, model(view).values, lin(model.head, torch.cat([z, distant], 1)))
