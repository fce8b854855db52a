"""GML. networkx reads it, once the text is rid of what only other programs accept."""

import html
import re
from typing import Any

import networkx as nx

from dhgnn_cli.data.readers.network import Network, assemble
from dhgnn_cli.data.readers.opening import Content
from dhgnn_cli.data.validation import require

DRAWING = ("graphics", "LabelGraphics", "edgeAnchor", "isGroup")
# A comment, a string, or a bare value that networkx would refuse or, as with 1e-05, split in two.
LOOSE = re.compile(
    r'#[^\n]*|"[^"]*"|(?<![^\s\[\]])(?:[+-]?(?:\d+[eE][+-]?\d+|Inf|Infinity)|NaN)(?![^\s\]])'
)
OPENING = re.compile(r'"[^"]*"|\bgraph\s*\[')


def read_gml(content: Content) -> Network:
    text = LOOSE.sub(_tightened, content.text())
    start = next((found.end() for found in OPENING.finditer(text) if found[0][0] != '"'), 0)
    # Unless told that it reads a multigraph, networkx refuses a repeated edge. And it would not
    # show whether the file says `directed`, or which way an undirected edge was written.
    said = re.sub(r'("[^"]*")|\b(directed|multigraph|key)\b', _set_aside, text[start:])
    lines = f"{text[:start]} directed 1 multigraph 1 {said}".split("\n")
    try:
        graph = nx.parse_gml(lines, label=None)
    except nx.NetworkXError as error:
        raise ValueError(error) from error
    except IndexError as error:
        raise ValueError("a quote is never closed") from error
    except (AttributeError, TypeError) as error:
        raise ValueError("a node or an edge is not a list with one id or two ends") from error
    default = graph.graph.get("directed__", 0)
    edges = list(graph.edges(data=True))
    # Gephi gives each edge its own direction.
    directed = [data.pop("directed__", default) for _, _, data in edges]
    require(all(flag in (0, 1) for flag in directed), "`directed` must be 0 or 1")
    # An edge's id is its row, and so is the key that networkx writes for a repeated edge.
    own = ("id", "key__") if "multigraph__" in graph.graph else ("id",)
    return assemble(
        "GML",
        ((node, _attributes(data)) for node, data in graph.nodes(data=True)),
        ((u, v, _attributes(data, *own)) for u, v, data in edges),
        directed,
        numbered=True,
    )


def _tightened(found: re.Match[str]) -> str:
    token = found[0]
    if token[0] == '"':
        # networkx knows only the entities of HTML 4, and no string over several lines.
        return re.sub(r"&apos;|\n", lambda mark: f"&#{ord(html.unescape(mark[0]))};", token)
    return "" if token[0] == "#" else "NAN" if token == "NaN" else f'"{token}"'


def _set_aside(found: re.Match[str]) -> str:
    return found[1] or f"{found[2]}__"


def _attributes(data: dict[str, Any], *unwanted: str) -> dict[str, Any]:
    kept = (key for key in data if key not in DRAWING and key not in unwanted)
    return {key.removesuffix("__"): data[key] for key in kept}
