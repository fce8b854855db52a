"""From a catalogue name to a verified graph in the cache.

Only the finished graph is cached, and atomically, so a failed or simultaneous fetch harms nothing.
"""

import hashlib
import logging
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from dhgnn_cli.data import graphfile
from dhgnn_cli.data.catalog import CATALOG, Entry
from dhgnn_cli.data.download import download
from dhgnn_cli.data.features import compact_features
from dhgnn_cli.data.formats import read_listed
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.data.storage import download_path
from dhgnn_cli.errors import UserError
from dhgnn_cli.files import replacing

log = logging.getLogger(__name__)


def fetch(name: str, data_dir: Path | None = None, source: Path | None = None) -> Graph:
    """The cached graph, fetched if need be. `source`, a file or folder, replaces the download."""
    entry, path = CATALOG[name], download_path(name, data_dir)
    if source is None and path.exists():
        try:
            graph = graphfile.read(path)
        except UserError:
            log.info("The cached copy of %s cannot be read, so it is fetched again.", name)
        else:
            return _made_undirected(graph, path) if graph.directed and not entry.directed else graph
    faults = []
    for place in _places(entry, source):
        try:
            graph = _obtain(name, place, path.parent)
        except UserError as error:
            faults.append(f"  {place}: {error.message}")
            continue
        if faults:
            log.info("The mirror did not supply %s:\n%s", name, faults[0])
        with replacing(path) as draft:
            graphfile.write(graph, draft)
        return graph
    raise UserError(
        "\n".join([f"Could not fetch {name}.", *faults]),
        f"Download {entry.address} by hand, then run: dhgnn fetch {name} --from FILE",
    )


def is_symmetric(graph: Graph) -> bool:
    return bool((graph.adjacency != graph.adjacency.T).nnz == 0)


def as_undirected(graph: Graph) -> Graph:
    if not graph.directed:
        return graph
    return replace(graph, adjacency=oriented(graph.adjacency, "undirected"), directed=False)


def _made_undirected(cached: Graph, path: Path) -> Graph:
    """Release 0.1.1 cached genius and pokec as their files have them."""
    log.info(
        "%s was cached as a directed graph. It is now undirected, as in the literature, so its "
        "earlier runs are not reused.",
        cached.name,
    )
    graph = as_undirected(cached)
    with suppress(OSError), replacing(path) as draft:
        graphfile.write(graph, draft)
    return graph


def _places(entry: Entry, source: Path | None) -> list[Path | str]:
    """Files as paths and addresses as text, in the order to try them."""
    if source is not None:
        return [source / entry.file if source.is_dir() else source]
    mirror = os.environ.get("DHGNN_MIRROR")
    if not mirror:
        return [entry.address]
    if mirror.lower().startswith(("http://", "https://")):
        return [f"{mirror.rstrip('/')}/{entry.file}", entry.address]
    if mirror.startswith("file://"):
        from urllib.request import url2pathname

        mirror = url2pathname(mirror.removeprefix("file://"))
    return [Path(mirror).expanduser() / entry.file, entry.address]


def _obtain(name: str, place: Path | str, folder: Path) -> Graph:
    verify = partial(_verify_checksum, CATALOG[name].checksums)
    if isinstance(place, Path):
        if not place.is_file():
            raise UserError("no such file")
        with place.open("rb") as file:
            verify(file)
            return _prepare(name, file)
    log.info("Downloading %s", name)
    folder.mkdir(parents=True, exist_ok=True)
    # A file without a name leaves nothing behind, even after a kill.
    with tempfile.TemporaryFile(dir=folder) as draft:
        download(place, draft, name, verify)
        return _prepare(name, draft)


def _verify_checksum(checksums: tuple[str, ...], file: IO[bytes]) -> None:
    if not checksums:
        return
    size = file.seek(0, os.SEEK_END)
    digests = {"sha256": hashlib.sha256(), "git": hashlib.sha1(b"blob %d\0" % size)}
    file.seek(0)
    while block := file.read(1 << 20):
        for digest in digests.values():
            digest.update(block)
    if not any(f"{kind}:{digest.hexdigest()}" in checksums for kind, digest in digests.items()):
        raise UserError("the checksum does not match: the file is corrupt, cut off or another one")


def _prepare(name: str, file: IO[bytes]) -> Graph:
    """The graph as the literature uses it, if it is the one that the catalogue describes."""
    entry = CATALOG[name]
    graph, listed = read_listed(file, name, "the file")
    graph = replace(graph, metric=entry.metric)
    if not entry.directed:
        graph = as_undirected(graph)
    elif is_symmetric(graph):
        raise UserError(f"it holds an undirected graph, but {name} is directed")
    if entry.binarise:
        graph = replace(graph, features=compact_features((graph.features > 0).astype(np.float32)))
    found = graph.statistics()
    # A paper counts the rows of the file, repeats and all. A copy may have lost its repeats.
    if listed == entry.expected["edges"]:
        found["edges"] = listed
    wrong = [
        f"{found[key]:,} {key} instead of {count:,}"
        for key, count in entry.expected.items()
        if count not in (None, found[key])
    ]
    if wrong:
        raise UserError(f"it holds another graph, with {', '.join(wrong)}")
    return graph
