"""What a run's inputs are worth, most important first."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dhgnn_cli.reporting.figures.style import PALETTE, new_figure, shortened
from dhgnn_cli.reporting.names import metric_in_sentence

MOST_INPUTS = 20
COLOURS = dict(zip(("column", "edge column", "direction", "labels"), PALETTE, strict=False))


def figure(result: dict[str, Any]) -> Figure:
    inputs = result["inputs"][:MOST_INPUTS]
    page = new_figure(6.5, 1.4 + 0.26 * len(inputs))
    axes = page.add_subplot()
    # A validation set that lacks a class has no score, but it has a loss.
    scored = result["score"] is not None
    values = [own["worth" if scored else "loss"] or 0 for own in inputs]
    colours = {own["kind"]: COLOURS.get(own["kind"], PALETTE[-1]) for own in inputs}
    bars = axes.barh(range(len(inputs)), values, 0.7, color=[colours[i["kind"]] for i in inputs])
    axes.bar_label(bars, fmt="{:z.1f}" if scored else "{:z.3f}", padding=3, size=8)
    axes.set_yticks(range(len(inputs)), [shortened(own["name"], 28) for own in inputs])
    axes.invert_yaxis()
    axes.use_sticky_edges = min(values, default=0) >= 0
    axes.margins(x=0.1, y=0.02)
    axes.axvline(0, color="0.4", linewidth=0.8)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    lost = f"Points of {metric_in_sentence(result['metric'])} lost" if scored else "Loss gained"
    axes.set_xlabel(f"{lost} when the input is shuffled")
    count = len(result["inputs"])
    which = f"the first {len(inputs)} of {count:,} inputs" if count > len(inputs) else "the inputs"
    page.suptitle(f"Worth of {which} to {result['model']} on {result['dataset']}")
    if keys := [Patch(color=colour, label=kind.capitalize()) for kind, colour in colours.items()]:
        page.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return page
