"""The look that all figures share."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
FORWARD, BACKWARD = PALETTE[:2]
MOST_CLASSES_NAMED = 24

STYLE: dict[Any, Any] = {
    # Names come from users, so `$` is a character. A log axis thus needs a plain formatter.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.markersize": 4,
    "savefig.dpi": 200,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    # In a page the browser sets the text, so every script has its letters.
    "svg.fonttype": "none",
    "svg.hashsalt": "dhgnn",
}


def new_figure(width: float, height: float) -> Figure:
    """In inches. Without pyplot no window opens and nothing needs closing."""
    return Figure(figsize=(width, height), layout="constrained")


def name_classes(axes: Axes, classes: list[str]) -> None:
    """Along both sides of a matrix."""
    places = range(0, len(classes), -(-len(classes) // MOST_CLASSES_NAMED))
    names = [shortened(classes[place], 14) for place in places]
    size = 8 if len(names) <= 12 else 6
    crowded = max(map(len, names)) * len(names) > 24
    axes.set_xticks(places, names, size=size, rotation=90 if crowded else 0)
    axes.set_yticks(places, names, size=size)
    axes.tick_params(length=0)


def shortened(name: str, longest: int) -> str:
    """On one line, and cut in the middle, since long names tend to share their start or end."""
    name, half = "".join(c if c.isprintable() else " " for c in name), longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"
