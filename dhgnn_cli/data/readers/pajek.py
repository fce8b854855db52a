"""Pajek's .net and .paj files.

networkx's reader is not used: it takes a second section's heading for an edge and its edges for
arcs, merges vertices that share a label, and fails on two modes and on unlisted vertices.
"""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dhgnn_cli.data.readers.network import Network, assemble
from dhgnn_cli.data.readers.opening import Content
from dhgnn_cli.data.validation import check_declared, require

MAX_VERTICES = 5_000_000
LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}
DRAWING = {
    *("ic", "bc", "bw", "lc", "la", "lr", "lphi", "fos", "font", "x_fact", "y_fact", "phi"),
    *("s_size", "shape", "r", "q", "c", "p", "w", "s", "a", "ap", "lp", "a1", "a2", "k1", "k2"),
    *("h1", "h2"),
}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan", re.IGNORECASE)


class Section(NamedTuple):
    kind: str
    heading: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its line's number."""


def read_pajek(content: Content) -> Network:
    sections = _sections(content.text())
    kinds = [section.kind for section in sections]
    require(kinds.count("network") <= 1, "it holds several networks")
    require("vertices" in kinds, "it has no *Vertices line")
    vertices = sections[kinds.index("vertices")]
    sizes = [int(size) for size in vertices.heading[:2] if size.isdecimal()]
    require(sizes and sizes[-1] <= sizes[0], "*Vertices must be followed by their number")
    count, first_mode = sizes[0], sizes[1] if len(sizes) > 1 else 0
    check_declared(count, MAX_VERTICES)
    described: dict[int, dict[str, Any]] = {}
    for line, (number, *rest) in vertices.rows:
        node = _vertex(number, count, line)
        require(node not in described, f"line {line} repeats vertex {node}")
        described[node] = {"label": rest[0], **_options(rest[1:])} if rest else {}

    edges, directed = [], []
    for before, section in zip([None, *sections], sections, strict=False):
        if section.kind in LINKS:
            found = list(_edges(section, count, first_mode))
            edges += found
            one_way = section.kind.startswith("arcs") or (section.kind, first_mode) == ("matrix", 0)
            directed += [one_way] * len(found)
        elif section.kind == "vertices" and section is not vertices:
            _add_values(described, before, section, count)
        else:
            known = ("network", "vertices", "partition", "vector", "permutation", "cluster")
            require(section.kind in known, f"it has the unknown section *{section.kind}")
    if any("weight" in data for _, _, data in edges):
        edges = [(u, v, {"weight": "1"} | data) for u, v, data in edges]
    # A matrix does not say whether its graph is directed.
    unsaid = not first_mode and {*kinds} & {*LINKS} == {"matrix"}
    return assemble(
        "Pajek",
        ((node, described.get(node, {})) for node in range(1, count + 1)),
        edges,
        None if unsaid else directed,
        numbered=True,
        sides=np.arange(count) >= first_mode if first_mode else None,
    )


def _sections(text: str) -> list[Section]:
    sections: list[Section] = []
    for line, written in enumerate(text.split("\n"), 1):
        written = written.strip()
        if not written or written[0] in "%#":
            continue
        fields = written.split()
        if '"' in written:
            words = csv.reader([written.replace("\t", " ")], delimiter=" ", skipinitialspace=True)
            fields = [field.replace("&#34;", '"') for field in next(words)]
        if written[0] == "*":
            sections.append(Section(fields[0][1:].lower(), fields[1:], []))
        elif sections:
            sections[-1].rows.append((line, fields))
    return sections


def _vertex(number: str, count: int, line: int) -> int:
    if not (number.isdecimal() and 1 <= int(number) <= count):
        raise ValueError(f"line {line} has '{number[:40]}' for a vertex from 1 to {count:,}")
    return int(number)


def _options(fields: list[str]) -> dict[str, str]:
    """The pairs of a name and a value that follow coordinates, a shape and time intervals."""
    fields = [field for field in fields if not re.fullmatch(r"\[[\d*,-]+\]", field)]
    while fields and (NUMBER.fullmatch(fields[0]) or fields[0].lower() in SHAPES):
        del fields[0]
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return {"label" if k == "l" else k: value for k, value in pairs if k.lower() not in DRAWING}


def _edges(section: Section, count: int, first_mode: int) -> Iterator[tuple[int, int, Any]]:
    # `*Arcs :2 "likes"` begins the second kind of relation.
    named = section.heading and section.heading[0].startswith(":")
    shared = {"relation": section.heading[-1].lstrip(":")} if named else {}
    if section.kind == "matrix":
        rows = [fields for _, fields in section.rows]
        shape = (first_mode or count, count - first_mode)
        fits = len(rows) == shape[0] and all(len(row) == shape[1] for row in rows)
        require(fits, f"its matrix must have {shape[0]:,} rows of {shape[1]:,} numbers")
        matrix = np.array(rows, float).reshape(shape)
        weighted = not np.isin(matrix, (0, 1)).all()
        for row, column in np.argwhere(matrix).tolist():
            weight = {"weight": rows[row][column]} if weighted else {}
            yield row + 1, first_mode + column + 1, shared | weight
        return
    for line, fields in section.rows:
        data = shared
        if fields[0].endswith(":") and len(fields) > 1:
            data, fields = {"relation": fields[0][:-1]}, fields[1:]
        source = _vertex(fields[0], count, line)
        if section.kind.endswith("list"):
            yield from ((source, _vertex(target, count, line), data) for target in fields[1:])
            continue
        require(len(fields) > 1, f"line {line} has only one end of an edge")
        if len(fields) > 2:
            weight = {"weight": fields[2]} if NUMBER.fullmatch(fields[2]) else {}
            data = data | weight | _options(fields[2:])
        yield source, _vertex(fields[1], count, line), data


def _add_values(
    described: dict[int, dict[str, Any]], owner: Section | None, values: Section, count: int
) -> None:
    """A project file's partition or vector: a value for each vertex."""
    if owner is None or owner.kind in (*LINKS, "vertices", "network"):
        raise ValueError("it holds several networks")
    name = re.sub(r"\.(clu|vec|per)$", "", " ".join(owner.heading)) or owner.kind
    require(len(values.rows) == count, f"*{owner.kind} {name} needs {count:,} values")
    for node, (_, fields) in enumerate(values.rows, 1):
        described.setdefault(node, {})[name] = fields[0]
