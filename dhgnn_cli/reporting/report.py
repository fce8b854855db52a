"""Put a report together, and write it out."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from dhgnn_cli.errors import UserError, raise_together
from dhgnn_cli.files import replacing, write_text
from dhgnn_cli.reporting import latex, markdown, spreadsheet
from dhgnn_cli.reporting.datasets import measure_tables, statistics_tables
from dhgnn_cli.reporting.figures import draw, figure_paths
from dhgnn_cli.reporting.hyperparameters import setting_tables
from dhgnn_cli.reporting.results import Results, graph_title
from dhgnn_cli.reporting.scores import link_tables, node_tables
from dhgnn_cli.reporting.selection import select
from dhgnn_cli.reporting.studies import ablation_tables, sweep_tables
from dhgnn_cli.reporting.table import Table
from dhgnn_cli.reporting.timing import timing_tables
from dhgnn_cli.store import Store

PARTS = {
    "1": "dhgnn train",
    "measures": "dhgnn homophily",
    "2": "dhgnn train",
    "3": "dhgnn train --task link",
    "4": "dhgnn ablate",
    "5": "dhgnn sweep --model dhgnn,nddgnn --vary layers=4 --set hidden=256",
    "a1": "dhgnn train",
    "sweeps": "dhgnn sweep --vary layers=2,4,8",
    "figures": "dhgnn homophily",
}
"""The parts of a report, in order, and a command that gives each something to show."""

CAPTIONS = {
    "homophily": "Homophily",
    "gates": "Gates",
    "ablate": "Ablation",
    "sweep": "Sweep",
    "tune": "Search",
}


def parse_parts(asked: Sequence[str]) -> list[str]:
    """Each of `asked` may list several, with commas. None means all."""
    names = [name.strip().lower() for text in asked for name in text.split(",")]
    hint = f"Choose from {', '.join(PARTS)}."
    raise_together([UserError(f"Unknown table '{n}'.", hint) for n in names if n not in PARTS])
    return [part for part in PARTS if part in names or not names]


def build(results: Results, parts: Sequence[str]) -> dict[str, list[Table]]:
    """The tables of each part. A part that nothing stored can fill has none."""
    grid = cache(lambda: select(results))
    builders: dict[str, Callable[[], list[Table]]] = {
        "1": lambda: statistics_tables(results),
        "measures": lambda: measure_tables(results),
        "2": lambda: node_tables(results, grid()),
        "3": lambda: link_tables(results, grid()),
        "4": lambda: ablation_tables(results),
        "5": lambda: timing_tables(results),
        "a1": lambda: setting_tables(results, grid()),
        "sweeps": lambda: sweep_tables(results),
    }
    return {part: _named_apart(builders[part]()) for part in parts if part in builders}


def text(tables: Sequence[Table], form: str) -> str:
    if form == "csv":
        return spreadsheet.document(tables)
    return (latex if form == "latex" else markdown).document(tables, {})


def gather_figures(results: Results, folder: Path) -> dict[str, str]:
    """Copy or draw the figures into `folder`. Returns captions by relative path, less suffix."""
    # Laid out as a store, the folder takes a missing figure without a write to the runs folder.
    target, figures = Store(folder), {}
    for kind, caption in CAPTIONS.items():
        for analysis in (a for a in results.analyses if a.kind == kind):
            with results.unless_damaged(analysis):
                stored = figure_paths(results.store, analysis)
                if all(path.exists() for path in stored):
                    for source, copy in zip(stored, figure_paths(target, analysis), strict=True):
                        with replacing(copy) as draft:
                            shutil.copyfile(source, draft)
                else:
                    draw(target, analysis)
                stem = target.figure_stem(analysis).relative_to(folder).as_posix()
                graph = graph_title(analysis.result["dataset"])
                figures[stem] = f"{caption} on {graph} ({analysis.name})"
    return figures


def write(tables: Sequence[Table], figures: dict[str, str], form: str, folder: Path) -> list[Path]:
    """Returns the files written. CSV holds no notes or links, so Markdown comes with it."""
    if form == "latex":
        files = {"report.tex": latex.document(tables, figures)}
    else:
        files = {"report.md": markdown.document(tables, figures)}
    if form == "csv":
        # Without a byte-order mark, Excel reads UTF-8 as a local code page.
        files |= {f"{t.name}.csv": "\ufeff" + spreadsheet.document([t]) for t in tables}
    for name, content in files.items():
        write_text(folder / name, content)
    return [folder / name for name in files]


def _named_apart(tables: list[Table]) -> list[Table]:
    seen: Counter[str] = Counter()
    named = []
    for table in tables:
        seen[table.name] += 1
        count = seen[table.name]
        named.append(table if count == 1 else replace(table, name=f"{table.name}-{count}"))
    return named
