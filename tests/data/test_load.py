import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from graph_files import ADJACENCY, FEATURES, csr_file, dense

from dhgnn_cli.data.catalog import CATALOG
from dhgnn_cli.data.fetch import fetch
from dhgnn_cli.data.load import check_dataset, dataset_names, load_graph
from dhgnn_cli.data.storage import save_graph
from dhgnn_cli.errors import UserError


@pytest.mark.parametrize(
    ("file", "name"),
    [("ewt.npz", "ewt"), ("Cora_ML.npz", "Cora_ML.npz"), ("demo.NPZ", "demo.NPZ")],
)
def test_a_file_loads_as_stored_and_never_under_a_catalogue_name(tmp_path, file, name):
    (tmp_path / file).write_bytes(csr_file())
    graph = load_graph(str(tmp_path / file))
    assert graph.name == check_dataset(str(tmp_path / file)) == name
    assert np.array_equal(dense(graph.features), FEATURES)
    assert (graph.directed, graph.edges) == (True, 5)


def test_undirected_adds_every_reverse_and_changes_the_hash(tmp_path):
    (tmp_path / "g.npz").write_bytes(csr_file())
    save_graph(load_graph(str(tmp_path / "g.npz")))
    graph = load_graph("g", undirected=True)
    assert np.array_equal(graph.adjacency.toarray(), (ADJACENCY + ADJACENCY.T).toarray() > 0)
    assert (graph.directed, graph.edges) == (False, 5)
    assert graph.hash != load_graph("g").hash


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ("squirel", "Did you mean 'squirrel'"),
        ("missing.npz", "no file missing.npz"),
        ("edges.csv", "dhgnn import"),
    ],
)
def test_an_unknown_dataset_is_explained(dataset, message):
    with pytest.raises(UserError, match=message):
        check_dataset(dataset)


def test_checking_a_name_fetches_nothing(tmp_path):
    assert check_dataset("Cora_ML") == "cora-ml"
    assert not list(tmp_path.iterdir())


def test_the_listing_agrees_with_the_graphs():
    demo = load_graph("demo")
    save_graph(replace(demo, name="mine"))
    rows = {row["name"]: row for row in dataset_names()}
    counts = demo.statistics()
    del counts["edge_homophily"]
    assert rows["demo"] == {"name": "demo", "kind": "built-in", "present": True, **counts}
    assert rows["mine"] == {"name": "mine", "kind": "stored", "present": True, **counts}
    assert (rows["texas"]["present"], rows["texas"]["nodes"]) == (False, 183)


def test_loading_imports_nothing_heavy():
    code = (
        "import sys; from dhgnn_cli.data.load import load_graph; load_graph('demo');"
        "sys.exit(bool({'torch', 'pooch', 'requests', 'scipy.io'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("name", "homophily"),
    {
        "cora-ml": 0.792,
        "citeseer-full": 0.949,
        "chameleon": 0.235,
        "squirrel": 0.224,
        "chameleon-filtered": 0.247,
        "squirrel-filtered": 0.217,
        "texas": 0.061,
        "cornell": 0.123,
        "wisconsin": 0.178,
        "actor": 0.217,
        "minesweeper": 0.683,
        "tolokers": 0.595,
    }.items(),
)
def test_real_graphs_match_the_catalogue(mirror, name, homophily):
    graph = fetch(name, source=mirror)
    assert graph.statistics()["edge_homophily"] == pytest.approx(homophily, abs=5e-4)
    if CATALOG[name].binarise:
        assert set(graph.features.data) == {1}
