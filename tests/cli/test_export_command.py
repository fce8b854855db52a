import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from graph_files import dense, masks_file

from dhgnn_cli.data.graph import hash_arrays
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.splits import node_split

NODES = 60
LABELS = {
    "class": [("staff", "unknown", "007", "")[n % 4] for n in range(NODES)],
    "number": [n % 7 - 3 if n % 9 else None for n in range(NODES)],
    "multi": [('["a, b"]', '["a, b", "c"]', "[]", "")[n % 4] for n in range(NODES)],
}


@pytest.fixture
def shop(dhgnn):
    """Imports a graph with every kind of column."""

    def run(*flags, kind="class"):
        random = np.random.default_rng(0)
        ids = np.array([f"{n:03}" if n % 2 else f'Lee, "{n}"' for n in range(NODES)])
        source, target = ids[random.integers(NODES - 1, size=(2, 300))]
        edges = {"source": source, "target": target, "weight": random.normal(size=300)}
        edges["kind"] = random.choice(["1", "2", ""], 300)
        edges["date"] = pd.Timestamp("2020") + pd.to_timedelta(random.permutation(300), "h")
        nodes = {"id": ids, "age": [n / 3 if n % 5 else None for n in range(NODES)]}
        nodes |= {"zip": random.choice(["10", "9"], NODES), "team": np.arange(NODES) // 3}
        nodes |= {"bio": [f"sells {n} kinds of fruit" for n in range(NODES)], "role": LABELS[kind]}
        pd.DataFrame(edges).to_csv("edges.csv", index=False)
        pd.DataFrame(nodes).to_csv("nodes.csv", index=False)
        np.save("x.npy", random.normal(size=(NODES, 2)))
        files = ["--edges=edges.csv", "--nodes=nodes.csv", "--features=x.npy"]
        roles = ["--label=role", "--label-kind", kind, "--categorical=zip", "--text=bio", "--as-is"]
        dhgnn("import", "shop", *files, *roles, *flags)
        return load_graph("shop")

    return run


def trained(dhgnn, *arguments):
    """The record of one run."""
    before = {*Path("runs/records").glob("*")}
    dhgnn("train", "--model=mlp", "--recipe=default", "--set=epochs=1", "--splits=1", *arguments)
    (record,) = {*Path("runs/records").glob("*")} - before
    return json.loads(record.read_text())


@pytest.mark.parametrize("protocol", ["standard", "random", "dirlinkbench"])
def test_link_splits_are_those_that_train_uses(dhgnn, shop, protocol):
    position = {node: place for place, node in enumerate(shop().ids.tolist())}
    task = ["--dataset=shop", "--task=link", f"--set=link_protocol={protocol}"]
    used = trained(dhgnn, *task)["split_hash"]
    done = dhgnn("export", "--out=g.npz", "--splits=1", "--json", *task)
    assert (done.json["protocol"] == "time") == (protocol == "standard")
    assert done.json["splits"] == [{"split": 1, "split_hash": used}]
    parts = ("train", "val", "val_negatives", "test", "test_negatives")
    with np.load("g.npz") as file:
        assert hash_arrays(*(file[f"link_1_{part}"].T for part in parts)) == used
    dhgnn("export", "--out=tables", "--splits=0-1", *task)
    table = pd.read_csv("tables/link_splits.csv").query("split == 1")
    groups = table.groupby(["part", "is_edge"], sort=False)[["source", "target"]]
    assert hash_arrays(*(rows.map(position.get).to_numpy().T for _, rows in groups)) == used


def test_a_split_in_time_says_when_its_periods_begin(dhgnn, shop):
    shop()
    for out in ("g.npz", "tables"):
        dhgnn("export", "--dataset=shop", "--task=link", "--splits=0", "--out", out)
    with np.load("g.npz") as file:
        starts = [file[f"link_0_{part}_from"].item() for part in ("val", "test")]
        earlier = file["edge_rows"][file["edge_time"] < starts[0]].tolist()
        assert {(u, v) for u, v in earlier if u != v} == {
            *map(tuple, file["link_0_train"].tolist())
        }
    dates = pd.to_datetime(pd.read_csv("tables/link_periods.csv")["from"], utc=True)
    assert [date.timestamp() for date in dates] == starts


def test_node_splits_are_those_that_train_uses(dhgnn, shop):
    graph = shop("--group=team")
    used = trained(dhgnn, "--dataset=shop")["split_hash"]
    dhgnn("export", "--dataset=shop", "--out=g.npz", "--splits=1,4")
    with np.load("g.npz") as file:
        parts = [np.flatnonzero(file[f"{part}_masks"][0]) for part in ("train", "val", "test")]
        assert (hash_arrays(*parts), file["splits"].tolist()) == (used, [1, 4])
    dhgnn("export", "--dataset=shop", "--out=tables", "--format=parquet")
    table = pd.read_parquet("tables/node_splits.parquet")
    assert table["id"][table["split_1"] == "test"].tolist() == graph.ids[parts[2]].tolist()


@pytest.mark.parametrize("kind", [*LABELS, "demo", "masks.npz"])
def test_an_npz_is_read_back_as_the_same_graph(dhgnn, shop, kind):
    Path("masks.npz").write_bytes(masks_file())
    graph = shop("--undirected", kind=kind) if kind in LABELS else load_graph(kind)
    dhgnn("export", "--dataset", "shop" if kind in LABELS else kind, "--out=g.npz", "--splits=1")
    back = load_graph("g.npz")
    assert (back.hash, back.metric, back.sources) == (graph.hash, graph.metric, ())
    assert np.array_equal(back.ids, graph.ids)
    with np.load("g.npz") as file:
        assert all(array.dtype != object for array in file.values())
        assert np.array_equal(file["edges"], np.argwhere(graph.adjacency.toarray()))
        assert np.array_equal(file["node_features"], dense(graph.features))
        assert np.array_equal(file["node_labels"], graph.labels, equal_nan=True)


def test_a_changed_npz_is_read_as_it_stands(dhgnn, shop):
    shop()
    dhgnn("export", "--dataset=shop", "--out=g.npz", "--splits=0-1")
    with np.load("g.npz") as file:
        np.savez("mine.npz", **{**file, "node_features": np.ones((NODES, 1))})
        masks = file["test_masks"]
    back = load_graph("mine.npz")
    assert back.features.tolist() == [[1]] * NODES
    assert np.array_equal(back.masks[:, 2], masks)


@pytest.mark.parametrize(
    ("kind", "flags", "format"),
    [
        ("class", [], "csv"),
        ("number", ["--undirected"], "parquet"),
        ("multi", ["--node-time=team"], "csv"),
    ],
)
def test_the_printed_command_imports_the_same_graph(dhgnn, shop, kind, flags, format):
    graph = shop(*flags, kind=kind)
    done = dhgnn("export", "--dataset=shop", "--out=tables", "--format", format, "--json")
    dhgnn(*done.json["import"][1:])
    back = load_graph("name")
    assert (back.hash, back.ids.tolist()) == (graph.hash, graph.ids.tolist())


def test_a_single_split_is_imported_with_its_graph(dhgnn):
    dhgnn(*dhgnn("export", "--out=tables", "--splits=3", "--json").json["import"][1:])
    demo, back = load_graph("demo"), load_graph("name")
    assert (
        np.array_equal(back.features, demo.features) and not (back.adjacency != demo.adjacency).nnz
    )
    assert np.array_equal(np.flatnonzero(back.masks[0, 2]), np.sort(node_split(demo, 3).test))


def test_two_sets_with_the_same_ids_stay_apart(dhgnn):
    pairs = [(user, (user * step) % 25) for user in range(30) for step in (1, 2, 3)]
    pd.DataFrame(pairs, columns=["user", "item"]).to_csv("edges.csv", index=False)
    pd.DataFrame({"user": range(30), "vip": [0, 1] * 15}).to_csv("users.csv", index=False)
    dhgnn("import", "shop", "--edges=edges.csv", "--nodes=users.csv", "--label=vip", "--bipartite")
    dhgnn(*dhgnn("export", "--dataset=shop", "--out=tables", "--json").json["import"][1:])
    assert (load_graph("name").hash, load_graph("name").nodes) == (load_graph("shop").hash, 55)


def test_nothing_is_replaced_unasked_and_an_input_never(dhgnn, shop):
    shop()
    Path("g.npz").write_bytes(masks_file())
    files = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert "--force" in dhgnn("export", "--out=g.npz", status=2).err
    for dataset, out in (("shop", "."), ("demo", "."), ("g.npz", "g.npz")):
        refused = dhgnn("export", "--dataset", dataset, "--out", out, "--force", status=2)
        assert "would replace the input" in refused.err
    assert files == {path: path.read_bytes() for path in Path().glob("*.*")}
    dhgnn("export", "--out=g.npz", "--force")
    assert load_graph("g.npz").nodes == 800


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out=g.csv"], "neither an npz file nor a folder"),
        (["--out=g.npz", "--format=csv"], "for a folder"),
        (["--out=g", "--set=lr=1"], "does not change"),
        (["--out=g", "--task=link", "--set=link_protocol=best"], "link_protocol=best"),
        (["--out=g", "--splits=10"], "no split 10"),
    ],
)
def test_a_mistake_writes_nothing(dhgnn, flags, cause):
    assert cause in dhgnn("export", *flags, status=2).err
    assert not list(Path().glob("g*"))
