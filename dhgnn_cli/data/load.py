"""From whatever `--dataset` says to a graph."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from dhgnn_cli.data import graphfile, storage, synthetic
from dhgnn_cli.data.catalog import CATALOG, DEMO, canonical, is_reserved
from dhgnn_cli.data.fetch import as_undirected, fetch, is_symmetric
from dhgnn_cli.data.formats import read_graph
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError, suggest

log = logging.getLogger(__name__)

FILE_SUFFIXES = (".npz", ".mat")


def load_graph(dataset: str, data_dir: Path | None = None, *, undirected: bool = False) -> Graph:
    """A catalogue graph (fetched if missing), a stored one, `demo`, or an npz or mat file."""
    name = check_dataset(dataset, data_dir)
    if path := _as_path(dataset):
        with path.open("rb") as file:
            graph = replace(read_graph(file, name, str(path)), path=path)
        if graph.directed and not undirected and graph.edges and is_symmetric(graph):
            log.info("Every edge of %s has its reverse: you may want --undirected.", path.name)
    elif path := storage.stored_graphs(data_dir).get(name):
        graph = graphfile.read(path, name)
    elif name == DEMO:
        log.info("Using demo, a built-in synthetic graph. Choose a real one with --dataset.")
        graph = synthetic.demo()
    else:
        graph = fetch(name, data_dir)
    return as_undirected(graph) if undirected else graph


def check_dataset(dataset: str, data_dir: Path | None = None) -> str:
    """The name that the graph will bear, found without loading or downloading it."""
    if path := _as_path(dataset):
        if not path.is_file():
            raise UserError(f"There is no file {path}.", "Check the path given to --dataset.")
        # A file's results must not pass for those of the catalogue graph that it is named after.
        return path.name if is_reserved(path.stem) else path.stem
    name = canonical(dataset)
    known = [DEMO, *CATALOG, *storage.stored_graphs(data_dir)]
    # A file that was copied into the data folder may have any name.
    if found := [each for each in known if canonical(each) == name]:
        return dataset if dataset in found else name if name in found else found[0]
    if "." in dataset or "/" in dataset:
        raise UserError(
            f"'{dataset}' is neither a dataset name nor an npz or mat file.",
            "For tables, run: dhgnn import NAME --edges FILE",
        )
    raise UserError(
        f"Unknown dataset '{dataset}'.",
        f"{suggest(name, known)} `dhgnn list` shows them all.".strip(),
    )


def dataset_origin(dataset: str, data_dir: Path | None) -> graphfile.Origin:
    path = storage.stored_graphs(data_dir).get(check_dataset(dataset, data_dir))
    return graphfile.origin(path) if path and not _as_path(dataset) else graphfile.Origin()


def dataset_names(data_dir: Path | None = None) -> list[dict[str, Any]]:
    """Per dataset: name, kind, present, nodes, edges, features, classes and directed.

    The kind is `built-in`, `catalogue` or `stored`. What is not known is None.
    """
    model = synthetic.DEMO_MODEL
    demo = {
        "nodes": model.nodes,
        "edges": round(model.nodes * model.degree),
        "features": model.features,
        "classes": model.classes,
        "directed": True,
    }
    rows = [{"name": DEMO, "kind": "built-in", "present": True, **demo}]
    for name, entry in CATALOG.items():
        expected = {**entry.expected, "directed": entry.directed}
        rows.append(_row(name, "catalogue", storage.download_path(name, data_dir), expected))
    for name, path in storage.stored_graphs(data_dir).items():
        rows.append(_row(name, "stored", path, dict.fromkeys(demo)))
    return rows


def _row(name: str, kind: str, path: Path, expected: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"name": name, "kind": kind, "present": True, **graphfile.describe(path)}
    except (FileNotFoundError, UserError):
        return {"name": name, "kind": kind, "present": False, **expected}


def _as_path(dataset: str) -> Path | None:
    return Path(dataset).expanduser() if dataset.lower().endswith(FILE_SUFFIXES) else None
