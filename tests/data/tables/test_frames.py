from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from importing import NODES, PAIRS, edges_of, graph_of, imported, refusal

from dhgnn_cli.data.readers.network import network_of


@pytest.fixture
def tables():
    random = np.random.default_rng(0)
    edges = pd.DataFrame(PAIRS, columns=["source", "target"])
    edges["weight"] = random.normal(size=len(edges)).astype(np.float32)
    edges["date"] = pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(edges.index, "h")
    nodes = pd.DataFrame(
        {
            "id": np.arange(NODES)[::-1],
            "size": np.where(np.arange(NODES) % 4, random.normal(size=NODES) * 1e-7, np.nan),
            "count": pd.array([1, None, 3] * 10, "Int64"),
            "hue": pd.Categorical(["red", None, "NA"] * 10),
            "on": [True, False] * 15,
            "seen": pd.to_datetime(["2024-01-31 10:00:00.5", None] * 15),
            "vector": [[n, 0.5] for n in range(NODES)],
            "y": [["a", "b"], ["b"], None] * 10,
        }
    )
    return edges, nodes


def test_a_table_gives_one_graph_in_every_form(tables):
    edges, nodes = tables
    before = nodes.copy()
    graph = graph_of(edges, nodes, label="y")
    kinds = [column.kind for column in graph.columns]
    assert kinds == ["number", "number", "category", "category", "time", "matrix"]
    assert (graph.class_names, graph.edge_table.time) == (("a", "b"), "date")
    assert nodes.equals(before)
    forms = {
        "index": (edges, nodes.set_index("id")),
        "stored index": (edges, nodes.rename(columns={"id": "who"}).set_index("who").to_parquet()),
        "csv": [each.to_csv(index=False) for each in tables],
        "parquet": [each.to_parquet() for each in tables],
        "arrow": map(pa.Table.from_pandas, tables),
        "polars": map(pl.from_pandas, tables),
    }
    for name, form in forms.items():
        other = graph_of(*form, label="y")
        assert (other.hash, other.ids.tolist()) == (graph.hash, graph.ids.tolist()), name


def test_numbered_columns_and_an_index_of_ids():
    edges = pd.DataFrame(PAIRS).assign(x=0.5)[["x", 1, 0]]
    nodes = pd.DataFrame({"x": np.arange(NODES) / 2 + 0.25, 7: ["a", 1] * 15})
    graph = graph_of(edges, nodes, source=0, target=1, label=7, features=np.eye(NODES))
    assert (edges_of(graph), graph.class_names) == (sorted(PAIRS), ("1", "a"))
    assert graph.features.shape == (NODES, NODES + 1)
    assert graph_of(edges, nodes[::-1], source=0, target=1).ids[0] == "29"


def test_rows_in_a_list_or_an_array():
    assert edges_of(graph_of(PAIRS)) == edges_of(graph_of(np.array(PAIRS))) == sorted(PAIRS)


def test_what_is_no_table_or_no_choice_is_refused():
    assert "of the type set" in refusal({(0, 1)})
    assert "not one of rows" in refusal([0, 1])
    assert "--separator: 'colon'" in refusal("0 1\n", separator="colon")


@pytest.fixture
def club():
    graph = nx.DiGraph([(1, 2), (2, 1)])
    graph.add_nodes_from([(1, {"club": "a"}), (2, {"club": "b"}), (3, {"club": "a"})])
    nx.write_graphml(graph, "club.graphml")
    return graph


def test_a_graph_file_keeps_its_direction_nodes_and_attributes(club):
    graph, summary = imported(Path("club.graphml"), label="club")
    assert (graph.directed, graph.labels.tolist()) == (True, [0, 1, 0])
    assert summary["files"]["edges"]["path"] == str(Path.cwd() / "club.graphml")
    assert graph_of(network_of(club), label="club").hash == graph.hash


def test_a_node_table_joins_a_graph_file(club):
    graph = graph_of(Path("club.graphml"), "id,x\n2,5\n1,7\n", label="club")
    assert (graph.ids.tolist(), graph.labels.tolist()) == (["2", "1", "3"], [1, 0, 0])
    assert np.array_equal(graph.columns[0].values, [5, 7, np.nan], equal_nan=True)
