"""`dhgnn import`."""

from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dhgnn_cli.cli import options, render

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


class DateOrder(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


class LabelKindName(StrEnum):
    class_ = "class"
    number = "number"
    multi = "multi"


Name = str | None
Names = list[str] | None


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help, rich_help_panel="Columns, by name or number from 1")


def _graph(flag: str, help: str) -> Any:
    return Option(flag, help=help)


def _reading(help: str, **more: Any) -> Any:
    return Option(help=help, rich_help_panel="Only where a file is ambiguous", **more)


def command(
    name: Annotated[str, Argument(help="What --dataset will call it.")],
    edges: Annotated[Path, Option(help="A table with a row for each edge, or a graph file.")],
    nodes: Annotated[Path | None, Option(help="A row for each node: id, features, label.")] = None,
    features: Annotated[Path | None, Option(help="A matrix with a row for each node.")] = None,
    label: Annotated[Name, _column("What to predict. An empty cell: predict this one.")] = None,
    label_kind: Annotated[
        LabelKindName | None, Option(help="What the label is.", show_default="by content")
    ] = None,
    unlabelled: Annotated[
        Names, Option(metavar="VALUE", help="A label that means: predict this one. Repeatable.")
    ] = None,
    split: Annotated[Name, _column("Holds train, val or test.")] = None,
    group: Annotated[Name, _column("Nodes of one group stay in one part of a split.")] = None,
    node_time: Annotated[Name, _column("Train on older nodes, test on newer.")] = None,
    id: Annotated[Name, _column("Node ids, or 'rows'. Default: 'id', else the first.")] = None,
    source: Annotated[Name, _column("Where an edge starts. Default: by name or content.")] = None,
    target: Annotated[Name, _column("Where an edge ends. Default: by name or content.")] = None,
    weight: Annotated[Name, _column("An edge's strength. Default: by name.")] = None,
    edge_type: Annotated[Name, _column("An edge's kind. Default: by name.")] = None,
    time: Annotated[Name, _column("When an edge arose. Default: by name.")] = None,
    keep: Annotated[Names, _column("Use only these node columns. Repeatable.")] = None,
    ignore: Annotated[Names, _column("Make no feature of it. Repeatable.")] = None,
    categorical: Annotated[Names, _column("Read it as categories. Repeatable.")] = None,
    text: Annotated[Names, _column("Read it as free text. Repeatable.")] = None,
    text_model: Annotated[
        Name, Option(metavar="NAME", help="Also encode free text with this pretrained model.")
    ] = None,
    undirected: options.Undirected = False,
    directed: Annotated[
        bool, _graph("--directed", "Keep direction although every edge has its reverse.")
    ] = False,
    bipartite: Annotated[
        bool, _graph("--bipartite", "Sources and targets are two sets, even where ids coincide.")
    ] = False,
    as_is: Annotated[
        bool, _graph("--as-is", "Go on although the result looks like a misread.")
    ] = False,
    edges_header: Annotated[bool | None, _reading("Whether the edges have a header.")] = None,
    nodes_header: Annotated[bool | None, _reading("Whether the nodes have a header.")] = None,
    edges_skip: Annotated[int | None, _reading("Lines above the edge table.", min=0)] = None,
    nodes_skip: Annotated[int | None, _reading("Lines above the node table.", min=0)] = None,
    separator: Annotated[Separator | None, _reading("Between fields.")] = None,
    decimal: Annotated[Decimal | None, _reading("The decimal mark.")] = None,
    dates: Annotated[DateOrder | None, _reading("What 01/02/2024 means.")] = None,
    encoding: Annotated[str, _reading("Of text without a byte order mark: cp1252, …")] = "utf-8",
    edges_encoding: Annotated[Name, _reading("The same, for the edges alone.")] = None,
    nodes_encoding: Annotated[Name, _reading("The same, for the nodes alone.")] = None,
    comments: Annotated[bool, _reading("Whether # starts a comment line.")] = True,
    force: Annotated[bool, Option("--force", help="Replace a dataset of this name.")] = False,
    json: options.Json = False,
    data_dir: options.DataDir = None,
) -> None:
    """Make a dataset of your own tables or graph file."""
    given = dict(locals())
    from dhgnn_cli.data.leaks import LEAK
    from dhgnn_cli.data.storage import check_name, save_graph
    from dhgnn_cli.data.tables.build import import_tables
    from dhgnn_cli.data.tables.options import ImportOptions

    name = check_name(name, data_dir, force)
    chosen = ImportOptions(**{field.name: given[field.name] for field in fields(ImportOptions)})
    graph, summary = import_tables(name, chosen)
    save_graph(graph, data_dir, force=force)
    leaks = [note for note in summary["notes"] if note.startswith(LEAK)]
    if json:
        render.as_json(summary)
    else:
        _show(summary | {"notes": [note for note in summary["notes"] if note not in leaks]})
    for note in leaks:
        render.note(note)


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
        **dict(zip(("Source nodes", "Target nodes"), summary["sides"] or (), strict=False)),
        "Features": summary["features"],
        "Classes": summary["classes"],
        "Unlabelled nodes": summary["unlabelled"],
        **{f"Nodes in {part}": size for part, size in (summary["split"] or {}).items()},
        "Repeated edges": summary["duplicate_edges"],
        "Self-loops kept": summary["self_loops"],
        "Nodes without edges": summary["isolated_nodes"],
        "Ids missing from the node table": summary["missing_ids"],
    }
    _table(summary["dataset"], ["", "Count"], [[name, f"{n:,}"] for name, n in counts.items()])
    if examples := ", ".join(map(repr, summary["missing_id_examples"])):
        render.say(f"Missing ids, such as {examples}, became nodes with empty cells.")
    for note in summary["notes"]:
        render.say(note)
    task = "" if summary["label"] else " --task link"
    render.note(f"Next: dhgnn train --dataset {summary['dataset']}{task}")


def _table(title: str, header: list[str], rows: list[list[str]], text_columns: int = 1) -> None:
    if len(rows) > MAX_ROWS_SHOWN:
        title += f" (the first {MAX_ROWS_SHOWN} of {len(rows):,}; --json has all)"
    render.table(title, header, rows[:MAX_ROWS_SHOWN], text_columns=text_columns)
