import hashlib
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from graph_files import EDGES, FEATURES, dense, masks_file
from rich.console import Console

from dhgnn_cli.cli import render
from dhgnn_cli.data import catalog, download
from dhgnn_cli.data.catalog import CATALOG, Entry
from dhgnn_cli.data.load import load_graph

GOOD = masks_file()
SHA256 = f"sha256:{hashlib.sha256(GOOD).hexdigest()}"
TINY = {
    "dataset": "tiny",
    "nodes": 5,
    "edges": 5,
    "features": 2,
    "classes": 3,
    "edge_homophily": 0.4,
    "directed": True,
}


class Handler(BaseHTTPRequestHandler):
    """Gives a path's answers in turn, and its last one from then on."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.before_answer()
        answers = self.server.answers.get(self.path, [404])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if isinstance(answer, int):
            self.send_error(answer)
        elif answer != "hang up":
            body = GOOD if answer == "cut off" else answer
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if answer == "cut off" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every address in the catalogue points here, and it gains a graph named tiny."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.asked, server.answers = [], {"/tiny.npz": [GOOD]}
        server.before_answer = lambda: None
        for name, entry in CATALOG.items():
            monkeypatch.setitem(CATALOG, name, replace(entry, url=server.url))
        tiny = Entry("tiny.npz", server.url, (5, 5, 2, 3), (SHA256,), directed=True)
        monkeypatch.setitem(CATALOG, "tiny", tiny)
        monkeypatch.setattr(download, "PAUSES", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


def describe_tiny(**changes):
    CATALOG["tiny"] = replace(CATALOG["tiny"], **changes)


def cached(tmp_path):
    return [path.name for path in (tmp_path / "data").rglob("*") if path.is_file()]


def test_a_graph_is_downloaded_once_and_shown_as_table_1(dhgnn, server):
    assert dhgnn("fetch", "TINY", "--json").json == {"datasets": [TINY], "failed": []}
    rows = [line.split() for line in dhgnn("fetch", "tiny").out.splitlines()]
    assert ["#Classes", "3"] in rows
    assert ["Edge", "hom.", "0.400"] in rows
    assert server.asked == ["/tiny.npz"]


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (404, "404 Not Found", 1),
        (503, "503", 3),
        ("hang up", "no answer", 3),
        ("cut off", "cut off", 3),
        (b"", "sent nothing", 3),
        (b"\n<!DOCTYPE html><p>Quota exceeded", "HTML page", 1),
        (GOOD[:-1] + b"x", "checksum", 3),
    ],
    ids=range(7),
)
def test_a_fault_is_explained_and_caches_nothing(dhgnn, server, tmp_path, answer, cause, requests):
    server.answers["/tiny.npz"] = [answer]
    message = dhgnn("fetch", "tiny", status=2).err
    assert cause in message
    assert f"Download {server.url}tiny.npz by hand, then run: dhgnn fetch tiny --from" in message
    assert (len(server.asked), cached(tmp_path)) == (requests, [])


def test_no_network(dhgnn, server):
    server.shutdown()
    server.server_close()
    assert "is the network up?" in dhgnn("fetch", "tiny", status=2).err


def test_a_retry_starts_afresh(dhgnn, server):
    server.answers["/tiny.npz"] = [GOOD + b"more", "cut off", GOOD]
    assert dhgnn("fetch", "tiny", "--json").json["datasets"] == [TINY]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD[:-50], "Cannot read the file"),
        (masks_file(edges=EDGES[:4]), "4 edges instead of 5"),
        (masks_file(edges=np.vstack([EDGES, EDGES[:, ::-1]])), "holds an undirected graph"),
    ],
    ids=range(3),
)
def test_without_a_checksum_the_content_is_verified(dhgnn, server, tmp_path, content, cause):
    describe_tiny(checksums=())
    server.answers["/tiny.npz"] = [content]
    assert cause in dhgnn("fetch", "tiny", status=2).err
    assert cached(tmp_path) == []


@pytest.mark.parametrize(("published", "status"), [(7, 0), (5, 0), (6, 2)])
def test_a_published_count_may_include_repeated_edges(dhgnn, server, published, status):
    describe_tiny(checksums=(), counts=(5, published, 2, 3))
    server.answers["/tiny.npz"] = [masks_file(edges=np.vstack([EDGES, EDGES[:2]]))]
    assert dhgnn("fetch", "tiny", "--json", status=status).json["datasets"] == [TINY][status:]


@pytest.mark.parametrize("name", ["genius", "pokec"])
def test_a_copy_cached_as_directed_becomes_undirected_and_says_so(dhgnn, server, name):
    entry = replace(CATALOG[name], counts=(5, None, 2, 3), checksums=(), file="tiny.npz")
    CATALOG[name] = replace(entry, directed=True)
    assert load_graph(name).adjacency.nnz == 5
    CATALOG[name] = entry
    assert "now undirected" in dhgnn("fetch", name).err
    assert "now undirected" not in dhgnn("fetch", name).err
    assert (load_graph(name).adjacency.nnz, len(server.asked)) == (9, 1)


def test_any_one_checksum_will_do_and_may_be_a_git_blob_id(dhgnn, server):
    # `git hash-object` gives this id for "hello\n", which then fails only as a graph.
    describe_tiny(checksums=("git:ce013625030ba8dba906f756967f9e9ca394464a", SHA256))
    server.answers["/tiny.npz"] = [b"hello\n", GOOD]
    assert "neither an npz" in dhgnn("fetch", "tiny", status=2).err
    dhgnn("fetch", "tiny")


def test_the_catalogue_sets_direction_metric_and_binary_features():
    describe_tiny(directed=False, metric="auc", binarise=True)
    for graph in (load_graph("tiny"), load_graph("tiny")):
        assert (graph.directed, graph.adjacency.nnz, graph.metric) == (False, 9, "auc")
        assert np.array_equal(dense(graph.features), FEATURES > 0)


def test_failures_are_named_and_the_rest_still_fetched(dhgnn):
    finished = dhgnn("fetch", "texas", "tiny", "texsa", "--json", status=2)
    assert finished.json["datasets"] == [TINY]
    assert [failure["dataset"] for failure in finished.json["failed"]] == ["texas", "texsa"]
    assert "Could not fetch texas" in finished.err
    assert "Did you mean 'texas'?" in finished.err


def test_no_name_means_the_papers_five(dhgnn):
    failed = dhgnn("fetch", "--json", status=2).json["failed"]
    assert tuple(failure["dataset"] for failure in failed) == catalog.PAPER


@pytest.mark.parametrize("kind", ["folder", "file-url", "http"])
def test_a_mirror_comes_before_upstream(dhgnn, server, tmp_path, monkeypatch, kind):
    (tmp_path / "tiny.npz").write_bytes(GOOD)
    server.answers["/mirror/tiny.npz"] = [GOOD]
    places = {"folder": str(tmp_path), "file-url": tmp_path.as_uri(), "http": f"{server.url}mirror"}
    monkeypatch.setenv("DHGNN_MIRROR", places[kind])
    dhgnn("fetch", "tiny")
    assert "/tiny.npz" not in server.asked


def test_a_bad_mirror_is_reported_and_passed_over(dhgnn, tmp_path, monkeypatch):
    (tmp_path / "tiny.npz").write_bytes(GOOD[:-1])
    monkeypatch.setenv("DHGNN_MIRROR", str(tmp_path))
    finished = dhgnn("fetch", "tiny", "--json")
    assert finished.json["datasets"] == [TINY]
    assert "checksum does not match" in finished.err


def test_a_file_supplied_by_hand_is_verified_and_nothing_downloaded(dhgnn, server, tmp_path):
    (tmp_path / "tiny.npz").write_bytes(GOOD)
    (tmp_path / "bad").write_bytes(GOOD[1:])
    dhgnn("fetch", "tiny", "--from", tmp_path)
    dhgnn("fetch", "tiny", "--from", tmp_path / "tiny.npz")
    assert "checksum" in dhgnn("fetch", "tiny", "--from", tmp_path / "bad", status=2).err
    assert "only one dataset" in dhgnn("fetch", "--from", tmp_path / "bad", status=2).err
    assert "no file or folder" in dhgnn("fetch", "--from", tmp_path / "gone", status=2).err
    assert "is not one" in dhgnn("fetch", "demo", "--from", tmp_path, status=2).err
    assert (load_graph("tiny").edges, server.asked) == (5, [])


def test_a_damaged_cache_is_fetched_again(dhgnn, tmp_path):
    dhgnn("fetch", "tiny")
    (tmp_path / "data/downloads/tiny.graph").write_bytes(b"{")
    assert dhgnn("fetch", "tiny", "--json").json["datasets"] == [TINY]


def test_two_fetches_at_once(server, tmp_path):
    server.before_answer = threading.Barrier(2, timeout=20).wait
    with ThreadPoolExecutor(2) as pool:
        hashes = {graph.hash for graph in pool.map(load_graph, ["tiny", "tiny"])}
    assert hashes == {replace(load_graph("tiny")).hash}
    assert (len(server.asked), cached(tmp_path)) == (2, ["tiny.graph"])


def test_a_terminal_gets_a_progress_bar(dhgnn, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    monkeypatch.setattr(render, "stderr", Console(file=screen, force_terminal=True))
    assert dhgnn("fetch", "tiny", "--json").json["datasets"] == [TINY]
    assert f"{len(GOOD) / 1000:.1f}/{len(GOOD) / 1000:.1f} kB" in screen.getvalue()


def test_measures_of_the_built_in_graph(dhgnn):
    finished = dhgnn("fetch", "demo", "--measures", "--json")
    measures = finished.json["datasets"][0]["measures"]
    assert measures["edge"] == pytest.approx(0.05, abs=0.001)
    assert "built-in synthetic" in finished.err
    rows = [line.split() for line in dhgnn("fetch", "demo", "--measures").out.splitlines()]
    assert ["Informativeness", f"{measures['informativeness']:.3f}"] in rows
