"""One module per kind of analysis, each with `figure(result) -> Figure`."""

import importlib
from pathlib import Path

from dhgnn_cli.files import replacing
from dhgnn_cli.store import Analysis, Store


def figure_paths(store: Store, analysis: Analysis) -> list[Path]:
    stem = store.figure_stem(analysis)
    return [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]


def draw(store: Store, analysis: Analysis) -> list[Path]:
    """Save the figure of an analysis, and return its PNG and its PDF."""
    # Matplotlib takes longer to import than a whole report of tables may take.
    from matplotlib import rc_context

    from dhgnn_cli.reporting.figures.style import STYLE

    paths = figure_paths(store, analysis)
    with rc_context(STYLE):
        figure = importlib.import_module(f"{__name__}.{analysis.kind}").figure(analysis.result)
        for path in paths:
            with replacing(path) as draft:
                figure.savefig(draft, format=path.suffix[1:])
            # The first save has placed everything, and placing is half of the work.
            figure.set_layout_engine("none")
    return paths
