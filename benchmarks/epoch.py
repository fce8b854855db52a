"""DHGNN's epoch against the PyTorch Geometric yardstick, in turn, at the same shapes.

    python benchmarks/epoch.py FOLDER

FOLDER holds the npz files; one that is absent is skipped.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import DHGNN, measure, print_header, print_row, settings

from dhgnn_cli.data import synthetic
from dhgnn_cli.data.edges import edge_list

# File, then the yardstick's layers, gate layers, beta and dropout.
PAPER = {
    "squirrel_directed": (5, 2, 0.5, 0.3),
    "chameleon_directed": (12, 3, 0.5, 0.3),
    "cora_ml": (4, 2, 0, 0.3),
    "citeseer_full": (14, 2, 0.4, 0),
}
OTHERS = dict.fromkeys(["ewt", "amazon_cs", "dense"], (4, 2, 0.5, 0.3))


def write_dense_graph(path: Path) -> None:
    graph = synthetic.generate("dense", synthetic.BlockModel(nodes=10_000, degree=10, features=300))
    edges = edge_list(graph.adjacency).T
    np.savez(path, node_features=graph.features, node_labels=graph.labels, edges=edges)


def product(path: Path, shape: tuple, task: str, device: str) -> tuple[float, float]:
    layers, gate_layers, beta, dropout = shape
    size = settings(hidden=256, gates=64, layers=layers, gate_layers=gate_layers, adj_coef=beta)
    with tempfile.TemporaryDirectory() as runs:
        done = measure(
            *DHGNN,
            *f"train --recipe default --splits 0 --json --task {task} --device {device}".split(),
            *("--dataset", path, "--runs-dir", runs),
            *size,
            *settings(dropout=dropout, epochs=20),
        )
    return json.loads(done.output)["runs"][0]["epoch_ms"], done.megabytes


def yardstick(path: Path, shape: tuple, mode: str, device: str) -> tuple[float, float]:
    flags = zip(("--layers", "--gate-layers", "--beta", "--dropout"), shape, strict=True)
    script = Path(__file__).with_name("pyg_dhgnn.py")
    options = [f"{flag}={value}" for flag, value in flags]
    done = measure(sys.executable, script, path, *options, "--mode", mode, "--device", device)
    return float(done.output), done.megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graphs", nargs="+", default=[*PAPER, *OTHERS])
    parser.add_argument("--modes", nargs="+", default=["csr", "edges", "compiled"])
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    modes = [f"{mode}, ms" for mode in args.modes]
    memory = (f"{args.modes[0]}, MB", "dhgnn, MB")
    print_header("Graph", *modes, "dhgnn, ms", "Ratio", *memory, "Link epoch, ms")
    ratios = {}
    with tempfile.TemporaryDirectory() as scratch:
        write_dense_graph(Path(scratch, "dense.npz"))
        for name in args.graphs:
            path = Path(scratch if name == "dense" else args.folder, f"{name}.npz")
            if not path.exists():
                continue
            shape = (PAPER | OTHERS)[name]
            theirs = [yardstick(path, shape, mode, args.device) for mode in args.modes]
            (ours, megabytes), (link, _) = (
                product(path, shape, task, args.device) for task in ("node", "link")
            )
            ratios[name] = min(ms for ms, _ in theirs) / ours
            times = [f"{ms:.0f}" for ms, _ in theirs]
            sizes = (f"{theirs[0][1]:.0f}", f"{megabytes:.0f}")
            print_row(name, *times, f"{ours:.0f}", f"{ratios[name]:.1f}×", *sizes, f"{link:.0f}")
    if ratios.keys() >= PAPER.keys():
        mean = statistics.geometric_mean(ratios[name] for name in PAPER)
        print(f"\nGeometric mean over the paper's four graphs: {mean:.1f}×")


if __name__ == "__main__":
    main()
