"""Where graphs are kept, and under which names."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from dhgnn_cli.data import catalog, graphfile
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.export import is_our_table
from dhgnn_cli.files import refuse_to_replace, replacing

SUFFIX = ".graph"


def download_path(name: str, data_dir: Path | None) -> Path:
    return _root(data_dir, platformdirs.user_cache_path("dhgnn")) / "downloads" / f"{name}{SUFFIX}"


def vectors_folder() -> Path:
    return _root(None, platformdirs.user_cache_path("dhgnn")) / "vectors"


def stored_graphs(data_dir: Path | None) -> dict[str, Path]:
    """The imported and generated graphs, by name."""
    paths = sorted(_own_folder(data_dir).glob(f"*{SUFFIX}"))
    # A file that was copied in under the name of a built-in graph must not pass for that graph.
    return {path.name if catalog.is_reserved(path.stem) else path.stem: path for path in paths}


def stored_origins(data_dir: Path | None) -> list[graphfile.Origin]:
    """Of the stored graphs that can be read."""
    origins = []
    for path in stored_graphs(data_dir).values():
        with suppress(UserError):
            origins.append(graphfile.origin(path))
    return origins


def check_output(out: Path, graph: Graph, data_dir: Path | None) -> None:
    """Refuses to replace this graph's file, or a table that any stored graph was imported from."""
    if not out.exists():
        return
    sources = (source for origin in stored_origins(data_dir) for source in origin.sources)
    refuse_to_replace(out, [graph.path, *graph.sources, *sources])
    if graph.encoding is not None and out.is_file() and not is_our_table(out):
        raise UserError(
            f"{out} was not written by dhgnn, and may be what {graph.name} was imported from.",
            "Choose another --out, or remove that file.",
        )


def check_name(name: str, data_dir: Path | None = None, force: bool = False) -> str:
    """The canonical form of a name that a new graph may take."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise UserError(
            f"{name!r} cannot name a dataset.",
            "Use up to 64 letters (a to z), digits, - and _, starting with a letter or digit.",
        )
    name = catalog.canonical(name)
    if catalog.is_reserved(name):
        raise UserError(
            f"'{name}' is the name of a built-in dataset.", f"Choose another, such as my-{name}."
        )
    if not force and name in stored_graphs(data_dir):
        raise UserError(
            f"A dataset named '{name}' already exists.",
            "Choose another name, or pass --force to replace it.",
        )
    return name


def save_graph(graph: Graph, data_dir: Path | None = None, *, force: bool = False) -> Path:
    """Keep a graph under its name. One that it replaces stays whole until the last moment."""
    name = check_name(graph.name, data_dir, force)
    path = _own_folder(data_dir) / f"{name}{SUFFIX}"
    with replacing(path) as draft:
        graphfile.write(graph, draft)
        # Another command may have taken the name while a large graph was being written.
        check_name(name, data_dir, force)
    return path


def _own_folder(data_dir: Path | None) -> Path:
    """Not under the cache folder: a cleaner may empty that, and these cannot be fetched again."""
    return _root(data_dir, platformdirs.user_data_path("dhgnn")) / "graphs"


def _root(data_dir: Path | None, default: Path) -> Path:
    return Path(data_dir or os.environ.get("DHGNN_DATA_DIR") or default).expanduser()
