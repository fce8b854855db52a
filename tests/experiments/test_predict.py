import csv

import duckdb
import numpy as np
import pytest
from small_graphs import QUICK_FLAGS, block_graph

from dhgnn_cli.data.edges import edge_list
from dhgnn_cli.tasks import link_predictions

GRAPH = block_graph(nodes=300)
IDS = [f"{node:04d}" for node in range(GRAPH.nodes)]
NAMES = ["NA", "b", "c"]
EDGES = [(IDS[u], IDS[v]) for u, v in edge_list(GRAPH.adjacency).T]
NODES = [
    (IDS[node], *GRAPH.features[node], NAMES[label] if node % 5 else "")
    for node, label in enumerate(GRAPH.labels)
]
TRAIN = ["train", "--dataset", "mine", "--recipe", "default", "--json", *QUICK_FLAGS]


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def imported(dhgnn, tmp_path):
    def run(nodes=NODES, columns="abcdefgh"):
        edges = write(tmp_path / "edges.csv", ["source", "target"], EDGES)
        table = write(tmp_path / "nodes.csv", ["id", *columns, "kind"], nodes)
        dhgnn("import", "mine", "--edges", edges, "--nodes", table, "--label", "kind", "--force")

    run()
    return run


@pytest.fixture
def predicted(dhgnn, tmp_path):
    def run(*flags):
        dhgnn("predict", "--dataset", "mine", "--out", tmp_path / "out.csv", *flags)
        with (tmp_path / "out.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    return run


def test_classes_under_the_users_ids_with_calibrated_confidence(dhgnn, imported, predicted):
    dhgnn(*TRAIN, "--splits", "0-1", "--set=epochs=80", "--set=lr=0.02")
    for rows in (predicted(), predicted("--average")):
        assert list(rows[0]) == ["id", "prediction", "confidence", "label"]
        assert [row["id"] for row in rows] == IDS
        blank = list(zip(rows, GRAPH.labels, strict=True))[::5]
        right = np.mean([row["prediction"] == NAMES[label] for row, label in blank])
        assert right > 0.75
        assert np.mean([float(row["confidence"]) for row, _ in blank]) == pytest.approx(
            right, abs=0.1
        )


def test_what_train_gave_is_used_not_a_later_ablation(dhgnn, imported, tmp_path):
    wanted = dhgnn(*TRAIN, "--splits", 0).json["runs"][0]["id"]
    dhgnn("ablate", *TRAIN[1:], "--splits", 0)
    done = dhgnn("predict", "--dataset", "mine", "--out", tmp_path / "out.csv", "--json")
    assert done.json["runs"] == [wanted]


def test_a_reimport_predicts_by_id_with_the_stored_encoding(dhgnn, imported, predicted):
    dhgnn(*TRAIN, "--splits", 0)
    before = {row["id"]: row for row in predicted()}
    # Another order, and a new node that moves every mean and renumbers the classes.
    imported([("new", *[50] * 8, "A"), *NODES[::-1]])
    after = {row["id"]: row for row in predicted()}
    assert after.pop("new")["prediction"] in NAMES
    for node, row in before.items():
        assert after[node]["prediction"] == row["prediction"]
        assert float(after[node]["confidence"]) == pytest.approx(float(row["confidence"]), abs=2e-4)


@pytest.mark.parametrize("task", ["node", "link"])
@pytest.mark.parametrize("filled", [False, True], ids=["still sparse", "now dense"])
def test_new_nodes_do_not_change_how_rare_a_category_counts(
    dhgnn, imported, predicted, tmp_path, task, filled
):
    # One-hot rows of 16 columns with 3 cells filled, or 2 where the last is left empty.
    def row(node, name, filled):
        cells = [f"a{node % 17 % 7}", f"b{min(node % 11, 5)}", f"c{node % 3}" * filled]
        return (name, *cells, "abc"[node % 3])

    old = [row(node, name, node < 30) for node, name in enumerate(IDS)]
    imported(old, "abc")
    dhgnn(*TRAIN, "--splits", 0, "--task", task, "--set=tfidf=true")
    pairs = write(tmp_path / "pairs.csv", ["source", "target"], EDGES[:50])
    flags, column = (["--pairs", pairs], "score") if task == "link" else ([], "confidence")
    before = [float(found[column]) for found in predicted(*flags)]
    imported(old + [row(0, f"new{node}", filled) for node in range(900)], "abc")
    after = [float(found[column]) for found in predicted(*flags)]
    assert after[: len(before)] == pytest.approx(before, abs=2e-4)


def test_weights_that_do_not_fit_are_refused(dhgnn, imported, tmp_path):
    ask = ["predict", "--dataset", "mine", "--out", tmp_path / "out.csv"]
    assert "dhgnn train --dataset mine" in dhgnn(*ask, status=2).err
    dhgnn(*TRAIN, "--splits", 0)
    imported(columns="abcdefgz")
    assert "'h'" in dhgnn(*ask, status=2).err
    dhgnn(*TRAIN, "--splits", 0, "--set=adj_coef=0.5")
    imported(NODES[::-1], columns="abcdefgz")
    assert "particular nodes" in dhgnn(*ask, status=2).err
    assert not (tmp_path / "out.csv").exists()


def test_new_links_are_the_best_scored_non_edges(dhgnn, imported, predicted, tmp_path, monkeypatch):
    dhgnn(*TRAIN, "--splits", 0, "--task", "link", "--set=epochs=30")
    pairs = write(tmp_path / "pairs.csv", ["source", "target"], [("0007", other) for other in IDS])
    scored = predicted("--pairs", pairs)
    assert {row["target"] for row in scored if row["is_edge"] == "true"} == {
        v for u, v in EDGES if u == "0007"
    }
    fresh = [row for row in scored if row["is_edge"] == "false" and row["target"] != "0007"]
    best = [row["target"] for row in sorted(fresh, key=lambda row: -float(row["score"]))[:3]]
    exact = predicted("--top-k", 3)
    assert [row["target"] for row in exact if row["source"] == "0007"] == best
    monkeypatch.setattr(link_predictions, "EXHAUSTIVE_PAIRS", 0)
    found, wanted = (
        {(r["source"], r["target"]) for r in rows} for rows in (predicted("--top-k", 3), exact)
    )
    assert len(found) == 900 and not found & set(EDGES) and len(found & wanted) > 600


def test_embeddings_in_parquet(dhgnn, imported, tmp_path):
    dhgnn(*TRAIN, "--splits", 0, "--set=norm=unit")
    dhgnn("predict", "--dataset", "mine", "--embeddings", "--out", tmp_path / "out.parquet")
    rows = duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchall()
    assert [row[0] for row in rows] == IDS
    vectors = np.array([row[1:] for row in rows]).reshape(300, 2, 16)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=2), 1, atol=1e-4)


def test_training_again_mends_a_renamed_column(dhgnn, imported, predicted):
    dhgnn(*TRAIN, "--splits", 0)
    before = predicted()
    imported(columns="abcdefgz")
    assert "already stored" not in dhgnn(*TRAIN, "--splits", 0).err
    assert predicted() == predicted("--average") == before
