"""Time and peak memory of `dhgnn import`: python benchmarks/import_scale.py EDGES..."""

import sys
import tempfile
from itertools import product
from pathlib import Path

import duckdb
from measure import DHGNN, measure, print_header, print_row


def write_tables(folder: Path, edges: int, values: bool = False) -> None:
    """Random edges among a tenth as many nodes, with text ids, two features and a label."""
    nodes = edges // 10
    more = """, hash(range) % 99999 / 100 AS amount, 'kind' || range % 5 AS type,
        TIMESTAMP '2024-01-01' + to_seconds(range) AS date"""
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.sql(
            f"""SELECT 'user-' || hash(2 * range) % {nodes} || '@example' AS source,
            'user-' || hash(2 * range + 1) % {nodes} || '@example' AS target
            {more if values else ""} FROM range({edges})"""
        ).write_csv(str(folder / "edges.csv"))
        db.sql(
            f"""SELECT 'user-' || range || '@example' AS id, hash(range) % 9999 / 100 AS score,
            'town' || range % 50 AS town, 'role' || range % 7 AS role FROM range({nodes})"""
        ).write_csv(str(folder / "nodes.csv"))


if __name__ == "__main__":
    print_header("Edges", "Edge columns", "Seconds", "Peak, GB")
    sizes = map(int, sys.argv[1:] or ["1000000", "10000000"])
    for edges, values in product(sizes, (False, True)):
        with tempfile.TemporaryDirectory() as folder:
            write_tables(Path(folder), edges, values)
            tables = [f"--{name}={folder}/{name}.csv" for name in ("edges", "nodes")]
            done = measure(*DHGNN, "import", "big", *tables, "--label=role", "--data-dir", folder)
        peak = done.megabytes * 2**20 / 1e9
        print_row(f"{edges:,}", 3 * values, f"{done.seconds:.1f}", f"{peak:.1f}")
