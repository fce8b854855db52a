import gzip
import os
import signal
import threading
import time
from pathlib import Path

import duckdb
import numpy as np
import pytest
import scipy.sparse as sp

from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.tables.limits import LIMITS

EDGES = "source,target\n007,7\n7,NA\nNA,null\nnull,9007199254740993123\n"
NODES = (
    "id,x,hue,y\nnull,0.5,red,a\n007,2.5,NA,b\n7,,red,a\nNA,0.5,,\n9007199254740993123,2.5,red,b\n"
)


@pytest.fixture
def run(dhgnn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*flags, edges=EDGES, nodes=NODES, status=0):
        for kind, content in {"edges": edges, "nodes": nodes}.items():
            if content is not None:
                path = Path(f"{kind}[1]*'.csv")
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                flags += (f"--{kind}", path)
        return dhgnn("import", "g", "--json", *flags, status=status)

    return run


def assert_is_the_clean_graph():
    graph = load_graph("g")
    assert graph.ids.tolist() == ["null", "007", "7", "NA", "9007199254740993123"]
    assert np.transpose(graph.adjacency.nonzero()).tolist() == [[0, 4], [1, 2], [2, 3], [3, 0]]
    expected = [[-1, 0, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1], [-1, 0, 0, 0], [1, 0, 0, 1]]
    assert graph.features.tolist() == expected
    assert (graph.class_names, graph.labels.tolist()) == (("a", "b"), [0, 1, 0, -1, 1])


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": lambda text: text,
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "quoted": each_line(lambda line: '"' + line.replace(",", '",  "') + '"'),
    "padded": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n\n  \n,\n", 2),
    "title": lambda text: "My export, 2024\n\n" + text,
    "trailing separator": each_line(lambda line: line + ","),
    "commented header": lambda text: "# " + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(run, save):
    run("--label", "Y", edges=save(EDGES), nodes=save(NODES))
    assert_is_the_clean_graph()


@pytest.mark.parametrize(
    "edges",
    [
        "#a list\n  007   7\n7\tNA\n# more\nNA null # why\nnull 9007199254740993123 \n",
        "TARGET,w,Source\n7,1,007\nNA,1,7\nnull,1,NA\n9007199254740993123,1,null\n",
        EDGES.replace("source,target", "who,whom"),
        EDGES.split("\n", 1)[1],
    ],
)
def test_edge_lists_and_a_node_table_without_a_header(run, edges):
    run("--label", "4", edges=edges, nodes=NODES.split("\n", 1)[1])
    assert_is_the_clean_graph()


def test_parquet(run):
    Path("n.csv").write_text(NODES)
    duckdb.sql("COPY (FROM read_csv('n.csv')) TO 'n.parquet'")
    run("--label", "y", nodes=Path("n.parquet").read_bytes())
    assert_is_the_clean_graph()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"nodes": NODES + "\n7,1,red,a\n"}, "line 8, column 'id': the id '7' is a duplicate"),
        ({"nodes": NODES + "8,1\n"}, "line 7: the row has too few"),
        ({"nodes": NODES + "8,0,5,red,\n"}, "line 7: the row has too many"),
        ({"edges": EDGES + "\n1,2,3,4\n"}, "line 7: the row has too many"),
        ({"edges": EDGES + '1,"2\n3,4\n'}, "quote"),
        ({"edges": EDGES + '"1,2\n3,4\n'}, "line 6: a quote is never closed"),
        ({"nodes": NODES + "Total,6,,\n"}, "row of totals"),
        ({"edges": "source\n7\nNA\n"}, "one column"),
        ({"edges": EDGES + "1,\n"}, "line 6, column 'target': the id is empty"),
        ({"edges": EDGES + EDGES}, "line 6, column 'source': the header is repeated"),
        ({"nodes": NODES + "8,-inf,red,a\n"}, "line 7, column 'x': '-inf' is infinite"),
        ({"nodes": NODES + "8,1O,red,a\n"}, "line 7, column 'x': '1O' is not a plain number"),
        ({"nodes": "id;x;y\n7;1,250;a\nNA;2,500;b\n"}, "--decimal"),
        ({"edges": "source,target\n70,80\n"}, "compared as text"),
        ({"edges": "#a #b\nc #a\n7 NA\n"}, "--no-comments"),
        ({"edges": (EDGES + "é,7\n").encode("cp1252")}, "--encoding"),
        ({"edges": ""}, "no rows"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, files, message):
    run("--label", "y")
    assert message in run("--label", "y", "--force", **files, status=2).err
    assert_is_the_clean_graph()


