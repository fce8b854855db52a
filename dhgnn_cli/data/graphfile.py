"""A graph in one file: a line of JSON, then raw little-endian arrays.

One file can be replaced atomically, which a folder cannot, and raw arrays can be memory-mapped,
which those in a zip cannot. The JSON line lists each array's name, type and shape in file order,
and every array starts at the next multiple of ALIGNMENT.
"""

import json
import math
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError

FORMAT = 1
ALIGNMENT = 64
IDS_PER_LINE = 1 << 16


def write(graph: Graph, path: Path) -> None:
    arrays = {
        name: np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<"))
        for name, array in _arrays(graph).items()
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
        "arrays": [[name, array.dtype.str, array.shape] for name, array in arrays.items()],
    }
    with path.open("wb") as file:
        file.write(json.dumps(header).encode() + b"\n")
        for array in arrays.values():
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(array.reshape(-1).view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())


def read(path: Path) -> Graph:
    """The arrays are mapped copy-on-write, so changing one never changes the file."""
    with _opened(path) as (file, header):
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        arrays, offset = {}, file.tell()
        for name, dtype, shape in header["arrays"]:
            offset += -offset % ALIGNMENT
            arrays[name] = np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes
        nodes = header["nodes"]
        arrays["adjacency.data"] = np.ones(len(arrays["adjacency.indices"]), np.float32)
        graph = Graph(
            name=path.stem,
            features=arrays["features"]
            if "features" in arrays
            else _sparse(arrays, "features", (nodes, header["features"])),
            adjacency=_sparse(arrays, "adjacency", (nodes, nodes)),
            labels=arrays["labels"],
            class_names=tuple(header["class_names"]),
            directed=header["directed"],
            masks=arrays.get("masks"),
            metric=header["metric"],
            ids=_unpack_ids(arrays["ids"], nodes) if "ids" in arrays else None,
            encoding=header["encoding"],
        )
        # Computing the hash would read every mapped page.
        vars(graph)["hash"] = header["hash"]
        return graph


def describe(path: Path) -> dict[str, Any]:
    """Counts and direction, from the header alone."""
    with _opened(path) as (_, header):
        counts = {key: header[key] for key in ("nodes", "edges", "features")}
        return {**counts, "classes": len(header["class_names"]), "directed": header["directed"]}


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, dict[str, Any]]]:
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline())
            if header["format"] > FORMAT:
                raise UserError(f"{path} was written by a newer release.", "Upgrade dhgnn.")
            yield file, header
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged: {error}.", "Import or generate it again, with --force."
        ) from error


def _arrays(graph: Graph) -> dict[str, np.ndarray]:
    arrays = {
        "labels": graph.labels,
        "adjacency.indptr": graph.adjacency.indptr,
        "adjacency.indices": graph.adjacency.indices,
    }
    if graph.masks is not None:
        arrays["masks"] = graph.masks
    if graph.ids is not None:
        arrays["ids"] = _pack_ids(graph.ids)
    if isinstance(graph.features, np.ndarray):
        return {**arrays, "features": graph.features}
    parts = ("indptr", "indices", "data")
    return arrays | {f"features.{part}": getattr(graph.features, part) for part in parts}


def _sparse(arrays: dict[str, np.ndarray], name: str, shape: tuple[int, int]) -> sp.csr_array:
    parts = tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
    matrix = sp.csr_array(parts, shape=shape)
    # Compiled kernels trust these indices, so a damaged one would crash the process.
    matrix.check_format(full_check=True)
    return matrix


def _pack_ids(ids: np.ndarray) -> np.ndarray:
    """Lines of JSON: any text survives, and one long id does not widen the others."""
    packed = bytearray()
    for start in range(0, len(ids), IDS_PER_LINE):
        batch = ids[start : start + IDS_PER_LINE].tolist()
        packed += json.dumps(batch, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
    return np.frombuffer(packed, np.uint8)


def _unpack_ids(packed: np.ndarray, nodes: int) -> np.ndarray:
    ids = np.empty(nodes, np.dtypes.StringDType())
    lines = packed.tobytes().splitlines()
    for start, line in zip(range(0, nodes, IDS_PER_LINE), lines, strict=True):
        ids[start : start + IDS_PER_LINE] = json.loads(line)
    return ids
