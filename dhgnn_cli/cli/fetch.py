"""`dhgnn fetch`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dhgnn_cli.cli import options, render
from dhgnn_cli.errors import UserError


def command(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help="Datasets.", show_default="the paper's five"),
    ] = None,
    source: Annotated[
        Path | None,
        Option("--from", metavar="PATH", help="A file, or a folder of files, downloaded by hand."),
    ] = None,
    measures: Annotated[
        bool, Option("--measures", help="Add the five graph-level homophily measures.")
    ] = False,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
) -> None:
    """Download, verify and cache datasets, and print their statistics."""
    from dhgnn_cli.data.catalog import PAPER

    wanted = names or list(PAPER)
    if source is not None and not source.exists():
        raise UserError(f"There is no file or folder {source}.", "Check the path given to --from.")
    if source is not None and source.is_file() and len(wanted) > 1:
        raise UserError(
            "One file can supply only one dataset.", f"Name it: dhgnn fetch NAME --from {source}"
        )
    rows, failed = [], []
    for name in dict.fromkeys(wanted):
        try:
            rows.append(_describe(name, source, measures, data_dir))
        except (UserError, OSError) as error:
            failed.append({"dataset": name, "error": str(error)})
    if as_json:
        render.as_json({"datasets": rows, "failed": failed})
    elif rows:
        show_statistics(rows)
    if failed:
        raise UserError("\n\n".join(failure["error"] for failure in failed))


def _describe(
    dataset: str, source: Path | None, with_measures: bool, data_dir: Path | None
) -> dict[str, Any]:
    from dhgnn_cli.data.catalog import CATALOG
    from dhgnn_cli.data.fetch import fetch
    from dhgnn_cli.data.load import check_dataset, load_graph

    if source is None:
        graph = load_graph(dataset, data_dir)
    elif (name := check_dataset(dataset, data_dir)) in CATALOG:
        graph = fetch(name, data_dir, source)
    else:
        raise UserError(
            f"--from supplies catalogue graphs, and '{dataset}' is not one.",
            "Any other npz or mat file works as it is: --dataset FILE",
        )
    row = {"dataset": graph.name, **graph.statistics()}
    if with_measures:
        from dhgnn_cli.analysis.homophily import measures

        row["measures"] = measures(graph)
    return row


def show_statistics(datasets: list[dict[str, Any]]) -> None:
    """A column per dataset, as in the paper's Table 1."""
    from dhgnn_cli.reporting.datasets import COUNTS, MEASURES

    def ratio(value: float | None) -> str:
        return "n/a" if value is None else f"{value:.3f}"

    def row(title: str, key: str, text: Callable[[Any], str], within: str = "") -> list[str]:
        return [title, *(text((found[within] if within else found)[key]) for found in datasets)]

    rows = [row(f"#{title}", key, "{:,}".format) for key, title in COUNTS.items()]
    if "measures" in datasets[0]:
        rows += [row(title, key, ratio, "measures") for key, title in MEASURES.items()]
    else:
        rows.append(row(MEASURES["edge"], "edge_homophily", ratio))
    rows.append(row("Directed", "directed", lambda directed: "yes" if directed else "no"))
    render.table("Dataset statistics", row("", "dataset", str), rows)
