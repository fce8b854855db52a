"""An ablation: each row's score, and what its change is worth."""

import math
from typing import Any

from matplotlib.figure import Figure

from dhgnn_cli.reporting.figures.style import PALETTE, new_figure
from dhgnn_cli.reporting.names import graph_title, metric_label, model_title
from dhgnn_cli.reporting.studies import baseline_name

UNDEFINED = {"mean": math.nan, "std": math.nan}


def figure(result: dict[str, Any]) -> Figure:
    rows = result["rows"]
    page = new_figure(7.5, 1.3 + 0.35 * len(rows))
    scores, changes = page.subplots(1, 2, sharey=True)
    parts = (("val", "Validation", "val_difference", "s"), ("test", "Test", "difference", "o"))
    for (part, name, key, marker), shift, colour in zip(
        parts, (-0.12, 0.12), PALETTE, strict=False
    ):
        look: dict[str, Any] = {"fmt": marker, "color": colour, "capsize": 2, "elinewidth": 1}
        places = [place + shift for place in range(len(rows))]
        means, stds = ([(row[part] or UNDEFINED)[of] for row in rows] for of in UNDEFINED)
        scores.errorbar(means, places, xerr=stds, label=name, **look)
        for place, row in zip(places, rows, strict=True):
            if change := row.get(key):
                margin = None if change["low"] is None else change["mean"] - change["low"]
                changes.errorbar(change["mean"], place, xerr=margin, **look)
    scores.set_yticks(range(len(rows)), [row["label"] for row in rows])
    scores.set_ylim(len(rows) - 0.5, -0.5)
    scores.set_xlabel(f"{metric_label(result['metric'])}, mean ± std")
    changes.set_xlabel(f"Difference to {baseline_name(result['study'])}, 95% interval")
    changes.axvline(0, color="0.4", linewidth=0.8)
    for axes in (scores, changes):
        axes.grid()
    page.legend(loc="outside lower center", ncols=2)
    model, graph = model_title(result["model"], result["task"]), graph_title(result["dataset"])
    page.suptitle(f"Ablation of {model} ({result['recipe']}) on {graph}")
    return page
