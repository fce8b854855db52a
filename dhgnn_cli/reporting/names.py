"""What tables and figures call graphs, models and metrics."""

from collections.abc import Iterable
from typing import Any

from dhgnn_cli.metrics import METRICS, Metric
from dhgnn_cli.models import registry
from dhgnn_cli.paper.layout import GRAPH_TITLES
from dhgnn_cli.paper.published import OTHER_MODELS

USES_LABELS = "uses neighbours' labels"


def graph_title(dataset: str) -> str:
    return GRAPH_TITLES.get(dataset, dataset)


def graph_order(dataset: str, *rest: str) -> tuple[Any, ...]:
    return (position(dataset, GRAPH_TITLES), *rest)


def uses_labels(model: str) -> bool:
    return model in registry.model_names() and registry.about(model).uses_labels


def model_title(model: str, task: str) -> str:
    """A user's own model keeps its name. No model reads a label in the link task."""
    if model not in registry.model_names():
        return OTHER_MODELS.get(model, model)
    title = registry.about(model).title
    return f"{title} ({USES_LABELS})" if uses_labels(model) and task == "node" else title


def metric_named(name: str) -> Metric:
    """A search whose validation set has no score is judged by its loss, which is not listed."""
    return METRICS.get(name) or Metric(name, percent=False)


def unit(*metrics: str) -> str:
    """To follow a title."""
    return " (%)" if all(metric_named(name).percent for name in metrics) else ""


def metric_in_sentence(name: str) -> str:
    title = metric_named(name).title
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def metric_label(name: str) -> str:
    metric = metric_named(name)
    return metric.title + unit(name) + ("" if metric.higher_is_better else ", lower is better")


def position(name: str, order: Iterable[str]) -> tuple[int, str]:
    """A sort key: as in `order`, and after those by name."""
    known = list(order)
    return (known.index(name) if name in known else len(known), name)
