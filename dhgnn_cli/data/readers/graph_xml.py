"""GraphML and GEXF. networkx reads them, once the tree is rid of what it refuses or overlooks:
nested graphs, mixed directions, other namespaces, and values that are not of their stated type."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import networkx as nx
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from networkx.readwrite.gexf import GEXFReader

from dhgnn_cli.data.readers.network import Network, assemble, check_distinct
from dhgnn_cli.data.readers.opening import Content, codec
from dhgnn_cli.data.validation import require

# Gephi saves its picture as attributes. A layout is computed from all edges, and a colour often
# shows the label, so either would leak into a score.
GEPHI_DRAWING = {"r", "g", "b", "x", "y", "size"}
YED_DRAWING = {"x", "y", "shape_type"}
CYTOSCAPE_STATE = {"SUID", "selected"}


def read_graphml(content: Content) -> Network:
    reader = nx.GraphMLReader(force_multigraph=True)
    space = f"{{{reader.NS_GRAPHML}}}"
    root = _parse(content, space)
    require(root.find(f".//{space}hyperedge") is None, "it has hyperedges, which are not read")
    unwanted = set()
    for key in root.findall(f"{space}key"):
        key.attrib = {"attr.name": key.get("id", ""), **key.attrib, "attr.type": "string"}
        for default in key.findall(f"{space}default"):
            default.text = default.text or ""
        if key.get("yfiles.type"):
            unwanted.add(key.attrib["yfiles.type"])
    keys, defaults = reader.find_graphml_keys(root)
    names = {key["name"] for key in keys.values()}
    for written in (GEPHI_DRAWING, CYTOSCAPE_STATE):
        unwanted |= written if names >= written else set()
    unwanted |= YED_DRAWING - names

    top = _only_graph(root, space)
    directed, edges = [], []
    for graph in top.iter(f"{space}graph"):
        usual = graph.get("edgedefault", top.get("edgedefault"))
        for edge in graph.findall(f"{space}edge"):
            own = edge.attrib.pop("directed", None)
            directed.append(own.lower() in ("true", "1") if own else usual != "undirected")
            edges.append(edge)
    nodes = list(top.iter(f"{space}node"))
    ids = _numbered(nodes, edges)
    for node in nodes:
        node.attrib.pop("yfiles.foldertype", None)
        node[:] = node.findall(f"{space}data")
    for edge in edges:
        edge[:] = edge.findall(f"{space}data")
    flat = Element("graph", edgedefault="directed")
    flat.extend([*nodes, *edges])
    graph = _graph(reader, flat, keys, defaults)

    def defaults_for(owner: str) -> dict[str, Any]:
        own = (key for key in defaults if keys[key]["for"] in (owner, "all", None))
        return {keys[key]["name"]: defaults[key] for key in own}

    # igraph and yEd number their nodes in this way, and keep the user's names as attributes.
    numbered = all(re.fullmatch(r"n\d+(::n\d+)*", node) for node in ids)
    rows = _rows(graph, ids, defaults_for("node"), defaults_for("edge"), unwanted)
    return assemble("GraphML", *rows, directed, numbered=numbered)


def read_gexf(content: Content) -> Network:
    reader = GEXFReader(version="1.2draft")
    space = f"{{{reader.NS_GEXF}}}"
    top = _only_graph(_parse(content, space), space)
    for attributes in top.findall(f"{space}attributes"):
        require(attributes.get("class") in ("node", "edge"), "attributes lack their class")
        # Of a value that changes in time, the last one is read.
        attributes.set("mode", "static")
        for attribute in attributes:
            attribute.attrib = {"title": attribute.get("id", ""), **attribute.attrib}
            attribute.set("type", "string")
            # networkx would take this attribute of its own for the edge's id.
            attribute.set("title", attribute.attrib["title"].replace("networkx_key", "id"))
    for value in top.iter(f"{space}attvalue"):
        value.attrib.setdefault("for", value.get("id", ""))
    nodes, edges = list(top.iter(f"{space}node")), list(top.iter(f"{space}edge"))
    ids = _numbered(nodes, edges)
    default = top.get("defaultedgetype", "undirected")
    kinds = [edge.attrib.pop("type", default).lower() for edge in edges]
    require(set(kinds) <= {"directed", "undirected", "mutual"}, "an edge has an unknown type")
    # Gephi leaves out a weight of 1, which is the format's default.
    weighted = any("weight" in edge.attrib for edge in edges)
    relations = [edge.get("kind") for edge in edges]
    for element in (*nodes, *edges):
        _keep_first_time(element, space)
    flat = Element("graph", defaultedgetype="directed", timeformat="string")
    flat.extend(top.findall(f"{space}attributes"))
    for name, elements in (("nodes", nodes), ("edges", edges)):
        flat.append(Element(space + name))
        flat[-1].extend(elements)
    reader.simple_graph = False
    graph = _graph(reader, flat)

    edge_defaults = ({"weight": 1} if weighted else {}) | graph.graph["edge_default"]
    node_rows, edge_rows = _rows(graph, ids, graph.graph.get("node_default", {}), edge_defaults)
    for (_, _, data), relation in zip(edge_rows, relations, strict=True):
        del data["id"]
        data |= {"kind": relation} if relation else {}
    return assemble("GEXF", node_rows, edge_rows, [kind == "directed" for kind in kinds])


def _parse(content: Content, space: str) -> Element:
    """The tree, with the root's namespace, whichever version or none, changed to `space`."""
    # Without a byte order mark or the user's word, the file declares its own encoding.
    declared = codec(content.head, content.encoding) == "utf-8"
    document = content.stream.read() if declared else content.text()
    try:
        root = fromstring(document.lstrip())
    except DefusedXmlException as error:
        raise ValueError("it declares XML entities, which are never resolved") from error
    except (ParseError, LookupError) as error:
        raise ValueError(f"its XML is damaged or cut off ({error})") from error
    own = root.tag[: root.tag.find("}") + 1]
    if own != space:
        for element in root.iter():
            if "}" not in (name := element.tag.removeprefix(own)):
                element.tag = space + name
    return root


