"""Given the same weights, a baseline and its stock PyG twin in benchmarks/ give the same values."""

import runpy
from pathlib import Path

import pytest
import torch
from models.baselines.dense_forms import CLASSES, build

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


@pytest.fixture(scope="module")
def stock():
    return runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/stock_pyg.py"))["STOCK"]


def copy(ours, theirs, bias=None):
    theirs.weight.copy_(ours.weight.T)
    if ours.bias is not None:
        (theirs.bias if bias is None else bias).copy_(ours.bias)


def copy_all(ours, theirs):
    for pair in zip(ours, theirs, strict=True):
        copy(*pair)


def mlp(ours, theirs):
    copy_all([layer.linear for layer in ours.layers], theirs.network.lins)


def gcn(ours, theirs):
    for layer, convolution in zip(ours.layers, theirs.network.convs, strict=True):
        copy(layer.linear, convolution.lin, convolution.bias)


def gat(ours, theirs):
    for heads, convolution in zip(ours.layers, theirs.layers, strict=True):
        convolution.lin.weight.copy_(torch.cat([head.linear.weight.T for head in heads]))
        attention = torch.stack([head.attend.weight for head in heads])
        convolution.att_dst.copy_(attention[:, :, 0])
        convolution.att_src.copy_(attention[:, :, 1])


def linkx(ours, theirs):
    network = theirs.network
    network.edge_lin.load_state_dict(ours.from_edges.layers[0].state_dict())
    network.edge_norm.load_state_dict(ours.from_edges.norms[0].state_dict())
    copy_all(ours.from_edges.layers[1:], network.edge_mlp.lins)
    copy_all(ours.from_features.layers, network.node_mlp.lins)
    copy_all(ours.final.layers, network.final_mlp.lins)
    network.final_mlp.norms[0].module.load_state_dict(ours.final.norms[0].state_dict())
    halves = zip([network.cat_lin1, network.cat_lin2], ours.join.weight.chunk(2), strict=True)
    for half, weight in halves:
        half.load_state_dict({"weight": weight.T, "bias": ours.join.bias / 2})


def g2(ours, theirs):
    copy_all(
        [ours.embed, ours.neighbours, ours.ego, ours.readout],
        [theirs.embed, theirs.convolution.lin_l, theirs.convolution.lin_r, theirs.readout],
    )


def dir_gnn(ours, theirs):
    copy(ours.readout, theirs.readout)
    for layer, convolutions in zip(ours.layers, theirs.layers, strict=True):
        for way, (linear,) in layer.maps.items():
            copy(linear, convolutions[way].lin, convolutions[way].bias)
        if layer.ego is not None:
            copy(layer.ego, convolutions["ego"])


@pytest.mark.parametrize(
    ("name", "copy_weights", "settings"),
    [
        ("mlp", mlp, {"layers": 3, "normalise_features": True}),
        ("gcn", gcn, {"direction": "out"}),
        ("digcn", gcn, {}),
        ("gat", gat, {"direction": "out", "heads": 3, "layers": 3, "attention_dropout": 0}),
        ("linkx", linkx, {"direction": "out", "adj_layers": 2}),
        ("g2", g2, {"direction": "in", "gate_direction": "out", "input_dropout": 0}),
        ("dir-gnn", dir_gnn, {"convolution": "sage", "alpha": 0.3}),
        ("dir-gnn", dir_gnn, {"convolution": "gcn", "alpha": 1, "readout": "max"}),
    ],
)
def test_same_function(stock, name, copy_weights, settings):
    ours, view = build(name, dropout=0, **settings)
    theirs = stock[name](ours.settings, view, CLASSES)
    with torch.no_grad():
        copy_weights(ours, theirs)
    for training in (True, False):
        values = [model.train(training)(view).values for model in (ours, theirs)]
        torch.testing.assert_close(*values, rtol=1e-4, atol=1e-4)
