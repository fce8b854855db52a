"""Seconds for every command as a whole process, on a small graph and one ten times larger.

python benchmarks/commands.py
"""

import os
import tempfile
from pathlib import Path

from import_scale import write_tables
from measure import DHGNN, measure, print_header, print_row

SIZES = (2_000, 20_000)
BRIEF = "--dataset g --recipe default --splits 0 --set epochs=10"
COMMANDS = [
    "--help",
    "list",
    "generate g --nodes NODES --degree 10 --features 64 --skew 0.6",
    "import tables --edges edges.csv --nodes nodes.csv --label role",
    "homophily --dataset g --hops 5",
    "train --dataset g --recipe default --splits 0 --set epochs=1",
    f"train {BRIEF}",
    f"train {BRIEF} --task link",
    f"train {BRIEF} --batch-size 1000 --set layers=2",
    "predict --dataset g --out classes.csv",
    "predict --dataset g --embeddings --out vectors.parquet",
    "predict --dataset g --top-k 10 --out links.csv",
    "gates --dataset g",
    f"tune {BRIEF} --trials 3",
    f"ablate {BRIEF}",
    f"sweep {BRIEF} --vary layers=1,2",
    "report",
    "report --format latex --out report",
]


def timings(nodes: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(DHGNN_DATA_DIR="data", DHGNN_RUNS_DIR="runs")
        write_tables(Path(folder), 10 * nodes)
        runs = [measure(*DHGNN, *line.replace("NODES", str(nodes)).split()) for line in COMMANDS]
        os.chdir(Path(__file__).parent)
    return [f"{run.seconds:.1f}" for run in runs]


if __name__ == "__main__":
    columns = [timings(nodes) for nodes in SIZES]
    print_header("Command", *(f"{nodes:,} nodes, s" for nodes in SIZES))
    for command, *seconds in zip(COMMANDS, *columns, strict=True):
        print_row(f"`{command.replace(BRIEF, '…')}`", *seconds)
