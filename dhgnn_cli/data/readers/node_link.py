"""Graphs in JSON, as networkx, d3, Cytoscape, vis.js, graphology and JSON Graph write them."""

import json
from typing import Any

from dhgnn_cli.data.readers.cells import cell
from dhgnn_cli.data.readers.network import Network, assemble
from dhgnn_cli.data.readers.opening import Content
from dhgnn_cli.data.validation import require

FORMAT = "node-link JSON"
ENDS = (("source", "target"), ("from", "to"), ("src", "dst"))
# What d3's simulation, Gephi's export and Cytoscape add to nodes and edges, each all at once.
DRAWING = ({"x", "y", "vx", "vy", "index"}, {"x", "y", "size", "color"}, {"SUID", "selected"})


def read_node_link(content: Content) -> Network | None:
    """None for JSON that holds a table."""
    text = content.text().strip()
    document, end = json.JSONDecoder().raw_decode(text)
    if end < len(text):
        return None
    document = _unwrapped(document)
    if not isinstance(document, dict):
        return None
    if "nodes" in document and "adjacency" in document:
        return _adjacency(document)
    lists = [key for key in ("links", "edges") if isinstance(document.get(key), list)]
    if not lists:
        return _neighbour_lists(document)
    nodes = _objects(document.get("nodes", []), "id")
    links = _objects([link for key in lists for link in document[key]], "source", "target")
    ends = next((pair for pair in ENDS if links and links[0].keys() >= {*pair}), ENDS[0])
    pairs = [[link.pop(end, None) for end in ends] for link in links]
    key = next((k for k in ("id", "key", "name") if nodes and all(k in n for n in nodes)), None)
    require(key or not any("id" in node for node in nodes), "a node has no id")
    pairs = [[e.get(key or "index") if isinstance(e, dict) else e for e in pair] for pair in pairs]
    ids = [node.pop(key) for node in nodes] if key and key != "name" else None
    if ids is None and key and not _are_positions(pairs, [node[key] for node in nodes]):
        ids = [node.pop(key) for node in nodes]
    if ids is not None and _are_positions(pairs, ids):
        pairs = [[ids[end] for end in pair] for pair in pairs]

    options = document.get("options")
    stated = options.get("type") if isinstance(options, dict) else None
    default = document.get("directed", stated != "undirected" if stated else None)
    require(default in (None, True, False), "`directed` must be true or false")
    own = [False if link.pop("undirected", None) else link.pop("directed", None) for link in links]
    directed: Any = None if default is None else bool(default)
    if any(flag is not None for flag in own):
        directed = [default is not False if flag is None else bool(flag) for flag in own]
    # An edge's own id is its row, and so are d3's index and a key in a multigraph.
    unwanted = ["id", "index"] + (["key"] if document.get("multigraph") or stated else [])
    return assemble(
        FORMAT,
        zip(ids or range(len(nodes)), map(_attributes, nodes), strict=True),
        ((u, v, _attributes(link, *unwanted)) for (u, v), link in zip(pairs, links, strict=True)),
        directed,
        numbered=ids is None,
    )


def _unwrapped(document: Any) -> Any:
    """The object with the lists of nodes and edges, wherever the program put it."""
    if isinstance(document, list):
        if not document or not all(isinstance(e, dict) and e.keys() & {"data"} for e in document):
            return document
        document = {"elements": document}
    if not isinstance(document, dict) or "nodes" in document:
        return document
    if isinstance(graphs := document.get("graphs"), list):
        require(len(graphs) == 1, f"it holds {len(graphs)} graphs, not one")
        return graphs[0]
    inner = document.get("elements", document.get("graph"))
    if isinstance(inner, list) and "elements" in document:
        elements = _objects(inner)
        edges = [element for element in elements if "source" in element]
        inner = {"nodes": [e for e in elements if "source" not in e], "edges": edges}
        return document | inner if edges else None
    return document | inner if isinstance(inner, dict) and inner else document


def _objects(items: Any, *fields: str) -> list[dict[str, Any]]:
    """Nodes or edges as flat objects. A bare value or a list gives `fields`."""
    if isinstance(items, dict):
        require(all(isinstance(item, dict) for item in items.values()), "its nodes are no objects")
        items = [{**item, "id": key} for key, item in items.items()]
    require(isinstance(items, list), "its nodes and edges must be lists")
    objects = []
    for item in items:
        if isinstance(item, list) and len(fields) == 2:
            require(len(item) in (2, 3), "an edge's list must hold two ends and at most one value")
            rest = item[2:] and (item[2] if isinstance(item[2], dict) else {"weight": item[2]})
            item = dict(zip(fields, item, strict=False)) | dict(rest)
        elif not isinstance(item, dict):
            require(len(fields) == 1, "an edge is neither an object nor a list")
            item = {"id": item}
        if isinstance(item.get("data"), dict) and not item.keys() & {"id", "source", "from"}:
            # The rest of a Cytoscape element is its place and style.
            item = item["data"]
        for nested in ("attributes", "metadata", "properties", "data"):
            if isinstance(item.get(nested), dict):
                item = item.pop(nested) | item
        objects.append(item)
    return objects


def _are_positions(pairs: list[list[Any]], ids: list[Any]) -> bool:
    """d3 and older networkx give an end as its node's place in the list."""
    ends = [end for pair in pairs for end in pair]
    if not all(type(end) is int and 0 <= end < len(ids) for end in ends):
        return False
    return not set(map(str, ends)) <= set(map(cell, ids))


def _attributes(item: dict[str, Any], *unwanted: str) -> dict[str, Any]:
    dropped = {*unwanted}.union(*(keys for keys in DRAWING if item.keys() >= keys))
    return {key: value for key, value in item.items() if key not in dropped}


def _adjacency(document: dict[str, Any]) -> Network:
    """networkx's `adjacency_data`, which lists an undirected edge at both of its nodes."""
    from networkx import adjacency_graph

    try:
        graph = adjacency_graph(document)
    except (KeyError, TypeError, IndexError, AttributeError) as error:
        raise ValueError("its adjacency does not fit its nodes") from error
    return assemble(FORMAT, graph.nodes(data=True), graph.edges(data=True), graph.is_directed())


def _neighbour_lists(document: dict[str, Any]) -> Network | None:
    """{"a": ["b", "c"], …}, unless the keys are the names of a table's columns."""
    if not document or not all(isinstance(value, list) for value in document.values()):
        return None
    edges: list[tuple[str, str | None, dict[str, Any]]] = [
        (node, cell(other), {}) for node, others in document.items() for other in others
    ]
    nodes = dict.fromkeys([*document, *(other for _, other, _ in edges)])
    if len({len(others) for others in document.values()}) == 1 and len(nodes) > 2 * len(document):
        return None
    if not any(other in document for _, other, _ in edges) and len(document) < 10:
        return None
    return assemble("adjacency list in JSON", ((node, {}) for node in nodes), edges, None)
