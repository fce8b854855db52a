"""Every model's epoch under its default recipe, beside stock PyG layers where those exist.

python benchmarks/models.py [DATASET]
"""

import sys

from measure import print_header, print_row
from stock_pyg import STOCK

from dhgnn_cli.data.load import load_graph
from dhgnn_cli.models.registry import model_class, model_names
from dhgnn_cli.ops.runtime import computing
from dhgnn_cli.recipe import candidates
from dhgnn_cli.training.loop import fit
from dhgnn_cli.training.run import Job, build_task


def epoch_ms(kind: type, job: Job) -> str:
    with computing(None):
        task = build_task(job)
        model = kind(job.recipe.validated(), task.view, task.outputs)
        return f"{fit(task.learner(model), task, (0,)).epoch_ms:.1f}"


if __name__ == "__main__":
    graph = load_graph(sys.argv[1] if sys.argv[1:] else "chameleon")
    print_header("Model", "dhgnn, ms", "Stock PyG, ms")
    for name in model_names():
        # PyG has no inception block, so DiGCN is compared in its plain form.
        changes = {"epochs": 9} | ({"inception": False} if name == "digcn" else {})
        job = Job(graph, candidates(name, "node", graph.name, None, changes)[0], split=0)
        print_row(
            name,
            epoch_ms(model_class(name), job),
            epoch_ms(STOCK[name], job) if name in STOCK else "",
        )
