"""A search: its history, and which settings mattered."""

from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dhgnn_cli.reporting.figures.style import PALETTE, new_figure
from dhgnn_cli.reporting.names import graph_title, metric_named, model_title, unit


def figure(result: dict[str, Any]) -> Figure:
    importance = sorted(result["importance"].items(), key=lambda item: item[1])
    page = new_figure(8 if importance else 5.5, max(3.4, 1.3 + 0.2 * len(importance)))
    if importance:
        history, bars = page.subplots(1, 2, width_ratios=(5, 2))
        bars.barh(*zip(*importance, strict=True))
        bars.set_xlabel("Importance")
    else:
        history = page.subplots()
    _history(history, sorted(result["trials"], key=lambda trial: trial["number"]))
    metric, model = result["metric"], model_title(result["model"], result["task"])
    history.set_ylabel(f"{metric_named(metric).title} on validation{unit(metric)}")
    page.legend(loc="outside lower center", ncols=4)
    page.suptitle(f"Search for {model} on {graph_title(result['dataset'])}")
    return page


def _history(axes: Axes, trials: list[dict[str, Any]]) -> None:
    complete = [trial for trial in trials if trial["state"] == "complete"]
    numbers, values = ([trial[key] for trial in complete] for key in ("number", "value"))
    axes.plot(numbers, values, "o", color=PALETTE[0], alpha=0.7, label="Complete")
    if complete:
        best = list(accumulate(values, max))
        steps = ([*numbers, trials[-1]["number"]], [*best, best[-1]])
        axes.step(*steps, where="post", color=PALETTE[1], label="Best so far")
    # A pruned trial's score is of an earlier epoch, so it is marked below the scale, not on it.
    for state, marker, colour in (("pruned", "|", "0.5"), ("failed", "x", "black")):
        if stopped := [trial["number"] for trial in trials if trial["state"] == state]:
            floor = axes.get_xaxis_transform()
            look: dict[str, Any] = {"color": colour, "markersize": 6, "label": state.capitalize()}
            axes.plot(stopped, [0.025] * len(stopped), marker, transform=floor, **look)
    axes.margins(y=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel("Trial")
    axes.grid(axis="y")
