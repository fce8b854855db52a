"""Adjacency lists: a line for each node, with its neighbours after it."""

import re
from collections import Counter

from dhgnn_cli.data.readers.cells import frame
from dhgnn_cli.data.readers.network import Network, assemble
from dhgnn_cli.data.readers.opening import HEAD_BYTES, Content
from dhgnn_cli.data.validation import require

FORMAT = "adjacency list"
NETWORKX_HEADER = re.compile(r"#.*\n# GMT .*\n#")
MARKS = "\t;,"
HEADING = re.compile(
    r"(node|vertex|source|target|neighbou?r|adjacent|parent|child|from|to|src|dst|id)s?(_?id|_?\d)?",
    re.IGNORECASE,
)
# Above this share of lines of one length, the others are more likely faults in a table.
MAX_SHARE_OF_ONE_LENGTH = 0.8


def is_declared(content: Content) -> bool:
    return content.suffix == ".adjlist" or bool(NETWORKX_HEADER.match(content.start))


def looks_like_one(content: Content) -> bool:
    """Lines of several lengths that each begin with another node, as no table has them."""
    lines = _lines(content.start)[: -1 if len(content.head) == HEAD_BYTES else None][:2000]
    if any(mark in line for line in lines for mark in '"{['):
        return False
    rows = _rows(lines)
    if len(rows) < 3 or len({row[0] for row in rows}) < len(rows):
        return False
    if _has_colons(lines):
        return True
    # A table's rows may differ in how many of their cells are filled.
    if any(len({line.count(mark) for line in lines}) == 1 and mark in lines[0] for mark in MARKS):
        return False
    lengths = Counter(map(len, rows))
    if len(rows[0]) == max(lengths) and _is_heading(rows):
        return False
    return len(lengths) > 2 and max(lengths.values()) <= MAX_SHARE_OF_ONE_LENGTH * len(rows)


def read_adjacency_list(content: Content) -> Network | None:
    """None if nothing but its shape spoke for a list, and few neighbours have a line."""
    lines = _lines(content.text())
    if is_declared(content) and any(line.endswith("}") for line in lines):
        return _read_multiline(lines)
    rows = _rows(lines)
    if len(rows) > 1 and _is_heading(rows):
        del rows[0]
    if len({len(row) for row in rows}) > 1 and all(row[1:2] == [str(len(row) - 2)] for row in rows):
        # Each node is followed by its degree.
        rows = [[row[0], *row[2:]] for row in rows]
    heads = dict.fromkeys(row[0] for row in rows)
    neighbours = dict.fromkeys(node for row in rows for node in row[1:])
    sure = is_declared(content) or _has_colons(lines)
    if not sure and 2 * len(neighbours.keys() & heads.keys()) < len(neighbours):
        return None
    ends = {
        "source": [row[0] for row in rows for _ in row[1:]],
        "target": [node for row in rows for node in row[1:]],
    }
    return Network(FORMAT, frame(ends), frame({"id": list(heads | neighbours)}), None)


def _lines(text: str) -> list[str]:
    lines = (re.sub(r"\s#( .*)?$", "", line) if "#" in line else line for line in text.split("\n"))
    lines = (line.strip(" ") for line in lines)
    return [line for line in lines if line.strip() and not line.startswith(("#", "% "))]


def _is_heading(rows: list[list[str]]) -> bool:
    """Whether the first row is words above numbers, or names what a column holds."""
    first, rest = rows[0], {node for row in rows[1:] for node in row}
    if not rest.isdisjoint(first):
        return False
    words = all(map(str.isdecimal, rest)) and not any(map(str.isdecimal, first))
    return words or any(map(HEADING.fullmatch, first))


def _has_colons(lines: list[str]) -> bool:
    return all(re.match(r"[^\s:,;]+ ?:(\s|$)", line) for line in lines)


def _rows(lines: list[str]) -> list[list[str]]:
    colons = _has_colons(lines)
    parts = [line.split(":", 1) if colons else [line] for line in lines]
    # A separator is one that most of the lines with several words have.
    several = [part[-1] for part in parts[:2000] if re.search(r"\S[\s,;]+\S", part[-1])]
    mark = next((m for m in MARKS if 2 * sum(m in line for line in several) > len(several)), None)
    cells = ((cell.strip() for text in part for cell in text.split(mark)) for part in parts)
    return [row for row in (list(filter(None, row)) for row in cells) if row]


def _read_multiline(lines: list[str]) -> Network:
    """networkx's other form: a node and its degree, then a line for each edge, with attributes."""
    import networkx as nx

    try:
        graph = nx.parse_multiline_adjlist(iter(lines), comments="\n", create_using=nx.MultiDiGraph)
    except TypeError as error:
        raise ValueError("its lines are not nodes with their degrees and neighbours") from error
    require(len(graph), "it has no nodes")
    return assemble(FORMAT, graph.nodes(data=True), graph.edges(data=True), None)