def test_summary_and_force(run):
    edges = "from,to,weight\n7,NA,1\nNA,7,2\n7,7,1\n7,new,1\n"
    found = run("--undirected", edges=edges).json
    keys = ("nodes", "edges", "duplicate_edges", "self_loops", "isolated_nodes", "missing_ids")
    assert [found[key] for key in keys] == [6, 3, 1, 1, 3, 1]
    assert [c["role"] for c in found["columns"][:3]] == ["source", "target", "weight"]
    assert "--force" in run(status=2).err


def test_values_spelled_alike_are_pointed_out(run):
    notes = run(nodes=NODES + "8,1,Red.,a\n").json["notes"]
    assert "'hue' has separate values spelled alike: 'red', 'Red.'." in notes


def test_grouped_digits_and_named_gaps(run):
    run(nodes="id;x\n7;1.000,5\nNA;n/a\n007;3 000,5\n")
    assert load_graph("g").features[:3].tolist() == [[-1, 0], [0, 1], [1, 0]]


def test_an_ambiguous_header_takes_a_flag(run):
    files = {"edges": "ann,bob\ncy,di\n", "nodes": None}
    assert "--no-edges-header" in run(**files, status=2).err
    assert run("--no-edges-header", **files).json["structural_features"]
    graph = load_graph("g")
    assert (graph.ids.tolist(), graph.features.shape) == (["cy", "di", "ann", "bob"], (4, 0))


@pytest.mark.parametrize(("labels", "metric"), [("aaab", "auc"), ("abab", "accuracy")])
def test_split_and_metric(run, labels, metric):
    rows = zip(["7", "NA", "007", "null"], labels, ["Train", "test", "valid", ""], strict=True)
    nodes = "id,y,part\n" + "\n".join(map(",".join, rows))
    run("--label", "y", "--split", "part", nodes=nodes)
    graph = load_graph("g")
    assert np.argwhere(graph.masks).tolist() == [[0, 0, 0], [0, 1, 2], [0, 2, 1]]
    assert (graph.metric, graph.features.shape[1]) == (metric, 0)


@pytest.mark.parametrize("file", ["x.npy", "x.npz"])
def test_feature_matrix(run, file):
    matrix = np.arange(10.0).reshape(5, 2)
    np.save("x.npy", matrix)
    sp.save_npz("x.npz", sp.csr_array(matrix))
    run("--features", file, edges="0 4\n3 1\n", nodes=None)
    assert load_graph("g").features.tolist() == matrix.tolist()


def test_the_node_task_without_labels_is_refused_before_any_race(dhgnn, tmp_path):
    (tmp_path / "edges").write_text("source,target\n1,2\n2,3\n")
    dhgnn("import", "g", "--edges", tmp_path / "edges")
    assert dhgnn("train", "--dataset", "g", status=2).err.startswith("Error: The node task needs")


def test_too_many_cells_are_refused_before_the_rows_are_parsed(dhgnn, tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "cells", 50)
    (tmp_path / "wide").write_text("source,target,weight\n" + "1,2,3\n" * 40 + '4,"never closed\n')
    assert "50 cells" in dhgnn("import", "g", "--edges", tmp_path / "wide", status=2).err


def test_a_file_past_the_limit_is_refused_unread(dhgnn, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(4 * 2**30 + 1)
    assert "limit" in dhgnn("import", "g", "--edges", tmp_path / "big", status=2).err


def test_ewt_tables_give_the_graph_of_the_npz(dhgnn, mirror):
    folder = mirror / "csv/ewt"
    files = ["--edges", folder / "edges.csv", "--nodes", folder / "nodes.csv"]
    dhgnn("import", "words", *files, "--label", "role")
    ours, theirs = load_graph("words"), load_graph(str(mirror / "ewt.npz"))
    assert (ours.adjacency != theirs.adjacency).nnz == 0

    def indicators(graph):
        return sorted(map(tuple, graph.features.T.tolil().rows))

    assert indicators(ours) == indicators(theirs)


@pytest.mark.posix
def test_ctrl_c_inside_a_query_ends_quietly_and_stores_nothing(run, monkeypatch):
    def interrupted(edges, *_):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        edges.table.db.execute("SELECT sum(hash(range)) FROM range(1e8::BIGINT)").fetchall()
        time.sleep(10)

    monkeypatch.setattr("dhgnn_cli.data.tables.build.number_nodes", interrupted)
    assert "Traceback" not in run(status=130).err
    assert not list(Path("data").glob("*.graph"))


def test_the_graph_remembers_the_files_that_it_came_from(run):
    files = run().json["files"]
    paths = tuple(str(Path.cwd() / f"{kind}[1]*'.csv") for kind in ("edges", "nodes"))
    assert load_graph("g").sources == paths == tuple(file["path"] for file in files.values())
