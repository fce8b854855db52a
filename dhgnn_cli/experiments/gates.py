"""`gates`: what a trained DHGNN's gates and fusion do."""

from typing import Any

import numpy as np
from torch import Tensor

from dhgnn_cli.analysis.hops import hop_ratios
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.models.dhgnn.model import DHGNN
from dhgnn_cli.runs.restore import Restored
from dhgnn_cli.store import Analysis, slug

# Beyond this, few nodes have a neighbour at exactly that distance.
MAX_HOPS = 8


def describe_gates(graph: Graph, run: Restored) -> Analysis:
    run = run.context.members.get("dhgnn", run)
    network: Any = run.estimators[0]
    model, record = network.learner.model if run.is_network else None, run.record
    if not isinstance(model, DHGNN) or not model.settings.gated:
        raise UserError(f"Run {record.id} has no resettable gates.", "Choose a gated DHGNN run.")
    with network.inferring():
        gates, weights = model.inspect(network.view(run.graph))
    has_classes = graph.label_kind == "class" and graph.class_names
    layers, fusion = model.settings.layers, None
    if weights is not None:
        counts, _ = np.histogram(weights.cpu().numpy(), bins=20, range=(0, 1))
        fusion = {"mean": float(weights.mean()), "histogram": counts.tolist()}
    result = {
        "dataset": graph.name,
        "task": record.task,
        "run": record.id,
        "recipe": record.recipe,
        "layers": layers,
        "directions": {name: list(map(_box, values)) for name, values in gates.items()},
        "homophily": hop_ratios(graph, min(layers, MAX_HOPS)) if has_classes else None,
        "fusion": fusion,
    }
    return Analysis("gates", slug(graph.name, record.task, str(layers), record.group[:6]), result)


def _box(gates: Tensor | None) -> dict[str, Any] | None:
    """Tukey's box over nodes: the whiskers end at the last values within 1.5 quartile ranges."""
    if gates is None:
        return None
    values = gates.cpu().numpy().astype(float)
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)]
    box = {"low": inside.min(), "q1": q1, "median": median, "q3": q3, "high": inside.max()}
    return {key: float(value) for key, value in ({"mean": values.mean()} | box).items()}
