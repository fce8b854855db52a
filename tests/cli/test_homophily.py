import csv
import subprocess
import sys

import numpy as np
import pytest

from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.storage import save_graph
from dhgnn_cli.store import Store

REFERENCE = {
    "chameleon": {
        "forward": ([0.2470, 0.2534, 0.2278, 0.2135, 0.1882], 2275, 2232),
        "backward": ([0.2720, 0.2948, 0.2365, 0.2133, 0.1954], 864, 818),
    },
    "citeseer-full": {
        "forward": ([0.9539, 0.8610, 0.7194, 0.5143, 0.3653], 3327, 99),
        "backward": ([0.9593, 0.9097, 0.8918, 0.8511, 0.6212], 1546, 17),
    },
}
TABLE_VII = {
    "minesweeper": [0.68, 0.68, 0.01, 0.01, 0.00],
    "tolokers": [0.63, 0.59, 0.18, 0.09, 0.01],
}


@pytest.fixture
def save_path(tmp_path):
    """Stores the graph 007 → =b → c → d."""

    def save(labels, classes, features=((1, 0), (1, 0), (0, 1), (0, 1))):
        adjacency = adjacency_from_edges(np.arange(3), np.arange(1, 4), 4)
        ids = np.array(["007", "=b", "c", "d"])
        features = np.array(features, np.float32)
        graph = Graph("path", features, adjacency, np.array(labels), classes, ids=ids)
        save_graph(graph, tmp_path / "data")

    return save


def test_works_as_typed_without_torch(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "dhgnn_cli", "homophily", "--hops", "5"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert imported & {"torch", "numba", "matplotlib"} == {"matplotlib"}
    (analysis,) = Store(tmp_path / "runs").analyses("homophily")
    assert f"{analysis.result['backward'][4]['ratio']:.4f}" in finished.stdout
    figures = sorted((tmp_path / "runs" / "figures").iterdir())
    assert [path.read_bytes()[1:4] for path in figures] == [b"PDF", b"PNG"]


def test_per_node_file_and_stored_result(dhgnn, save_path, tmp_path):
    save_path([0, 0, 1, -1], ("NA", "-1"))
    out = tmp_path / "nodes.csv"
    result = dhgnn("homophily", "--dataset", "path", "--hops", 2, "--out", out, "--json").json
    assert [(row["ratio"], row["nodes"]) for row in result["forward"]] == [(0.5, 2), (0, 1)]
    assert Store(tmp_path / "runs").analyses("homophily")[0].result == result
    assert [row[:6] for row in csv.reader(out.read_text().splitlines())] == [
        ["id", "class", "forward_1", "forward_2", "backward_1", "backward_2"],
        ["007", "NA", "1.0", "0.0", "", ""],
        ["'=b", "NA", "0.0", "", "1.0", ""],
        ["c", "-1", "", "", "0.0", "0.0"],
        ["d", "", "", "", "", ""],
    ]


def test_without_labels_features_are_compared(dhgnn, save_path):
    save_path([-1] * 4, ())
    assert "cosine 0.67 against 0.33" in dhgnn("homophily", "--dataset", "path").out


def test_without_labels_or_features_it_says_so(dhgnn, save_path):
    save_path([-1] * 4, (), features=[[0]] * 4)
    assert "little to compare" in dhgnn("homophily", "--dataset", "path").out


def test_a_sample_is_announced(dhgnn):
    finished = dhgnn("homophily", "--sources", 100, "--by-row", "--features", "--undirected")
    assert "sample of nodes (100 forward)" in finished.err
    assert "95% interval" in finished.out
    assert "% of each class's edges" in finished.out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "nodes.xlsx"], ".csv or .parquet"),
        (["--exact", "--sources", 5], "contradict"),
        (["--hops", 0], "--hops"),
    ],
)
def test_mistakes_are_refused_before_any_work(dhgnn, tmp_path, flags, cause):
    assert cause in dhgnn("homophily", *flags, status=2).err
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("dataset", REFERENCE)
def test_reference_ratios(dhgnn, mirror, dataset):
    result = dhgnn("homophily", "--dataset", dataset, "--json").json
    for direction, expected in REFERENCE[dataset].items():
        rows = result[direction]
        ratios = [round(row["ratio"], 4) for row in rows]
        assert (ratios, rows[0]["nodes"], rows[4]["nodes"]) == expected


@pytest.mark.parametrize("dataset", TABLE_VII)
def test_the_surveys_table_vii(dhgnn, mirror, dataset):
    result = dhgnn("homophily", "--dataset", dataset, "--hops", 1, "--json").json
    assert [round(value, 2) for value in result["measures"].values()] == TABLE_VII[dataset]
