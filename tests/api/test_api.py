"""`import dhgnn_cli as dhgnn`."""

import subprocess
import sys
from pathlib import Path

import networkx
import pandas as pd
import polars
import pyarrow
import pytest
from pandas.testing import assert_frame_equal
from small_graphs import scores_of
from user_tables import bring, company, predicted

import dhgnn_cli as api
from dhgnn_cli.api.keywords import reworded

QUICK = {"recipe": "default", "splits": 0, "settings": {"epochs": 20, "hidden": 16, "layers": 2}}


def test_the_numbers_are_the_commands(dhgnn):
    edges, nodes = company()
    graph = api.from_tables(edges, nodes, label="role", name="staff")
    result = api.fit(graph, model="dhgnn", splits="0-2", settings={"epochs": 5})
    bring(dhgnn, edges, nodes)
    flags = ["--dataset=staff", "--json"]
    document = dhgnn("train", *flags, "--model=dhgnn", "--splits=0-2", "--set=epochs=5").json
    assert scores_of(result.document) == scores_of(document)
    assert result.test["accuracy"] == api.Summary(**document["test"]["accuracy"])
    assert_frame_equal(result.predict().fillna(""), predicted(dhgnn).fillna(""), check_dtype=False)
    measured = dhgnn("homophily", *flags, "--hops=3").json
    assert api.homophily(graph, hops=3).backward == [row["ratio"] for row in measured["backward"]]


def test_every_kind_of_table_gives_one_graph():
    edges, nodes = company()
    edges.to_csv("edges.csv", index=False)
    nodes.to_parquet("nodes.parquet")
    network = networkx.DiGraph()
    network.add_nodes_from((row.pop("id"), row) for row in nodes.to_dict("records"))
    network.add_edges_from(edges.values)
    graphs = [
        api.from_tables("edges.csv", Path("nodes.parquet"), label="role"),
        api.from_tables(edges, nodes, label="role"),
        api.from_tables(polars.from_pandas(edges), pyarrow.table(nodes), label="role"),
        api.from_networkx(network, label="role"),
    ]
    assert len({graph.hash for graph in graphs}) == 1
    assert api.to_pyg(graphs[0]).edge_index.shape == (2, len(edges))


def test_runs_go_only_where_asked_and_the_commands_find_them(dhgnn, tmp_path, capsys):
    graph = api.from_tables(*company(), label="role", name="staff")
    result = api.fit(graph, **QUICK)
    assert not list(tmp_path.iterdir()) and capsys.readouterr() == ("", "")
    api.save(graph)
    assert api.fit(api.load("staff"), runs_dir="runs", **QUICK).test == result.test
    assert list(predicted(dhgnn).prediction) == list(result.predict().prediction)


def test_a_result_predicts_on_a_newer_graph_and_on_pairs():
    edges, nodes = company()
    graph = api.from_tables(edges, nodes, label="role")
    edges.loc[10_000] = "new", "p001"
    newer = api.from_tables(edges, nodes, label="role", name="newer")
    assert list(api.fit(graph, **QUICK).predict(newer).id) == [*nodes.id, "new"]
    pairs = pd.DataFrame({"source": [edges.source[0], "p000"], "target": [edges.target[0], "p003"]})
    assert list(api.fit(graph, task="link", **QUICK).predict(pairs=pairs).is_edge) == [True, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.from_tables(*company(), label="rol"), "label=.*Did you mean 'role'"),
        (lambda: api.from_tables(*company(), lable="role"), "Did you mean 'label'"),
        (lambda: api.fit(api.from_tables(company()[0])), "label=…, or use task='link'"),
        (lambda: api.fit(api.load("demo"), splits="a"), "splits="),
        (lambda: api.fit(api.load("demo"), settings={"epoch": 3}), "Did you mean 'epochs'"),
        (lambda: api.fit(api.load("demo"), workers=0), "workers must be"),
        (lambda: api.fit(company()[0]), "DataFrame was given in place of a graph"),
    ],
)
def test_errors_name_keywords_and_no_flags(call, message):
    with pytest.raises(api.UserError, match=message) as raised:
        call()
    assert "--" not in str(raised.value)


def test_rewording_leaves_the_users_text_alone():
    said = "'--label' and a--b: pass --no-edges-header, --label-kind number or --set hidden=…."
    wanted = "pass edges_header=False, label_kind='number' or settings={'hidden': …}."
    assert reworded(said) == f"'--label' and a--b: {wanted}"


def test_the_process_is_left_as_it_was_found():
    script = """
import gc, logging, os, random, sys
import dhgnn_cli as dhgnn
graph = dhgnn.load("demo")
dhgnn.homophily(graph), dhgnn.fit, dhgnn.from_tables, dhgnn.to_pyg
assert "torch" not in sys.modules
import numpy, torch
def state():
    draws = random.getstate(), list(numpy.random.get_state()[1]), torch.get_rng_state().tolist()
    tiny = float(torch.tensor(1e-40) * 1)
    python = gc.get_threshold(), dict(os.environ), logging.root.handlers[:]
    return draws, tiny, torch.get_num_threads(), python
torch.set_num_threads(1)
before = state()
dhgnn.fit(graph, splits=0, threads=2, settings={"epochs": 2}).predict()
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
