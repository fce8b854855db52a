import base64
import tracemalloc
import zlib
from dataclasses import replace

import numpy as np
import platformdirs
import pytest
import scipy.sparse as sp
from graph_files import ADJACENCY, FEATURES, LABELS, MASKS, dense

from dhgnn_cli.data import graphfile, storage
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.errors import UserError

IDS = ["", 'a,"b"\n', "nul\0", "né 東京\u2028\r", "007"]
GRAPH = Graph(
    name="mine",
    features=FEATURES,
    adjacency=ADJACENCY.astype(np.float32),
    labels=LABELS,
    class_names=("α", "b\n", "c"),
    masks=np.stack(list(MASKS.values()), axis=1),
    metric="auc",
    ids=np.array(IDS, object),
    encoding={"columns": [{"name": "âge", "mean": 0.1}]},
)
# GRAPH as format 1 wrote it, deflated. Never regenerate this: every release must open it.
FORMAT_1 = """
eNqlUsFKw0AQNVovfkWYcyhp0tZURP2PJMhkd9tGk41ssodSC/0R7wpevHr1T0T8Dme3tYRQqOBCMm/mvbzZ7M4SppUqsYEL
d+C5MMd6ThAmEQaTYTQcZ1GIkzAE4mTFRU3kiLDgsx2eCmy0smlAKSuwrm8llrYSQ6L9MBsYgyyRJjBI6c1zJVgjOGkapQVV
StGonJnuqJkRCskqnssZlZbAqkKX0louwbgbIXn7IpgJsJ+jpJrfH6zSFeWoFC6sPoYCM1HURnWZRxTiUUp7iAH5HTJqs+jn
kj80qqUY71HkTOwxKbG+t+VH+5sxHULouVsy5xtKW2oUbqq7IzNm06GlPDdI03R1dvSv5WzjcSc/tH71J53Y28bTP/Y77vC9
Q/t1WjY2cRynzRxYMYAH6CU0XGDGC6QuzFT4vsEfL+7309vX++vn+jmh2wXfP4e0c8TXLXzTgoTXV/RY/gdDEYcQ
"""


def assert_same(loaded, graph):
    assert np.array_equal(dense(loaded.features), dense(graph.features))
    assert sp.issparse(loaded.features) == sp.issparse(graph.features)
    assert np.array_equal(loaded.adjacency.toarray(), graph.adjacency.toarray())
    for field in ("labels", "masks"):
        assert np.array_equal(getattr(loaded, field), getattr(graph, field))
    for field in ("name", "class_names", "directed", "metric", "encoding"):
        assert getattr(loaded, field) == getattr(graph, field)
    assert loaded.ids is graph.ids is None or loaded.ids.tolist() == graph.ids.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"features": np.asfortranarray(FEATURES), "ids": np.array(list("abcde"))},
        {"features": sp.csr_array(FEATURES), "masks": None, "ids": None, "encoding": None},
        {
            "features": sp.csr_array((5, 3), dtype=np.float32),
            "adjacency": sp.csr_array((5, 5), dtype=np.float32),
            "directed": False,
        },
    ],
)
def test_every_field_survives(changes, monkeypatch):
    monkeypatch.setattr("dhgnn_cli.data.columns.TEXTS_PER_LINE", 2)
    graph = replace(GRAPH, **changes)
    storage.save_graph(graph)
    loaded = load_graph("MINE")
    assert_same(loaded, graph)
    assert vars(loaded)["hash"] == replace(loaded).hash == graph.hash


def test_a_file_of_format_1_still_opens(tmp_path):
    (tmp_path / "mine.graph").write_bytes(zlib.decompress(base64.b64decode(FORMAT_1)))
    assert_same(graphfile.read(tmp_path / "mine.graph"), GRAPH)


def test_dense_features_are_never_copied_and_edits_stay_in_memory():
    graph = replace(GRAPH, features=np.ones((5, 400_000), np.float32))
    tracemalloc.start()
    storage.save_graph(graph)
    loaded = load_graph("mine")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < graph.features.nbytes / 10
    loaded.features[0, 0] = 5
    assert load_graph("mine").features[0, 0] == 1


def test_one_long_id_costs_only_its_own_length():
    short = storage.save_graph(GRAPH).stat().st_size
    ids = np.array(["x" * 10_000, *"abcd"])
    assert storage.save_graph(replace(GRAPH, ids=ids), force=True).stat().st_size < short + 10_100


def test_replacing_needs_force_and_spares_a_graph_in_use():
    storage.save_graph(GRAPH)
    in_use, other = load_graph("mine"), replace(GRAPH, features=FEATURES + 1)
    with pytest.raises(UserError, match="--force"):
        storage.save_graph(other)
    assert_same(load_graph("mine"), GRAPH)
    storage.save_graph(other, force=True)
    assert_same(load_graph("mine"), other)
    assert_same(in_use, GRAPH)


def test_a_failed_replacement_loses_nothing(monkeypatch):
    path = storage.save_graph(GRAPH)

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(graphfile.os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        storage.save_graph(replace(GRAPH, metric="accuracy"), force=True)
    assert list(path.parent.iterdir()) == [path]
    assert_same(load_graph("mine"), GRAPH)


@pytest.mark.parametrize("name", ["", "../up", "a.npz", "-x", "a\n", "a" * 65, "Demo", "Cora_ML"])
def test_bad_and_reserved_names_are_refused_even_with_force(name):
    with pytest.raises(UserError, match=r"cannot name|built-in"):
        storage.check_name(name, None, force=True)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[:-4], "damaged"),
        (lambda content: b"", "damaged"),
        (lambda content: content.replace(b"\3\0\0\0", b"\x77\0\0\0"), "damaged"),
        (lambda content: content.replace(b'"format": 2', b'"format": 3'), "newer release"),
    ],
)
def test_an_unreadable_file_is_named(spoil, cause):
    path = storage.save_graph(GRAPH)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UserError, match=f"mine.graph.*{cause}"):
        load_graph("mine")


def test_own_graphs_stay_out_of_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("DHGNN_DATA_DIR")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name: tmp_path / "kept")
    assert storage.save_graph(GRAPH) == tmp_path / "kept/graphs/mine.graph"
    assert storage.download_path("texas", None) == tmp_path / "cache/downloads/texas.graph"
    assert storage.save_graph(GRAPH, tmp_path) == tmp_path / "graphs/mine.graph"
