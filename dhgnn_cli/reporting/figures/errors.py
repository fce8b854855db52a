"""A run's errors on its test nodes: a panel for each view that its kind of label has."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dhgnn_cli.reporting.errors import Errors, band_name, by_support, class_noun
from dhgnn_cli.reporting.figures.style import PALETTE, name_classes, new_figure, shortened
from dhgnn_cli.reporting.names import metric_label

WIDTH, HEIGHT = 4.0, 3.1
MOST_BARS, MOST_NUMBERED = 12, 8
PERCENT = (-2, 102)
GUIDE: dict[str, Any] = {"color": "0.45", "linestyle": ":", "linewidth": 1}


def figure(result: dict[str, Any]) -> Figure:
    errors = result["errors"]
    keys = panels(errors)
    rows = -(-len(keys) // 2)
    page = new_figure(2 * WIDTH, rows * HEIGHT)
    for place, key in enumerate(keys, 1):
        PANELS[key](page.add_subplot(rows, 2, place), errors)
    page.suptitle(f"Errors of {result['model']} on {result['dataset']}")
    return page


def panels(errors: Errors) -> list[str]:
    return [key for key in PANELS if errors.get(key)]


def panel(errors: Errors, key: str) -> Figure:
    page = new_figure(WIDTH, HEIGHT)
    PANELS[key](page.add_subplot(), errors)
    return page


def _classes(axes: Axes, errors: Errors) -> None:
    classes = [own for own in by_support(errors) if own["support"]]
    places, many = np.arange(len(classes)), len(classes) > MOST_BARS
    for key, shift, marker in (("precision", -0.19, "o"), ("recall", 0.19, "x")):
        values = np.array([own[key] for own in classes], float)
        if many:
            sizes = [own["support"] for own in classes]
            axes.plot(sizes, values, marker, alpha=0.6, label=key.capitalize())
        else:
            axes.barh(places + shift, values, 0.36, label=key.capitalize())
    if many:
        axes.set(xscale="log", xlabel=f"Test nodes of the {class_noun(errors)}", ylabel="%")
        axes.set_ylim(PERCENT)
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.xaxis.set_minor_formatter("" if sizes[0] >= 10 * sizes[-1] else "{x:,g}")
    else:
        axes.set_yticks(places, [shortened(own["name"], 20) for own in classes])
        axes.set(xlim=(0, 100), ylim=(max(len(classes), 3) - 0.4, -0.6), xlabel="%")
    axes.grid(axis="y" if many else "x")
    axes.set_title(f"Precision and recall by {class_noun(errors)}", pad=22)
    axes.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1.02), ncols=2, borderaxespad=0, borderpad=0.2
    )


def _confusion(axes: Axes, errors: Errors) -> None:
    counts = np.array(errors["confusion"])
    # By row, or a rare class's mistakes would be too pale to see.
    shares = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    axes.set(title="Confusion", xlabel="Prediction", ylabel="True label")
    axes.spines[:].set_visible(False)
    name_classes(axes, [own["name"] for own in errors["classes"]])
    if len(counts) > MOST_NUMBERED:
        axes.figure.colorbar(image, cax=axes.inset_axes((1.05, 0, 0.05, 1)), label="% of the row")
        return
    look: dict[str, Any] = {"ha": "center", "va": "center", "size": 9 if len(counts) < 5 else 6}
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 60 else "black"
        axes.text(column, row, f"{count:,}", color=colour, **look)


def _precision_recall(axes: Axes, errors: Errors) -> None:
    curve = errors["precision_recall"]
    precision = curve["precision"]
    axes.step([0, *curve["recall"]], [precision[0], *precision], where="pre")
    (support,) = (own["support"] for own in errors["classes"] if own["name"] == curve["class"])
    axes.axhline(100 * support / errors["predictions"], **GUIDE)
    axes.set(xlim=PERCENT, ylim=PERCENT, xlabel="Recall (%)", ylabel="Precision (%)")
    axes.set_title(f"Ranking for '{shortened(curve['class'], 24)}'")
    axes.grid()


def _calibration(axes: Axes, errors: Errors) -> None:
    bins = errors["calibration"]["bins"]
    axes.plot([0, 100], [0, 100], **GUIDE)
    axes.plot([own["confidence"] for own in bins], [own["accuracy"] for own in bins], "o-")
    axes.set(xlim=PERCENT, ylim=PERCENT, xlabel="Confidence (%)", ylabel="Right (%)")
    axes.set_title("Calibration")
    axes.grid()


def _residuals(axes: Axes, errors: Errors) -> None:
    given, low, median, high = (
        [own[key] for own in errors["residuals"]] for key in ("prediction", "low", "median", "high")
    )
    axes.fill_between(given, low, high, color=PALETTE[0], alpha=0.18, linewidth=0)
    axes.plot(given, median, "o-", color=PALETTE[0])
    axes.axhline(0, **GUIDE)
    axes.set(title="Residuals", xlabel="Prediction", ylabel="Label less prediction")
    axes.locator_params(nbins=5)
    axes.grid()


def _by_degree(axes: Axes, errors: Errors) -> None:
    bands = errors["by_degree"]["bands"]
    places = range(len(bands))
    bars = axes.barh(places, [own["score"] for own in bands], 0.6)
    axes.bar_label(bars, [f"n = {own['count']:,}" for own in bands], padding=3, size=7)
    axes.set_yticks(places, map(band_name, bands))
    axes.set(ylim=(max(len(bands), 3) - 0.4, -0.6), ylabel="Neighbours")
    axes.set(title="By number of neighbours", xlabel=metric_label(errors["by_degree"]["metric"]))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")


PANELS: dict[str, Callable[[Axes, Errors], None]] = {
    "classes": _classes,
    "confusion": _confusion,
    "precision_recall": _precision_recall,
    "calibration": _calibration,
    "residuals": _residuals,
    "by_degree": _by_degree,
}
