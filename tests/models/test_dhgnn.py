"""DHGNN against the paper's equations, on the asymmetric graph 0 → 1, 0 → 2, 1 → 2."""

import math
from functools import reduce

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from small_graphs import block_graph, graph_of, quick

from dhgnn_cli import ops
from dhgnn_cli.models.dhgnn import encoder, fusion, memory, shortcuts
from dhgnn_cli.models.dhgnn.model import DHGNN
from dhgnn_cli.models.view import View
from dhgnn_cli.tasks.base import Problem, Questions
from dhgnn_cli.tasks.labels import Classes
from dhgnn_cli.training.node import NodeObjective
from dhgnn_cli.training.objective import Learner

GRAPH = graph_of([(0, 1), (0, 2), (1, 2)], [0, 1, 0], [[1, 0], [0, 2], [4, 4]])
VIEW = View(GRAPH.adjacency, GRAPH.features)
LN3 = math.log(3)


def by_hand(**changes):
    """Every proposal is cumsum(softmax(0, ln 3)) = (¼, 1), and every reset gate σ(ln 3) = ¾."""
    plain = {"hidden": 2, "gates": 2, "gate_layers": 1, "layers": 1, "norm": "none"}
    settings = quick(**plain | {"dropout": 0, "input_dropout": 0} | changes).validated()
    model = DHGNN(settings, VIEW, 2).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.zero_()
    for own in model.encoders:
        own.embed.weight.copy_(torch.eye(2))
        own.reset[-1] = LN3
        for layer in own.layers:
            if layer.proposal is not None:
                layer.proposal[-1, 1] = LN3
    for head in (*model.heads, model.classify):
        head.weight[:2].copy_(torch.eye(2))
    return model


def assert_close(found, expected):
    np.testing.assert_allclose(found.detach().numpy(), expected, rtol=1e-5, atol=1e-6)


# With the gate ¾ · (¼, 1) = (3/16, ¾). Forward messages: (2, 3), (4, 4), none. Backward: none,
# (1, 0), (½, 1).
FORWARD = np.array([[29 / 16, 3 / 4], [13 / 4, 5 / 2], [3 / 4, 3]])
BACKWARD = np.array([[3 / 16, 0], [13 / 16, 3 / 2], [37 / 32, 13 / 4]])


def test_eq_3_each_direction_averages_its_own_neighbours():
    forward, backward = by_hand()(VIEW).embedding
    assert_close(forward, FORWARD)
    assert_close(backward, BACKWARD)


def test_eq_3_the_proposal_reads_the_node_and_its_message():
    model = by_hand()
    proposal = model.encoders[0].layers[0].proposal
    proposal.zero_()
    # Scores (h₀ · ln 3, m₁ · ln 3): node 0 has (1, 3) · ln 3, so its softmax is (0.1, 0.9).
    proposal[0, 0], proposal[3, 1] = LN3, LN3
    assert_close(model(VIEW).embedding[0][0], [0.075 * 1 + 0.925 * 2, 0.25 * 3])


def test_eq_4_the_reset_gate_reads_the_proposal_and_the_previous_gate():
    model = by_hand(layers=2)
    reset = model.encoders[0].reset
    reset.zero_()
    # r₀ = σ(4 ln 3 · proposal₀ − 32/3 · ln 3 · previous₀): ¾, and then σ(−ln 3) = ¼. r₁ = ½.
    reset[0, 0], reset[2, 0] = 4 * LN3, -32 / 3 * LN3
    first, second = model.inspect(VIEW)[0]["forward"]
    assert_close(first, [(3 / 16 + 1 / 2) / 2] * 3)
    assert_close(second, [(3 / 4 * 3 / 16 + 1 / 4 * 1 / 4 + 3 / 4) / 2] * 3)


def test_appendix_b_a_gate_can_fall():
    gate, states = torch.zeros(1, 2), torch.zeros(1, 2)
    for heterophily, expected in ((0.8, 0.64), (0.32, 0.5376)):
        weights = torch.zeros(2, 5, 2)
        weights[:, 4, 0] = math.log(heterophily / (1 - heterophily))
        _, gate = ops.gated_update(states, states, gate, *weights, ops.Norm("none", 2), 0)
        assert float(gate[0, 0]) == pytest.approx(expected, abs=1e-6)


def fusing():
    """The forward score is h₁ + β·outdegree and the backward score β·3·indegree, with β = ½."""
    model = by_hand(adj_coef=0.5, adj_layers=1, imp_coef=0.1, branch_coef=0.8)
    forward, backward = model.fusion.scores
    forward.score.weight[1, 0] = 1
    forward.adjacency[0].weight[:, 1] = 1
    backward.score.weight[0, 0] = 1
    backward.adjacency[0].weight[:, 0] = 3
    gap = FORWARD[:, 1] + 0.5 * np.array([2, 1, 0]) - BACKWARD[:, 0] - 1.5 * np.array([0, 1, 2])
    q = 1 / (1 + np.exp(-gap))
    return model, q, q[:, None] * FORWARD + (1 - q[:, None]) * BACKWARD


