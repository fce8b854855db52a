"""Making, loading and keeping graphs."""

import logging
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from dhgnn_cli.api.keywords import in_keywords, reworded
from dhgnn_cli.data import storage
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.tables.build import import_tables
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.errors import UserError, suggest

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str] | None


@in_keywords()
def from_tables(edges: Any, nodes: Any = None, *, name: str = "graph", **options: Any) -> Graph:
    """Read a graph as `dhgnn import` does, without storing it.

    Args:
        edges: A path in any format that `import` reads, or a pandas, polars or Arrow table.
        nodes: The same for the nodes' ids, columns and label.
        name: What runs and tables call the graph.
        **options: The flags of `import` as keywords, such as `label="role"`,
            `ignore=["notes"]`, `label_kind="number"` or `undirected=True`.

    Example:
        >>> graph = dhgnn.from_tables(edges, nodes, label="role", weight="amount")
    """
    known = [field.name for field in fields(ImportOptions)]
    for key in options.keys() - known:
        raise UserError(f"There is no keyword '{key}'.", suggest(key, known))
    name = storage.check_name(name, force=True)
    graph, summary = import_tables(name, ImportOptions(edges, nodes, **options))
    for note in summary["notes"]:
        log.info("%s", reworded(note))
    return graph


@in_keywords()
def from_networkx(network: Any, *, name: str = "graph", **options: Any) -> Graph:
    """Read a NetworkX graph of any kind. Attributes of nodes and edges become columns.

    Args:
        network: A `Graph`, `DiGraph`, `MultiGraph` or `MultiDiGraph`.
        name: What runs and tables call the graph.
        **options: As for `from_tables`. `label` names a node attribute.

    Example:
        >>> graph = dhgnn.from_networkx(networkx.karate_club_graph(), label="club")
    """
    from dhgnn_cli.data.readers.network import network_of

    return from_tables(network_of(network), name=name, **options)


@in_keywords()
def load(
    dataset: str | os.PathLike[str], *, data_dir: Folder = None, undirected: bool = False
) -> Graph:
    """Open anything that `--dataset` takes. A catalogue graph is fetched and cached if need be.

    Args:
        dataset: `demo`, a name from the catalogue, a stored graph's name, or an npz or mat file.
        data_dir: Where graphs are kept. By default, where the commands keep them.
        undirected: Add the reverse of every edge.

    Example:
        >>> graph = dhgnn.load("chameleon")
    """
    return load_graph(os.fspath(dataset), as_path(data_dir), undirected=undirected)


@in_keywords()
def save(graph: Graph, *, data_dir: Folder = None, force: bool = False) -> Path:
    """Store a graph under its name, for `load` and `--dataset`. Returns the file.

    Args:
        graph: From `from_tables`, `from_networkx` or `from_pyg`.
        data_dir: Where graphs are kept. By default, where the commands keep them.
        force: Replace a stored graph of this name.

    Example:
        >>> dhgnn.save(dhgnn.from_tables(edges, name="staff"))
    """
    return storage.save_graph(check_graph(graph), as_path(data_dir), force=force)


def as_path(folder: Folder) -> Path | None:
    return None if folder is None else Path(folder).expanduser()


def check_graph(graph: Any) -> Graph:
    if not isinstance(graph, Graph):
        raise UserError(
            f"A {type(graph).__name__} was given in place of a graph.",
            "Make one with load, from_tables, from_networkx or from_pyg.",
        )
    return graph
