"""The look that all figures share."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
FORWARD, BACKWARD = PALETTE[:2]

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
}


def new_figure(width: float, height: float) -> Figure:
    """In inches. Without pyplot no window opens and nothing needs closing."""
    return Figure(figsize=(width, height), layout="constrained")
