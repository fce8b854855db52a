"""`dhgnn import`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dhgnn_cli.cli import options, render
from dhgnn_cli.errors import UserError

MAX_ROWS_SHOWN = 40


class Separator(StrEnum):
    comma = "comma"
    semicolon = "semicolon"
    tab = "tab"
    pipe = "pipe"
    space = "space"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help, rich_help_panel="Columns, by name or number from 1")


def _reading(help: str, **more: Any) -> Any:
    return Option(help=help, rich_help_panel="Only where a file is ambiguous", **more)


def command(
    name: Annotated[str, Argument(help="What --dataset will call it.")],
    edges: Annotated[Path, Option(help="A row for each edge: CSV, TSV, text, gzip or Parquet.")],
    nodes: Annotated[Path | None, Option(help="A row for each node: id, features, label.")] = None,
    features: Annotated[Path | None, Option(help="An npy or npz matrix, a row per node.")] = None,
    label: Annotated[str | None, _column("The class to predict. Blank: predict this one.")] = None,
    split: Annotated[str | None, _column("Holds train, val or test.")] = None,
    id: Annotated[str | None, _column("Node ids. Default: 'id', else the first.")] = None,
    source: Annotated[str | None, _column("Default: 'source', else the first.")] = None,
    target: Annotated[str | None, _column("Default: 'target', else the second.")] = None,
    categorical: Annotated[list[str] | None, _column("Read it as categories. Repeatable.")] = None,
    ignore: Annotated[list[str] | None, _column("Make no feature of it. Repeatable.")] = None,
    undirected: options.Undirected = False,
    edges_header: Annotated[bool | None, _reading("Whether the edges have a header.")] = None,
    nodes_header: Annotated[bool | None, _reading("Whether the nodes have a header.")] = None,
    edges_skip: Annotated[int | None, _reading("Lines above the edge table.", min=0)] = None,
    nodes_skip: Annotated[int | None, _reading("Lines above the node table.", min=0)] = None,
    separator: Annotated[Separator | None, _reading("Between fields.")] = None,
    decimal: Annotated[Decimal | None, _reading("The decimal mark.")] = None,
    encoding: Annotated[str, _reading("Such as cp1252 or utf-16.")] = "utf-8",
    comments: Annotated[bool, _reading("Whether # starts a comment line.")] = True,
    force: Annotated[bool, Option("--force", help="Replace a dataset of this name.")] = False,
    json: options.Json = False,
    data_dir: options.DataDir = None,
) -> None:
    """Make a dataset of your own edge and node tables."""
    from dhgnn_cli.data.storage import check_name, save_graph
    from dhgnn_cli.data.tables.build import Request, import_tables
    from dhgnn_cli.data.tables.layout import SEPARATORS, Format
    from dhgnn_cli.data.tables.numbers import MARKS

    name = check_name(name, data_dir, force)
    try:
        "".encode(encoding)
    except LookupError as error:
        raise UserError(f"--encoding: '{encoding}' is unknown.", "Try cp1252 or utf-16.") from error
    shared = Format(
        separator=SEPARATORS[separator] if separator else None,
        decimal=MARKS[decimal] if decimal else None,
        encoding=encoding,
        comments=comments,
    )
    request = Request(
        edges=edges,
        nodes=nodes,
        features=features,
        source=source,
        target=target,
        id=id,
        label=label,
        split=split,
        categorical=tuple(categorical or ()),
        ignore=tuple(ignore or ()),
        undirected=undirected,
        edges_format=replace(shared, header=edges_header, skip=edges_skip),
        nodes_format=replace(shared, header=nodes_header, skip=nodes_skip),
    )
    graph, summary = import_tables(name, request)
    save_graph(graph, data_dir, force=force)
    if json:
        render.as_json(summary)
    else:
        _show(summary)


def _show(summary: dict[str, Any]) -> None:
    for file in summary["files"].values():
        facts = [file["format"]]
        if file["first_line"]:
            start = "header on" if file["header"] else "no header, data from"
            facts.append(f"{start} line {file['first_line']}")
        if file["comments"]:
            facts.append(f"comment lines skipped: {file['comments']:,}")
        render.say(f"Read {file['path']}: {', '.join(facts)}.")
    render.say("")
    columns = [list(column.values()) for column in summary["columns"]]
    _table("Columns", ["File", "Column", "Role", "Detail"], columns, text_columns=4)
    if sizes := summary["class_sizes"]:
        _table("Classes", ["Class", "Nodes"], [[name, f"{n:,}"] for name, n in sizes.items()])
    counts = {
        "Nodes": summary["nodes"],
        "Directed edges" if summary["directed"] else "Undirected edges": summary["edges"],
        "Features": summary["features"],
        "Classes": summary["classes"],
        "Unlabelled nodes": summary["unlabelled"],
        **{f"Nodes in {part}": size for part, size in (summary["split"] or {}).items()},
        "Duplicate edges dropped": summary["duplicate_edges"],
        "Self-loops kept": summary["self_loops"],
        "Nodes without edges": summary["isolated_nodes"],
        "Ids missing from the node table": summary["missing_ids"],
    }
    _table(summary["dataset"], ["", "Count"], [[name, f"{n:,}"] for name, n in counts.items()])
    if examples := ", ".join(map(repr, summary["missing_id_examples"])):
        render.say(f"Missing ids, such as {examples}, became nodes with empty cells.")
    for note in summary["notes"]:
        render.say(note)
    task = "" if sizes else " --task link"
    render.note(f"Next: dhgnn train --dataset {summary['dataset']}{task}")


def _table(title: str, header: list[str], rows: list[list[str]], text_columns: int = 1) -> None:
    if len(rows) > MAX_ROWS_SHOWN:
        title += f" (the first {MAX_ROWS_SHOWN} of {len(rows):,}; --json has all)"
    render.table(title, header, rows[:MAX_ROWS_SHOWN], text_columns=text_columns)
