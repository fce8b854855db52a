"""Each group of inputs, on cases worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.inputs.groups import EVERY_GROUP, Group
from dhgnn_cli.inputs.quantiles import Quantiles
from dhgnn_cli.inputs.relations import Relations
from dhgnn_cli.inputs.spectral import leading_vectors
from dhgnn_cli.settings import INPUT_GROUPS

NAN = np.nan


def graph_with(*columns, edges=((0, 1),), edge_columns=(), nodes=4, directed=True, **roles):
    ends = np.array(edges, np.int32).T
    nodes = columns[0].values.shape[0] if columns else nodes
    adjacency = adjacency_from_edges(*ends, nodes, undirected=not directed)
    return Graph(
        "g",
        np.zeros((nodes, 0), np.float32),
        adjacency,
        np.zeros(nodes, np.int64),
        ("a",),
        directed,
        ids=np.arange(nodes).astype(str),
        columns=columns,
        edge_table=EdgeTable(ends, tuple(edge_columns), **roles),
    )


def number(*values):
    return Column("n", "number", np.array(values, float))


def category(*values):
    names, codes = np.unique(values, return_inverse=True)
    return Column("c", "category", codes, tuple(names.tolist()))


def text(*values):
    return Column("t", "text", np.array(values, np.dtypes.StringDType()))


def block(name, graph, later=None):
    found = Group.fit(name, graph).block(later or graph)
    return found.toarray() if sp.issparse(found) else found


def test_the_setting_names_every_group():
    assert tuple(EVERY_GROUP) == INPUT_GROUPS


def test_quantiles_make_a_heavy_tail_normal():
    normal = np.random.default_rng(0).standard_normal((5000, 1))
    scores = Quantiles.fit(np.exp(5 * normal)).scores(np.exp(5 * normal))
    assert np.corrcoef(scores[:, 0], normal[:, 0])[0, 1] > 0.995
    assert scores.std() == pytest.approx(1, abs=0.03)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=40, unique=True))
def test_quantiles_keep_the_order_and_stay_finite(values):
    values = np.sort(values)[:, None]
    scores = Quantiles.fit(values).scores(values)[:, 0]
    assert np.isfinite(scores).all() and (np.diff(scores) > 0).all()


def test_quantiles_mark_gaps_once_and_drop_constants():
    values = np.array([[1, 5, 7], [2, 6, 7], [NAN, NAN, 7]])
    scores = Quantiles.fit(values).scores(np.vstack([values, [99, -99, 0]]))
    assert scores == pytest.approx(np.array([[-1, -1, 0], [1, 1, 0], [0, 0, 1], [1, -1, 0]]))


def test_a_date_gives_its_place_in_the_day_and_week():
    hours = np.array([6, 6 + 24, 6 + 7 * 24, 18])
    found = block("numbers", graph_with(Column("d", "time", 3600.0 * hours)))
    assert found[:, 1] == pytest.approx([1, 1, 1, -1])
    assert found[0, 3:5] == pytest.approx(found[2, 3:5]) != found[1, 3:5]


def test_categories_go_by_name_and_a_new_one_sets_nothing():
    first, later = graph_with(category("b", "c", "c")), graph_with(category("a", "b", "c"))
    assert block("categories", first, later).tolist() == [[0, 0], [0, 1], [1, 0]]


def test_of_many_categories_the_single_ones_give_only_their_frequency():
    graph = graph_with(category(*["big"] * 3, *map(str, range(40))))
    assert block("categories", graph).tolist() == [[1]] * 3 + [[0]] * 40
    assert block("numbers", graph)[:, 0].tolist() == [3] * 3 + [1] * 40


@pytest.mark.parametrize("density", [0.05, 1])
def test_vectors_do_not_depend_on_their_unit(density):
    values = sp.random_array((50, 9), density=density, rng=0, dtype=np.float32).toarray()
    small, large = (
        block("vectors", graph_with(Column("m", "matrix", values * k))) for k in (1, 1e6)
    )
    assert small == pytest.approx(large, abs=1e-4) and 1 <= np.abs(small).max() < 6


def test_word_weights():
    graph = graph_with(text("Red red, blue!", "red BLUE once", "red", ""))
    weights = np.array([1 + np.log(2), 1 + np.log(4 / 3)])
    expected = [weights / np.linalg.norm(weights), [1, 0], [0, 0]]
    assert block("words", graph)[[0, 2, 3]] == pytest.approx(np.array(expected))
    later = graph_with(text("green blue", "green"))
    assert block("words", graph, later).tolist() == [[0, 1], [0, 0]]


def test_words_of_other_scripts():
    fitted = Group.fit("words", graph_with(text("東京 हिन्दी Größe", "京都 हिन्दी GRÖSSE"))).fitted
    assert set(fitted.notes["columns"]["t"]) == {"京", "हिन्दी", "grösse"}


def rated(**keywords):
    """0 rates 1 twice, with values that sum to nothing, and 2 with a gap."""
    edges, values = [(0, 1), (0, 1), (0, 2), (2, 1)], number(4, -4, NAN, 2)
    return graph_with(edges=edges, edge_columns=[values], weight="n", **keywords)


def test_edge_summaries():
    out, into = np.hsplit(block("edges", rated()), 2)
    # Mean, deviation, least, greatest, sum; negatives, their share, sum of sizes; repeats.
    assert out[0] == pytest.approx([0, 4, -4, 4, 0, 1, 1 / 3, 8, 3, 1.5, 2])
    assert into[1, [0, 2, 3, 4, 7, 8]] == pytest.approx([2 / 3, -4, 4, 2, 10, 3])
    assert out[3] == pytest.approx([*[NAN] * 4, 0, 0, NAN, 0, 0, NAN, NAN], nan_ok=True)


def test_undirected_rows_count_for_both_ends():
    assert block("edges", rated(directed=False))[:, 7].tolist() == [8, 10, 2, 0]
    for matrix in Relations.fit(rated(directed=False)).matrices(rated(directed=False)).values():
        assert (matrix != matrix.T).nnz == 0


def test_signed_values_do_not_cancel():
    matrices = Relations.fit(rated()).matrices(rated())
    found = {name: m[[0, 0, 2], [1, 2, 1]].tolist() for name, m in matrices.items()}
    assert found == {"weight": [2, 1, 0.5], "positive": [1, 1, 0.5], "negative": [1, 0, 0]}


def test_kinds_of_edges():
    def typed(*kinds):
        edges = [(0, 1), (0, 2), (0, 3)]
        return graph_with(edges=edges, edge_columns=[category(*kinds)], type="c")

    relations, later = Relations.fit(typed("y", "y", "x")), typed("x", "a", "y")
    rows = {name: m.toarray()[0].tolist() for name, m in relations.matrices(later).items()}
    assert rows == {"kind y": [0, 0, 0, 1], "kind x": [0, 1, 0, 0]}
    assert block("edges", typed("y", "y", "x"))[0, :4] == pytest.approx([2, 1, 2 / 3, 1 / 3])


def test_structure_of_a_star():
    found = block("structure", graph_with(edges=[(1, 0), (2, 0), (3, 0), (0, 1)]))
    assert np.expm1(found[0, 1:5]) == pytest.approx([1, 3, 3, 1])
    # Nobody links to node 2, and its one neighbour has 1 edge out and 3 in.
    assert found[2, 5:9] == pytest.approx([0, np.log(2), np.log(4), 0])


def test_leading_vectors_are_those_of_the_svd():
    matrix = np.random.default_rng(0).standard_normal((60, 30)) * 0.8 ** np.arange(30)
    overlap = np.linalg.svd(matrix)[2][:4] @ leading_vectors(matrix.astype("f"), 4, 6)
    assert np.abs(overlap) == pytest.approx(np.eye(4), abs=1e-3)


@pytest.mark.parametrize("name", ["spectral", "out-neighbours"])
def test_a_new_node_is_placed_by_its_neighbours_ids(name):
    edges = [(a, b) for a in range(8) for b in range(8) if a // 4 == b // 4 and a != b]
    # In the later graph every node has moved up a place, and the new one links as node 7 does.
    grown = [(a + 1, b + 1) for a, b in edges] + [(0, 5), (0, 6), (0, 7)]
    later = replace(graph_with(edges=grown, nodes=9), ids=np.array(["new", *map(str, range(8))]))
    graph = graph_with(edges=edges, nodes=8)
    before, after = block(name, graph), block(name, graph, later)
    assert after[1:5] == pytest.approx(before[:4], abs=1e-5)
    source = slice(0, 8)
    assert after[0, source] @ before[7, source] == pytest.approx(1, abs=1e-3)
    assert after[0, source] @ before[0, source] == pytest.approx(0, abs=1e-2)
