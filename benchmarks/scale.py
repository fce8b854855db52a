"""Epoch time and peak memory on generated graphs of arxiv-year's and snap-patents' sizes.

python benchmarks/scale.py [tenth] [arxiv] [patents]
"""

import json
import sys
import tempfile

from measure import DHGNN, measure, print_header, print_row, settings

WIDE = settings(layers=6, hidden=256, gates=64, adj_coef=0.5, epochs=4)
# Nodes, edges, features, and how to train.
CASES = {
    "tenth": (17_000, 120_000, 128, WIDE),
    "arxiv": (170_000, 1_200_000, 128, WIDE),
    "patents": (3_000_000, 14_000_000, 269, ["--batch-size=4096", *settings(layers=2, epochs=1)]),
}

if __name__ == "__main__":
    print_header(
        "Nodes", "Edges", "Epoch, s", "µs per node and edge", "Whole command, s", "Peak, GB"
    )
    for nodes, edges, features, flags in map(CASES.get, sys.argv[1:] or CASES):
        with tempfile.TemporaryDirectory() as folder:
            size = f"--nodes {nodes} --degree {edges / nodes} --features {features} --skew 0.7"
            measure(*DHGNN, "generate", "big", *size.split(), "--data-dir", folder)
            train = ["train", "--dataset=big", "--recipe=default", "--splits=0", "--json"]
            done = measure(*DHGNN, *train, *flags, "--data-dir", folder, "--runs-dir", folder)
        ms = json.loads(done.output)["runs"][0]["epoch_ms"]
        times = (f"{ms / 1e3:.2f}", f"{1e3 * ms / (nodes + edges):.2f}", f"{done.seconds:.0f}")
        print_row(f"{nodes:,}", f"{edges:,}", *times, f"{done.megabytes * 2**20 / 1e9:.1f}")
