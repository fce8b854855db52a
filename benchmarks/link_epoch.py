"""A link epoch of DHGNN's recipe for a graph, against a node epoch of the same model.

    python benchmarks/link_epoch.py [DATASET …]

The link epoch is the mean of a whole training, so that work which is done once counts too.
"""

import statistics
import sys
import time

import numpy as np
from measure import print_header, print_row

from dhgnn_cli import process
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.recipe import candidates
from dhgnn_cli.runs.job import Job
from dhgnn_cli.runs.run import try_out


def epochs(job: Job) -> tuple[np.ndarray, float]:
    """The milliseconds of each but the first, which loads the kernels, and the validation score."""
    ends: list[float] = []
    score = try_out(job, lambda *_: ends.append(time.perf_counter()))
    return 1e3 * np.diff(ends), score


if __name__ == "__main__":
    process.take_over()
    print_header("Graph", "Node epoch, ms", "Link epoch, ms", "Ratio", "Validation AUC")
    for dataset in sys.argv[1:] or ["squirrel", "chameleon", "cora-ml"]:
        graph, cores = load_graph(dataset), process.available_cores()
        (link,) = candidates("dhgnn", "link", graph.name, None, {})
        (node,) = candidates("dhgnn", "node", graph.name, "default", {})
        same = {key: link.settings[key] for key in node.settings} | {"epochs": 50}
        on_nodes = Job(graph, node.changed(same), 0, threads=cores)
        # A shared machine's speed drifts, so the node epochs come before and after.
        before = epochs(on_nodes)[0]
        times, score = epochs(Job(graph, link, 0, threads=cores))
        mean, ours = times.mean(), statistics.median([*before, *epochs(on_nodes)[0]])
        print_row(dataset, f"{ours:.0f}", f"{mean:.0f}", f"{mean / ours:.1f}", f"{score:.2f}")