def _graph(reader: Any, *parts: Any) -> Any:
    try:
        return reader.make_graph(*parts)
    except nx.NetworkXError as error:
        raise ValueError(error) from error


def _only_graph(root: Element, space: str) -> Element:
    graphs = root.findall(f"{space}graph")
    require(len(graphs) == 1, f"it holds {len(graphs)} graphs, not one")
    return graphs[0]


def _numbered(nodes: list[Element], edges: list[Element]) -> list[str]:
    """The nodes' ids. An edge's id becomes its row, since networkx merges edges that share one."""
    require(all("id" in node.attrib for node in nodes), "a node has no id")
    for row, edge in enumerate(edges):
        require("source" in edge.attrib and "target" in edge.attrib, "an edge lacks an end")
        edge.set("id", str(row))
    ids = [node.attrib["id"] for node in nodes]
    check_distinct(ids)
    return ids


def _keep_first_time(element: Element, space: str) -> None:
    """Leave a GEXF node or edge its attributes and the time at which it first appears."""
    for timed in (element, *element.findall(f"{space}spells/{space}spell")[:1]):
        if start := timed.get("start", timed.get("timestamp")):
            element.attrib.setdefault("start", start)
    element[:] = element.findall(f"{space}attvalues")


def _rows(
    graph: Any,
    ids: list[str],
    node_defaults: dict[str, Any],
    edge_defaults: dict[str, Any],
    unwanted: Iterable[str] = (),
) -> tuple[Iterator[tuple[str, Any]], list[tuple[str, str, Any]]]:
    """Nodes and edges in the file's order, with defaults filled in."""
    dropped = {*unwanted}

    def filled(data: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        merged = (defaults | data).items()
        return {key: value for key, value in merged if key not in dropped and value is not None}

    edges = sorted(graph.edges(keys=True, data=True), key=lambda edge: int(edge[2]))
    return (
        ((node, filled(graph.nodes[node], node_defaults)) for node in ids),
        [(u, v, filled(data, edge_defaults)) for u, v, _, data in edges],
    )
