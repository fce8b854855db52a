"""CPU time and peak memory of `dhgnn import`: python benchmarks/import_scale.py EDGES..."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb


def write_tables(folder: Path, edges: int) -> None:
    """Random edges among a tenth as many nodes, with text ids, two features and a label."""
    nodes = edges // 10
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.sql(
            f"""SELECT 'user-' || hash(2 * range) % {nodes} || '@example' AS source,
            'user-' || hash(2 * range + 1) % {nodes} || '@example' AS target FROM range({edges})"""
        ).write_csv(str(folder / "edges.csv"))
        db.sql(
            f"""SELECT 'user-' || range || '@example' AS id, hash(range) % 9999 / 100 AS score,
            'town' || range % 50 AS town, 'role' || range % 7 AS role FROM range({nodes})"""
        ).write_csv(str(folder / "nodes.csv"))


def measure(edges: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder), edges)
        flags = "import big --edges edges.csv --nodes nodes.csv --label role --data-dir ."
        start = time.perf_counter()
        command = [sys.executable, "-m", "dhgnn_cli", *flags.split()]
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The import failed.")
    return (
        f"{edges:,} edges: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{time.perf_counter() - start:.1f} s in all, {usage.ru_maxrss / 2**20:.2f} GiB at most"
    )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["1000000", "10000000"]:
        print(measure(int(size)))
