"""Random graphs come back as they were written, and a damaged file never ends in a traceback."""

import io
import random
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from importing import edges_of, graph_of, table

from dhgnn_cli.errors import UserError


def written(write, *arguments, **keywords):
    file = io.BytesIO()
    write(*arguments, file, **keywords)
    return file.getvalue()


def savetxt(array, **keywords):
    return written(lambda file: np.savetxt(file, array, **keywords))


WRITERS = {
    "edgelist": lambda graph: written(nx.write_edgelist, graph),
    "bare edgelist": lambda graph: written(nx.write_edgelist, graph, data=False, delimiter="\t"),
    "weighted edgelist": lambda graph: written(nx.write_weighted_edgelist, graph),
    "csv": lambda graph: nx.to_pandas_edgelist(graph).to_csv().encode(),
    "semicolons": lambda g: nx.to_pandas_edgelist(g).to_csv(sep=";", decimal=",").encode(),
    "parquet": lambda graph: nx.to_pandas_edgelist(graph).to_parquet(),
    "numbered columns": lambda graph: pd.DataFrame(list(graph.edges)).to_csv().encode(),
    "pandas matrix": lambda graph: nx.to_pandas_adjacency(graph).to_csv().encode(),
    "numpy matrix": lambda graph: savetxt(nx.to_numpy_array(graph)),
    "savetxt": lambda graph: savetxt(list(graph.edges)),
    "edge_index": lambda graph: savetxt(np.transpose(list(graph.edges)), fmt="%d"),
}


def random_graph(seed):
    draw = random.Random(seed)
    nodes = draw.randint(6, 40)
    graph = nx.gnm_random_graph(nodes, draw.randint(nodes, 4 * nodes), seed, directed=True)
    for *_, values in graph.edges(data=True):
        values["weight"] = draw.randint(1, 5) if seed % 2 else round(draw.uniform(0.1, 9), 2)
    return graph


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_random_graph_comes_back(write):
    for graph in map(random_graph, range(3)):
        found = graph_of(write(graph))
        assert edges_of(found) == sorted(graph.edges)
        if rows := found.edge_table:
            ends = found.ids[rows.ends].T.astype(int).tolist()
            weights = [graph.edges[a, b]["weight"] for a, b in ends]
            assert rows.column(rows.weight).values.tolist() == weights


SCRAPS = [b"", b'"', b",", b"\n", b";", b" ", b"\t", b"#", b"%", b"{", b"[", b"->", b"\xff", b"\\N"]
SCRAPS += [b"1e999", b"-", b".", b"'", b"NaN", b"\n\n", b"\r", "²٣".encode(), b"9" * 30]
NODE_TABLE = table(
    x=["$1,5", "$2"], day=["31.01.2024"], v=["[1, 2]"], y=["a;b", "b"], g=range(5)
).encode()


def mutated(content, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(min(len(content), draw.choice([40, 10**6])) + 1)
        stop = start + draw.choice([0, 0, 1, 1, 5, 10**6])
        content = content[:start] + draw.choice(SCRAPS) + content[stop:]
    return content


def import_damaged(seed):
    draw = random.Random(seed)
    edges = draw.choice(list(WRITERS.values()))(random_graph(seed))
    if seed % 3:
        return graph_of(mutated(edges, draw), bipartite=seed % 5 == 0)
    return graph_of(edges, mutated(NODE_TABLE, draw), label="y", group="g")


def test_a_damaged_file_gives_a_graph_or_an_error():
    graphs = []
    for seed in range(40):
        with suppress(UserError):
            graphs.append(import_damaged(seed))
    assert 0 < len(graphs) < 40
    for graph in graphs:
        assert len(graph.ids) == len(graph.labels) == graph.features.shape[0] == graph.nodes
