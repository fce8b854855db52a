"""A sweep: lines over one setting, or a heat map per model over two."""

import math
from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dhgnn_cli.reporting.figures.style import PALETTE, new_figure
from dhgnn_cli.reporting.names import graph_title, metric_label, metric_named, model_title
from dhgnn_cli.reporting.studies import PARTS
from dhgnn_cli.reporting.table import setting

Models = dict[str, list[dict[str, Any]]]


def figure(result: dict[str, Any]) -> Figure:
    models: Models = defaultdict(list)
    for cell in result["cells"]:
        models[f"{model_title(cell['model'], result['task'])}, {cell['recipe']}"].append(cell)
    grid = {key: _ticks(result["cells"], key) for key in result["keys"]}
    page = (_lines if len(grid) == 1 else _heat_maps)(models, grid, result["metric"])
    count = len(result["splits"])
    page.suptitle(f"{graph_title(result['dataset'])}, {count} split{'s' * (count != 1)}")
    return page


def _ticks(cells: list[dict[str, Any]], key: str) -> list[str]:
    """Values are spaced evenly, since a grid is as often geometric or categorical as linear."""
    values = [cell["values"][key] for cell in cells]
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    return list(dict.fromkeys(map(setting, values)))


def _scores(cells: list[dict[str, Any]], grid: dict[str, list[str]], part: str) -> np.ndarray:
    """The means and the deviations over the grid, NaN where there is no score."""
    scores = np.full((2, *map(len, grid.values())), np.nan)
    for cell in cells:
        if cell[part]:
            place: list[Any] = [
                ticks.index(setting(cell["values"][key])) for key, ticks in grid.items()
            ]
            scores[:, *place] = cell[part]["mean"], cell[part]["std"]
    return scores


def _lines(models: Models, grid: dict[str, list[str]], metric: str) -> Figure:
    ((key, ticks),) = grid.items()
    page = new_figure(max(7.5, 0.7 * len(ticks)), 3.2 + 0.2 * math.ceil(len(models) / 3))
    panels = page.subplots(1, 2, sharey=True)
    for axes, (part, title) in zip(panels, PARTS.items(), strict=True):
        looks = zip(cycle(PALETTE), cycle("osD^v"))
        for (name, cells), (colour, marker) in zip(models.items(), looks, strict=False):
            mean, std = _scores(cells, grid, part)
            axes.plot(mean, color=colour, marker=marker, label=name)
            axes.fill_between(range(len(ticks)), mean - std, mean + std, fc=colour, alpha=0.15)
        axes.set_xticks(range(len(ticks)), ticks)
        axes.set(xlabel=key, title=title)
        axes.grid()
    panels[0].set_ylabel(f"{metric_label(metric)}, mean ± std")
    page.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return page


def _heat_maps(models: Models, grid: dict[str, list[str]], metric: str) -> Figure:
    (down, rows), (across, columns) = grid.items()
    page = new_figure(3 + 1.1 * len(columns), 0.3 + len(models) * (1 + 0.4 * len(rows)))
    panels = page.subplots(len(models), 2, sharey=True, squeeze=False)
    for pair, (name, cells) in zip(panels, models.items(), strict=True):
        means = np.stack([_scores(cells, grid, part)[0] for part in PARTS])
        finished = means[np.isfinite(means)]
        low, high = (finished.min(), finished.max()) if finished.size else (0, 100)
        for axes, mean, title in zip(pair, means, PARTS.values(), strict=True):
            image = axes.imshow(mean, cmap="viridis", vmin=low, vmax=high, aspect="auto")
            for (y, x), value in np.ndenumerate(mean):
                text = "no score" if np.isnan(value) else metric_named(metric).text(value)
                colour = "white" if value <= (low + high) / 2 else "black"
                axes.text(x, y, text, color=colour, ha="center", va="center", fontsize=8)
            axes.set_xticks(range(len(columns)), columns)
            axes.set_yticks(range(len(rows)), rows)
            axes.set(xlabel=across, title=f"{name}: {title.lower()}")
        pair[0].set_ylabel(down)
        page.colorbar(image, ax=pair, label=metric_label(metric))
    return page