def test_eq_5_to_7_fusion_and_importance():
    model, q, fused = fusing()
    output = model(VIEW)
    assert_close(output.values, fused)
    importances = np.array([q.sum(), (1 - q).sum()])
    assert_close(output.penalty, 0.1 * (importances.std() / importances.mean()) ** 2)


def test_eq_6_noise_is_scaled_by_softplus_and_only_in_training():
    score = by_hand().fusion.scores[0]
    score.score.weight[0] = torch.tensor([2.0, 1.0])
    h = torch.tensor([[1.0, 0.0]]).repeat(20_000, 1)
    assert score(h, None).unique().tolist() == [2]
    torch.manual_seed(0)
    noisy = score.train()(h, None)
    assert (noisy.mean(), noisy.std()) == pytest.approx((2, math.log(1 + math.e)), abs=0.03)


def test_eq_8_total_loss():
    model, q, fused = fusing()
    val = Questions(GRAPH, np.array([2]))
    problem = Problem(Classes.fit(GRAPH), GRAPH, np.array([0, 1]), val, np.array([0]))
    task = NodeObjective(problem, VIEW, VIEW)

    def right(logits):
        return np.exp(logits[[0, 1], [0, 1]]) / np.exp(logits[:2]).sum(1)

    focal = np.mean(-((1 - right(fused)) ** 2) * np.log(right(fused)))
    branch = -(np.log(right(FORWARD)).mean() + np.log(right(BACKWARD)).mean()) / 2
    expected = 0.2 * (focal + 0.1 * (2 * q.mean() - 1) ** 2) + 0.8 * branch
    assert_close(task.loss(Learner(model), None), expected)


@pytest.mark.parametrize("stop", [True, False])
def test_the_stop_gradient_shields_the_encoders_from_the_fused_loss(stop):
    model = by_hand(stop_gradient=stop).requires_grad_()
    model(VIEW).values.sum().backward()
    assert model.classify.weight.grad.abs().sum() > 0
    assert all((own.embed.weight.grad is None) == stop for own in model.encoders)


def test_averaged_heads_change_predictions_and_not_training():
    plain, averaged = (seeded(block_graph(), average_heads=own) for own in (False, True))
    output = plain[0].eval()(plain[1])
    mean = (output.values + output.branches[0] + output.branches[1]) / 3
    torch.testing.assert_close(averaged[0].eval()(averaged[1]).values, mean)
    trained = []
    for model, view in (plain, averaged):
        torch.manual_seed(1)
        trained.append(model.train()(view).values)
    assert torch.equal(*trained)


def test_departures_by_hand():
    signed = by_hand(ego=False, hop_linear=True, rectifier="abs")
    signed.encoders[0].layers[0].bias -= 3
    assert_close(signed(VIEW).embedding[0], [[1, 0], [1, 1], [3, 3]])
    assert_close(by_hand(ego=False)(VIEW).embedding[0], [[2, 3], [4, 4], [0, 0]])
    # 0 → 1 weighs (2 · 1)^-½, 0 → 2 (2 · 2)^-½ and 1 → 2 (1 · 2)^-½.
    weighted = by_hand(ego=False, degree_exponent=0.5)(VIEW).embedding[0]
    assert_close(weighted, [[2, 2 + 2**0.5], [8**0.5, 8**0.5], [0, 0]])
    both = by_hand(layers=2, readout="cat")(VIEW).embedding[0]
    assert_close(both[:, :2], FORWARD)
    assert_close(
        by_hand(layers=2, readout="max")(VIEW).embedding[0],
        np.maximum(FORWARD, both[:, 2:].numpy()),
    )
    # Node 2 has no out-neighbour, so it keeps the gate's share, (15/64, 15/16), of the even blend.
    blended = by_hand(layers=2, exchange=True)(VIEW).embedding[0][2]
    assert_close(blended, [15 / 64, 15 / 16] * (FORWARD[2] + BACKWARD[2]) / 2)


VARIANTS = [
    {"adj_coef": 0.5},
    {"exchange": True, "readout": "cat", "self_loops": "add"},
    {"ego": False, "hop_linear": True, "readout": "max", "degree_exponent": 0.25},
]


def seeded(graph, **settings):
    torch.manual_seed(0)
    view = View(graph.adjacency, graph.features)
    return DHGNN(quick(layers=3, **settings).validated(), view, 3), view


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("settings", VARIANTS)
def test_a_mini_batch_with_every_neighbour_equals_the_full_batch(settings, sparse):
    model, view = seeded(block_graph(sparse=sparse), batch_size=8, fanout=None, **settings)
    nodes = np.array([77, 3, 100, 41])
    model.eval()
    torch.testing.assert_close(model.on_nodes(view, nodes).values, model(view).values[nodes])


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("settings", VARIANTS)
def test_inference_in_blocks_is_exact(settings, sparse, monkeypatch):
    model, view = seeded(block_graph(sparse=sparse), **settings)
    whole = model.eval()(view).values
    monkeypatch.setattr(encoder, "INFERENCE_ROWS", 50)
    with torch.no_grad():
        torch.testing.assert_close(model(view).values, whole)


