"""Time and peak memory of `dhgnn import` in each format: python benchmarks/formats.py [EDGES...]

Then, for each limit, the time and memory that it takes to refuse a packed file just beyond it.
"""

import gzip
import json
import sys
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import DHGNN, measure, print_header, print_row

FILES = {
    "CSV": "edges.csv",
    "Zip of a CSV": "edges.zip",
    "JSON lines": "edges.jsonl",
    "xlsx": "edges.xlsx",
    "Matrix Market": "graph.mtx",
    "Adjacency list": "graph.adjlist",
    "Node-link JSON": "graph.json",
    "Pajek": "graph.net",
    "GML": "graph.gml",
    "GraphML": "graph.graphml",
    "GEXF": "graph.gexf",
}
STARTS = {
    "GraphML": "<graphml>",
    "GEXF": "<gexf>",
    "GML": "graph [",
    "Pajek": "*Vertices 2",
    "an adjacency list": "#\n# GMT \n#",
    "Matrix Market": "%%MatrixMarket matrix",
    "JSON": '{"nodes": [',
    "JSON lines": '{"a": 1}\n{"a": 2}',
    "xlsx": "",
    "a packed table": "a,b",
}
# Runs the command with 2 GiB of data at most, and succeeds only if it is refused for its size.
CAPPED = """import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
sys.exit(None if done.returncode == 2 and "limit" in done.stderr else done.stderr or "accepted")"""


def write_graph(folder: Path, edges: int) -> None:
    """Random weighted edges among a tenth as many nodes, as each format's usual library writes."""
    import networkx as nx
    import scipy.io

    graph = nx.gnm_random_graph(edges // 10, edges, seed=0, directed=True)
    for source, target, data in graph.edges(data=True):
        data["weight"] = (source + target) % 99 / 4 + 1
    table = nx.to_pandas_edgelist(graph)
    table.to_csv(folder / "edges.csv", index=False)
    table.to_csv(folder / "edges.zip", index=False)
    table.to_json(folder / "edges.jsonl", orient="records", lines=True)
    table.to_excel(folder / "edges.xlsx", index=False)
    scipy.io.mmwrite(folder / "graph.mtx", nx.to_scipy_sparse_array(graph))
    (folder / "graph.json").write_text(json.dumps(nx.node_link_data(graph, edges="links")))
    for suffix in ("adjlist", "gml", "graphml", "gexf"):
        getattr(nx, f"write_{suffix}")(graph, folder / f"graph.{suffix}")
    nx.write_pajek(graph, folder / "graph.net")


def write_too_much(folder: Path) -> dict[str, int]:
    from dhgnn_cli.data.readers.files import LIMITS

    blanks = b" " * 2**20
    for name, limit in LIMITS.items():
        start = STARTS[name].encode() + b"\n"
        if name not in ("xlsx", "a packed table"):
            (folder / name).write_bytes(
                gzip.compress(start) + gzip.compress(blanks) * (limit >> 20)
            )
            continue
        with (
            zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(
                "xl/workbook.xml" if name == "xlsx" else "e", "w", force_zip64=True
            ) as file,
        ):
            file.writelines([start, *[blanks] * (limit >> 20)])
    return LIMITS


def elsewhere(function, *arguments):
    """A child's peak memory starts at its parent's, so the parent must stay small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def importing(file: Path) -> list[object]:
    return [*DHGNN, "import", "g", "--edges", file, "--force", "--json", "--data-dir", file.parent]


if __name__ == "__main__":
    print_header("Format", "Edges", "File, MB", "Seconds", "Peak, MB")
    for edges in map(int, sys.argv[1:] or ["50000", "500000"]):
        with tempfile.TemporaryDirectory() as folder:
            elsewhere(write_graph, Path(folder), edges)
            for name, file in FILES.items():
                done = measure(*importing(path := Path(folder, file)))
                assert json.loads(done.output)["edges"] == edges, name
                figures = (path.stat().st_size / 1e6, done.seconds)
                print_row(name, f"{edges:,}", *(f"{x:.1f}" for x in figures), round(done.megabytes))
    print()
    print_header("Refused", "Beyond, MiB", "Seconds", "Peak, MB")
    with tempfile.TemporaryDirectory() as folder:
        for name, limit in elsewhere(write_too_much, Path(folder)).items():
            done = measure(sys.executable, "-c", CAPPED, *importing(Path(folder, name)))
            print_row(name, f"{limit >> 20:,}", f"{done.seconds:.1f}", round(done.megabytes))
