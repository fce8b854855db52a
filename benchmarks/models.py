"""Every model's epoch under its default recipe, beside stock PyG layers where those exist.

python benchmarks/models.py [DATASET]
"""

import sys

from measure import print_header, print_row
from stock_pyg import STOCK

from dhgnn_cli.data.load import load_graph
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.models.registry import model_class, model_names
from dhgnn_cli.recipe import candidates
from dhgnn_cli.runs.job import Job
from dhgnn_cli.runs.run import build_task
from dhgnn_cli.training.node import NodeNetwork


def epoch_ms(kind: type, job: Job) -> str:
    problem = build_task(job).problem
    network = NodeNetwork(kind, job.recipe.validated(), problem.target, Context())
    return f"{network.fit(problem).epoch_ms:.1f}"


if __name__ == "__main__":
    graph = load_graph(sys.argv[1] if sys.argv[1:] else "chameleon")
    print_header("Model", "dhgnn, ms", "Stock PyG, ms")
    for name in model_names():
        if model_class(name).estimator("node") is not None:
            continue
        # PyG has no inception block, so DiGCN is compared in its plain form.
        changes = {"epochs": 9} | ({"inception": False} if name == "digcn" else {})
        job = Job(graph, candidates(name, "node", graph.name, None, changes)[0], split=0)
        print_row(
            name,
            epoch_ms(model_class(name), job),
            epoch_ms(STOCK[name], job) if name in STOCK else "",
        )