def graph_with_twins():
    """Most nodes link to the same few lists of hubs, a third to nobody, and some along a chain."""
    random = np.random.default_rng(0)
    lists = [random.choice(60, size, replace=False) for size in (1, 1, 2, 3, 5, 8)]
    edges = [(v, int(u)) for v in range(20, 270) for u in lists[random.integers(6)] if u != v]
    edges += [(v, v + 1) for v in range(380, 399)]
    return graph_of(edges, random.integers(3, size=400), random.normal(size=(400, 5)))


@pytest.mark.parametrize("cost", [0, 8], ids=["factored", "whole"])
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        *VARIANTS,
        {"imp_coef": 5.0, "stop_gradient": False, "adj_coef": 1},
        {"imp_coef": 0, "readout": "cat", "hop_linear": True, "rectifier": "abs"},
        {"exchange": True, "imp_coef": 0},
        {"gated": False, "fusion": "sum"},
        {"directions": "backward", "ego": False},
    ],
)
def test_the_short_routes_give_the_values_and_gradients_of_the_whole_graph(
    settings, training, cost, monkeypatch
):
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)
    monkeypatch.setattr(shortcuts, "PASS_COST", cost)
    model, view = seeded(graph_with_twins(), dropout=0, input_dropout=0, **settings)
    model.train(training)
    nodes = np.concatenate([[385, 3], np.random.default_rng(1).permutation(np.arange(30, 200))])
    slopes, found = torch.randn(len(nodes), 3), []
    for output, rows in ((model(view), nodes), (model.focus(view, nodes, training)(), slice(None))):
        values = [values[rows] for values in (output.values, *output.branches)]
        loss = sum((own * slopes).mean() for own in values)
        if training and output.penalty is not None:
            loss = loss + output.penalty
        grads = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
        found.append([*values, *grads])
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-5)


def test_a_short_route_leaves_out_what_is_not_read_and_shares_messages(monkeypatch):
    model, view = seeded(graph_with_twins())
    nodes = np.array([380, *range(100, 250)])
    route = shortcuts.short_routes(model.encoders, view, nodes, nodes[:0])[0]
    read, sizes = set(nodes), []
    for _ in route.hops:
        sizes.insert(0, len(read))
        read |= set(view.adjacency[sorted(read)].indices)
    assert route.hops[-1].nodes == 151
    assert all(size <= hop.nodes < 200 for size, hop in zip(sizes, route.hops, strict=True))
    # Six lists and the chain, and one list is cut by the end of a block.
    assert route.hops[-1].operator.shape[0] <= 8
    whole = model.eval()(view).values[nodes]
    monkeypatch.setattr(encoder, "INFERENCE_ROWS", 50)
    with torch.no_grad():
        torch.testing.assert_close(model.focus(view, nodes, False)().values, whole)


def test_a_short_route_factors_an_operator_whose_nodes_have_the_same_readers():
    """Forty nodes read the same fifty, and two of them one more each."""
    edges = [(v, u) for v in range(40) for u in range(40, 90)] + [(0, 90), (1, 91)]
    dense = graph_of(edges, [0] * 92).adjacency.toarray()[:40, 40:]
    factors = shortcuts._factors(sp.csr_array(dense))
    assert np.array_equal(reduce(np.matmul, [own.toarray() for own in factors[::-1]]), dense)
    assert sum(own.nnz for own in factors) < 120


@pytest.mark.parametrize("settings", VARIANTS)
def test_recomputing_layers_changes_no_gradient(settings, monkeypatch):
    gradients = []
    for limit, recomputed in ((1 << 30, 0), (0, 3)):
        monkeypatch.setattr(memory, "SAVED_LIMIT", limit)
        model, view = seeded(block_graph(), stop_gradient=False, **settings)
        assert model.recomputed == recomputed
        model(view).values.square().sum().backward()
        gradients.append([weight.grad for weight in model.encoders.parameters()])
    torch.testing.assert_close(*gradients)


def test_a_large_graph_shares_rows_of_the_adjacency_embedding(monkeypatch):
    monkeypatch.setattr(fusion, "EMBEDDED_NODES", 2)
    view = View(GRAPH.adjacency, GRAPH.features)
    score = by_hand(adj_coef=1, adj_layers=1).fusion.scores[0]
    score.score.weight[0, 0] = 1
    score.adjacency[0].weight[:, 0] = torch.tensor([10, 1])
    assert_close(score(torch.zeros(3, 2), score.rows(view, None, False)), [11, 10, 0])
