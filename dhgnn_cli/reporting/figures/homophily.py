"""Homophily by hop (the paper's Fig. 1) above the class-connection matrices (its Fig. 2)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dhgnn_cli.analysis.terms import MEASURE_TITLES, has_ratios, label_kind
from dhgnn_cli.reporting.figures.style import BACKWARD, FORWARD, name_classes, new_figure

MOST_CLASSES_NUMBERED = 7


def figure(result: dict[str, Any]) -> Figure:
    curves, kind = [], label_kind(result)
    if has_ratios(result) and kind == "class":
        curves.append((result, "Exact distance", "Mean homophily ratio", None))
        curves.append((result["walk"], "Random walk", "Mean homophily ratio", None))
    elif has_ratios(result):
        curves.append((result, "Exact distance", MEASURE_TITLES[kind], result["random_pairs"]))
    if cosines := result["feature_similarity"]:
        chance = cosines["random_pairs"]
        curves.append((cosines, "Features, random walk", "Mean cosine similarity", chance))
    heights = [2.8, 3.1] if result["class_matrix"] else [3.0]
    page = new_figure(7 if len(curves) > 1 else 4.5, sum(heights))
    page.suptitle(f"Homophily of {result['dataset']}")
    if not curves:
        page.text(0.5, 0.5, "No labels or features to compare", ha="center")
        return page
    top, *bottom = page.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    panels = top.subplots(1, len(curves), squeeze=False)[0]
    for axes, (rows, title, measure, chance) in zip(panels, curves, strict=True):
        _draw_hops(axes, rows, result["directed"])
        axes.set(title=title, ylabel=measure)
        if chance is not None:
            axes.axhline(chance, color="0.4", linestyle=":", label="Random pairs")
    if kind == "class" and has_ratios(result):
        panels[1].sharey(panels[0])
        panels[0].autoscale(axis="y")
    keys = {
        label: line
        for axes in panels
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if len(keys) > 1:
        top.legend(keys.values(), keys, loc="outside upper center", ncols=len(keys))
    if bottom:
        _draw_matrices(bottom[0], result)
    return page


def _draw_hops(axes: Axes, rows: dict[str, Any], directed: bool) -> None:
    lines = [("forward", FORWARD, "o-"), ("backward", BACKWARD, "s--")][: 1 + directed]
    for direction, colour, style in lines:
        hops = [row["hop"] for row in rows[direction]]
        ratios = np.array([row["ratio"] for row in rows[direction]], dtype=float)
        label = direction.capitalize() if directed else "Mean"
        axes.plot(hops, ratios, style, color=colour, label=label)
        for row in rows[direction]:
            if row["interval"]:
                axes.plot([row["hop"]] * 2, row["interval"], "_-", color=colour, linewidth=0.8)
    sampled = any(row["interval"] for direction, *_ in lines for row in rows[direction])
    axes.set_xlabel("Hop (bars: 95% intervals)" if sampled else "Hop")
    axes.set_xlim(0.7, len(rows["forward"]) + 0.3)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.locator_params(axis="y", nbins=5)
    axes.grid(axis="y")


def _draw_matrices(part: Any, result: dict[str, Any]) -> None:
    by_row = result["show_by_row"]
    stored = result["class_matrix_by_row" if by_row else "class_matrix"]
    kinds = ["directed", "undirected"] if result["directed"] else ["undirected"]
    percents = 100 * np.array([stored[kind] for kind in kinds])
    panels = part.subplots(1, len(kinds), squeeze=False)[0]
    for axes, kind, matrix in zip(panels, kinds, percents, strict=True):
        # One scale for both, or the loss of asymmetry could not be seen.
        image = axes.imshow(matrix, cmap="Blues", vmin=0, vmax=percents.max(), interpolation="none")
        axes.set(title=kind.capitalize(), xlabel="Class of target", ylabel="Class of source")
        axes.spines[:].set_visible(False)
        name_classes(axes, result["classes"])
        if len(matrix) <= MOST_CLASSES_NUMBERED:
            for (row, column), value in np.ndenumerate(matrix):
                colour = "white" if value > 0.6 * percents.max() else "black"
                look = {"ha": "center", "va": "center", "size": 7, "in_layout": False}
                axes.text(column, row, f"{value:.1f}", color=colour, **look)
    label = "% of the source class's edges" if by_row else "% of all edges"
    part.colorbar(image, cax=panels[-1].inset_axes((1.06, 0, 0.05, 1)), label=label)
