"""A graph, written with the very splits that `train` uses, so that other code can be compared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.npz_export import write_npz
from dhgnn_cli.data.splits import parse_splits
from dhgnn_cli.data.storage import check_output
from dhgnn_cli.data.table_export import exported_files
from dhgnn_cli.errors import UserError
from dhgnn_cli.tasks.registry import TASKS


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    protocol: str
    split_hashes: dict[int, str]
    """By split, as in the records of runs."""
    import_flags: list[str]
    """Those that read the tables back. An npz needs none."""


def export_graph(
    graph: Graph,
    out: Path,
    task: str,
    splits: str | None,
    settings: dict[str, Any],
    *,
    suffix: str | None = None,
    force: bool = False,
    data_dir: Path | None = None,
) -> Exported:
    """`out` is an npz file, or a folder for tables that end in `suffix`."""
    as_npz = out.suffix.lower() == ".npz"
    _check_destination(out, as_npz, suffix)
    kind, chosen = TASKS[task], _protocol_settings(task, settings)
    parts, protocol = {}, ""
    for number in parse_splits(splits, kind.split_count(graph)):
        made: Any = kind(graph, number, chosen)
        parts[number], protocol = made.split, made.protocol
    tables = [] if as_npz else exported_files(graph, parts, suffix or ".csv")
    paths = [out / table.name for table in tables] or [out]
    for path in paths:
        check_output(path, graph, data_dir)
    if not force and (present := [str(path) for path in paths if path.exists()]):
        raise UserError(
            f"The export would replace {', '.join(present)}.",
            "Choose another --out, or pass --force.",
        )
    if as_npz:
        write_npz(graph, parts, out)
    flags = []
    for table, path in zip(tables, paths, strict=False):
        table.write(out)
        flags += [table.flag, str(path), *table.more_flags] if table.flag else []
    return Exported(paths, protocol, {n: part.hash for n, part in parts.items()}, flags)


def _check_destination(out: Path, as_npz: bool, suffix: str | None) -> None:
    if as_npz and suffix:
        raise UserError("--format is for a folder of tables.", "Leave it out, or name a folder.")
    if as_npz and out.is_dir():
        raise UserError(f"{out} is a folder.", "Choose another --out.")
    if not as_npz and (out.is_file() or out.suffix.lower() in (".csv", ".parquet")):
        raise UserError(f"{out} is neither an npz file nor a folder.", "Name one of the two.")


def _protocol_settings(task: str, settings: dict[str, Any]) -> Any:
    schema = TASKS[task].schema
    known = list(schema.model_fields)
    for key in settings.keys() - {*known}:
        raise UserError(
            f"'{key}' does not change the {task} task's splits.",
            f"Only {', '.join(known)} does." if known else "No setting does.",
        )
    try:
        return schema(**settings) if known else None
    except pydantic.ValidationError as failure:
        problem = failure.errors()[0]
        raise UserError(f"{problem['loc'][0]}={problem['input']}: {problem['msg']}.") from failure
