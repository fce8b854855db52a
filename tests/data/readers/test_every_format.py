"""Random graphs, written by networkx, pandas and SciPy, through the real `import`."""

import gzip
import json
import random
import re
import zipfile
from pathlib import Path

import networkx as nx
import pytest
import scipy.io

from dhgnn_cli.cli.app import main
from dhgnn_cli.data.load import load_graph

NAMES = ["{}", "00{}", "Zoë's a&b, <{}>"]


def random_graph(seed, names):
    """Connected but for two isolated nodes, with weights, a self-loop, an age and a class."""
    draw = random.Random(seed)
    nodes = draw.randint(20, 40)
    graph = nx.gnm_random_graph(nodes, 3 * nodes, seed=seed, directed=seed % 2 == 0)
    graph.add_edges_from([(0, 0), *zip(range(nodes - 1), range(1, nodes), strict=True)])
    graph.add_nodes_from([nodes, nodes + 1])
    for _, _, data in graph.edges(data=True):
        data["weight"] = draw.choice([-2.5, 0.25, 1.0, 3.0, 1e-5])
    for node, data in graph.nodes(data=True):
        data.update(age=draw.randint(1, 90), role=("staff", "guest")[node % 2])
    return nx.relabel_nodes(graph, names.format)


def frame(write):
    return lambda graph, path: write(nx.to_pandas_edgelist(graph), path)


def as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


def matrix_market(graph, path):
    symmetry = "general" if graph.is_directed() else "symmetric"
    with path.open("wb") as file:
        scipy.io.mmwrite(file, nx.to_scipy_sparse_array(graph), symmetry=symmetry)


def pajek(graph, path):
    # networkx writes only those attributes that are text.
    graph = graph.copy()
    nx.set_node_attributes(graph, {node: str(age) for node, age in graph.nodes(data="age")}, "age")
    nx.write_pajek(graph, path)


# Each format's writer, and what it holds beside the edges.
WHOLE = {"weights", "direction", "isolated nodes", "attributes"}
FORMATS = {
    "graphml": (nx.write_graphml, WHOLE),
    "gexf": (nx.write_gexf, WHOLE),
    "gml": (nx.write_gml, WHOLE),
    "pajek": (pajek, WHOLE),
    "node-link": (as_json(lambda graph: nx.node_link_data(graph, edges="links")), WHOLE),
    "adjacency-json": (as_json(nx.adjacency_data), WHOLE),
    "cytoscape": (as_json(nx.cytoscape_data), WHOLE),
    "mtx": (matrix_market, WHOLE - {"attributes"}),
    "adjlist": (
        lambda graph, path: nx.write_adjlist(graph, path, delimiter="\t"),
        {"isolated nodes"},
    ),
    "csv": (frame(lambda table, path: table.to_csv(path, index=False)), {"weights"}),
    "csv-with-index": (frame(lambda table, path: table.to_csv(path, sep="\t")), {"weights"}),
    "parquet": (frame(lambda table, path: table.to_parquet(path)), {"weights"}),
    "jsonl": (
        frame(lambda table, path: table.to_json(path, orient="records", lines=True)),
        {"weights"},
    ),
    "xlsx": (
        frame(lambda table, path: table.to_excel(path, index=False, engine="openpyxl")),
        {"weights"},
    ),
}


def written(format, graph, packing=None):
    """The name has no suffix, since the content must decide."""
    path = Path("graph")
    FORMATS[format][0](graph, path)
    content = path.read_bytes()
    if packing == "gzip":
        path.write_bytes(gzip.compress(content))
    elif packing == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("graph", content)
    return path


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format", FORMATS)
def test_a_graph_comes_back_from_every_format(dhgnn, format, seed):
    holds = FORMATS[format][1]
    graph = random_graph(seed, NAMES[seed])
    packing = None if format in ("xlsx", "parquet") else (None, "gzip", "zip")[seed % 3]
    path = written(format, graph, packing)
    if format == "mtx":
        graph = nx.relabel_nodes(graph, {node: str(row) for row, node in enumerate(graph, 1)})
    if "isolated nodes" not in holds:
        graph.remove_nodes_from(list(nx.isolates(graph)))
    flags = ["--label", "role"] if "attributes" in holds else []
    flags += [] if "direction" in holds or graph.is_directed() else ["--undirected"]
    dhgnn("import", "g", "--edges", path, *flags)

    found = load_graph("g")
    ids = found.ids.tolist()
    assert (sorted(ids), found.directed) == (sorted(graph), graph.is_directed())
    assert (found.adjacency != nx.to_scipy_sparse_array(graph, ids, weight=None)).nnz == 0
    if "weights" in holds:
        table = found.edge_table
        given = [graph.edges[ids[u], ids[v]]["weight"] for u, v in table.ends.T]
        assert len(given) == graph.number_of_edges()
        assert [(c.name, c.values.tolist()) for c in table.columns] == [(table.weight, given)]
    if "attributes" in holds:
        assert [found.class_names[c] for c in found.labels] == [graph.nodes[n]["role"] for n in ids]
        ages = [graph.nodes[node]["age"] for node in ids]
        assert [(c.name, c.values.tolist()) for c in found.columns] == [("age", ages)]


TOKENS = [
    b"",
    b'"',
    b"[",
    b"]",
    b"{}",
    b"[]",
    b"null",
    b"<",
    b"\n",
    b"-1",
    b"9" * 30,
    b"\0",
    b"\xff",
]


def mutated(content, draw):
    """Cut off, with a bit flipped, or with a word or a line dropped, doubled or replaced."""
    place, way = draw.randrange(len(content)), draw.randrange(6)
    if way == 0:
        return content[:place]
    if way == 1:
        flipped = content[place] ^ 1 << draw.randrange(8)
        return content[:place] + bytes([flipped]) + content[place + 1 :]
    pieces = re.split(rb"(\w+)" if way < 5 else rb"(.*\n)", content)
    # The declarations are at the start, and so is most that can go wrong.
    place = int(len(pieces) * draw.random() ** 3)
    pieces[place] = draw.choice([*TOKENS, pieces[place] * 2, *draw.choices(pieces, k=5)])
    return b"".join(pieces)


@pytest.mark.parametrize("format", FORMATS)
def test_a_mutated_file_gives_a_graph_or_a_clear_error(format, capsys):
    draw = random.Random(format)
    path = written(format, random_graph(0, "{}"))
    content = path.read_bytes()
    for _ in range(8):
        changed = mutated(content, draw)
        path.write_bytes(
            mutated(gzip.compress(changed, mtime=0), draw) if draw.random() < 0.1 else changed
        )
        with pytest.raises(SystemExit) as stop:
            main(["import", "g", "--edges", str(path), "--force"])
        message = capsys.readouterr().err
        if stop.value.code:
            assert stop.value.code == 2 and "graph" in message, message
        else:
            assert 0 < load_graph("g").edges < 400
