"""One module per kind of analysis, each with `figure(result) -> Figure`."""

import base64
import importlib
import io
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from dhgnn_cli.files import replacing
from dhgnn_cli.store import Analysis, Store


def figure_paths(store: Store, analysis: Analysis) -> list[Path]:
    stem = store.figure_stem(analysis)
    return [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]


def figure_of(analysis: Analysis) -> Any:
    return importlib.import_module(f"{__name__}.{analysis.kind}").figure(analysis.result)


def draw(store: Store, analysis: Analysis) -> list[Path]:
    """Save the figure of an analysis, and return its PNG and its PDF."""
    paths = figure_paths(store, analysis)
    with _styled():
        figure = figure_of(analysis)
        for path in paths:
            with replacing(path) as draft:
                figure.savefig(draft, format=path.suffix[1:])
            # The first save has placed everything, and placing is half of the work.
            figure.set_layout_engine("none")
    return paths


def inline(make: Callable[..., Any], *arguments: Any) -> str:
    """The figure `make(*arguments)` as a data URI. In an `img`, an SVG can run nothing."""
    content = io.BytesIO()
    with _styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        make(*arguments).savefig(content, format="svg", metadata={"Date": None})
    # XML has no way to write most control characters, and a name may hold one.
    legal = content.getvalue().translate(None, bytes(set(range(32)) - set(b"\t\n\r")))
    return f"data:image/svg+xml;base64,{base64.b64encode(legal).decode()}"


def _styled() -> AbstractContextManager[Any]:
    # Matplotlib takes longer to import than a whole report of tables may take.
    from matplotlib import rc_context

    from dhgnn_cli.reporting.figures.style import STYLE

    return rc_context(STYLE)
