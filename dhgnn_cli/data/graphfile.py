"""A graph in one file: a line of JSON, then raw little-endian arrays.

One file can be replaced atomically, which a folder cannot, and raw arrays can be memory-mapped,
which those in a zip cannot. The JSON line lists each array's name, type and shape in file order,
and every array starts at the next multiple of ALIGNMENT.
"""

import json
import math
import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column, EdgeTable, pack_texts, unpack_texts
from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.files import checksum

FORMAT = 2
ALIGNMENT = 64

Arrays = dict[str, np.ndarray]


class Origin(NamedTuple):
    imported: bool = False
    has_columns: bool = False
    sources: Sequence[str] = ()


def parts(graph: Graph) -> tuple[dict[str, Any], Arrays]:
    """JSON and arrays, from which `assembled` makes the graph again."""
    described, more = graph.tables()
    arrays = {
        name: np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<"))
        for name, array in (_arrays(graph) | more).items()
    }
    header = {
        "format": FORMAT,
        "hash": graph.hash,
        "nodes": graph.nodes,
        "edges": graph.edges,
        "features": int(graph.features.shape[1]),
        "class_names": graph.class_names,
        "directed": bool(graph.directed),
        "metric": graph.metric,
        "encoding": graph.encoding,
        "sources": graph.sources,
        **described,
    }
    return header, arrays


def write(graph: Graph, path: Path) -> None:
    header, arrays = parts(graph)
    header["arrays"] = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    header["checksum"] = checksum(header, arrays.values())
    with path.open("wb") as file:
        file.write(json.dumps(header).encode() + b"\n")
        for array in arrays.values():
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(array.reshape(-1).view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())


def read(path: Path, name: str | None = None) -> Graph:
    """The arrays are mapped copy-on-write, so changing one never changes the file."""
    with _opened(path) as (file, header):
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        arrays, offset = {}, file.tell()
        for key, dtype, shape in header["arrays"]:
            offset += -offset % ALIGNMENT
            arrays[key] = np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[key].nbytes
        stated = header.pop("checksum", None)
        if stated is not None and stated != checksum(header, arrays.values()):
            raise ValueError("its checksum does not match")
        graph = assembled(name or path.stem, path, header, arrays)
        # Format 1 has no checksum, but its hash covers all that a result depends on.
        if stated is None and graph.hash != header["hash"]:
            raise ValueError("its contents do not match their hash")
        vars(graph)["hash"] = header["hash"]
        return graph


def describe(path: Path) -> dict[str, Any]:
    """Counts and direction, from the header alone."""
    with _opened(path) as (_, header):
        counts = {key: header[key] for key in ("nodes", "edges", "features")}
        return {**counts, "classes": len(header["class_names"]), "directed": header["directed"]}


def origin(path: Path) -> Origin:
    """From the header alone."""
    with _opened(path) as (_, header):
        columns = "columns" in header
        return Origin(columns or header["encoding"] is not None, columns, header.get("sources", []))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, dict[str, Any]]]:
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline())
            if header["format"] > FORMAT:
                raise UserError(f"{path} was written by a newer release.", "Upgrade dhgnn.")
            yield file, header
    except (ValueError, KeyError, TypeError, SyntaxError) as error:
        raise UserError(
            f"{path} is damaged: {error}.", "Import or generate it again, with --force."
        ) from error


def _arrays(graph: Graph) -> Arrays:
    arrays = {
        "labels": graph.labels,
        "adjacency.indptr": graph.adjacency.indptr,
        "adjacency.indices": graph.adjacency.indices,
    }
    if graph.masks is not None:
        arrays["masks"] = graph.masks
    if graph.ids is not None:
        arrays["ids"] = pack_texts(graph.ids)
    if graph.columns is not None:
        return arrays
    if isinstance(graph.features, np.ndarray):
        return {**arrays, "features": graph.features}
    pieces = ("indptr", "indices", "data")
    return arrays | {f"features.{piece}": getattr(graph.features, piece) for piece in pieces}


def assembled(name: str, path: Path | None, header: dict[str, Any], arrays: Arrays) -> Graph:
    nodes, columns, table = header["nodes"], None, None
    arrays["adjacency.data"] = np.ones(len(arrays["adjacency.indices"]), np.float32)
    if "columns" in header:
        columns = _columns("columns", header, arrays)
        features = plain_features(columns, nodes)
    elif (features := arrays.get("features")) is None:
        features = _sparse(arrays, "features", (nodes, header["features"]))
    if "edge_roles" in header:
        edge_columns = _columns("edge_columns", header, arrays)
        table = EdgeTable(arrays["edge_ends"], edge_columns, **header["edge_roles"])
    return Graph(
        name=name,
        path=path,
        sources=tuple(header.get("sources", ())),
        features=features,
        adjacency=_sparse(arrays, "adjacency", (nodes, nodes)),
        labels=arrays["labels"],
        class_names=tuple(header["class_names"]),
        directed=header["directed"],
        metric=header["metric"],
        ids=unpack_texts(arrays["ids"], nodes) if "ids" in arrays else None,
        encoding=header["encoding"],
        columns=columns,
        edge_table=table,
        **header.get("label", {}),
        masks=arrays.get("masks"),
        groups=arrays.get("groups"),
        node_time=arrays.get("node_time"),
        sides=arrays.get("sides"),
    )


def _columns(owner: str, header: dict[str, Any], arrays: Arrays) -> tuple[Column, ...]:
    columns = []
    for place, about in enumerate(header[owner]):
        values = arrays.get(f"{owner}.{place}.values")
        if values is None:
            values = _sparse(arrays, f"{owner}.{place}", tuple(about["shape"]))
        elif about["kind"] == "text":
            values = unpack_texts(values, about["shape"][0])
        columns.append(Column(about["name"], about["kind"], values, tuple(about["categories"])))
    return tuple(columns)


def _sparse(arrays: Arrays, name: str, shape: tuple[int, ...]) -> sp.csr_array:
    pieces = tuple(arrays[f"{name}.{piece}"] for piece in ("data", "indices", "indptr"))
    matrix = sp.csr_array(pieces, shape=shape)
    # Compiled kernels trust these indices, so a damaged one would crash the process.
    matrix.check_format(full_check=True)
    return matrix
