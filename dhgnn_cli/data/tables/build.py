"""From an edge table, a node table and a feature matrix to a graph and an account of it."""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.readers.adjacency import FORMAT as ADJACENCY_LIST
from dhgnn_cli.data.readers.files import read_network
from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.tables import doubts
from dhgnn_cli.data.tables.direction import canonical, one_way_rows
from dhgnn_cli.data.tables.edgelist import (
    EdgeList,
    edges_of_network,
    edges_of_table,
    read_edge_table,
)
from dhgnn_cli.data.tables.edges import read_edge_columns
from dhgnn_cli.data.tables.ids import unify_numbers
from dhgnn_cli.data.tables.kinds import padded
from dhgnn_cli.data.tables.matrix import read_matrix
from dhgnn_cli.data.tables.nodes import (
    NodeList,
    add_attributes,
    assign_node_flags,
    check_distinct_ids,
    list_nodes,
    nodes_of_network,
    read_node_columns,
    read_node_table,
    read_targets,
    stated_id,
)
from dhgnn_cli.data.tables.numbering import Numbering, number_nodes
from dhgnn_cli.data.tables.options import NODE_ROLES, ImportOptions, flag
from dhgnn_cli.data.tables.roles import apply_column_flags
from dhgnn_cli.data.tables.square import read_adjacency_matrix
from dhgnn_cli.data.tables.summary import summarise
from dhgnn_cli.data.tables.table import Workspace, workspace
from dhgnn_cli.errors import UserError


def import_tables(name: str, options: ImportOptions) -> tuple[Graph, dict[str, Any]]:
    """The graph, and a summary of what was understood. Nothing is stored."""
    with workspace() as space:
        matrix = None if options.features is None else read_matrix(space, options)
        edges, nodes = _read_tables(space, options)
        if nodes:
            assign_node_flags(nodes.roles, options)
        apply_column_flags(options, edges.roles, nodes.roles if nodes else None)
        numbering = _number(edges, nodes, matrix, options)
        count = len(numbering.ids)
        rows = read_edge_columns(edges.roles, options, numbering.ends)
        targets = read_targets(nodes.roles if nodes else None, options, count)
        if nodes:
            read_node_columns(nodes.roles)

    found = [*(nodes.roles.values.values() if nodes else ()), *([matrix] if matrix else [])]
    columns = _with_sentences([padded(column, count) for column in found], options.text_model)
    paths = (options.edges, options.nodes, options.features)
    graph = Graph(
        name,
        plain_features(columns, count),
        ids=numbering.ids,
        columns=columns,
        sources=tuple(str(path.absolute()) for path in paths if isinstance(path, Path)),
        **_structure(edges, rows, numbering, options),
        **targets,
    )
    unlisted = numbering.ids[nodes.own if nodes and nodes.own else count :]
    tables = [edges.roles, *([nodes.roles] if nodes else [])]
    return graph, summarise(graph, options, tables, unlisted, edges.notes)


def _read_tables(space: Workspace, options: ImportOptions) -> tuple[EdgeList, NodeList | None]:
    network = options.edges if isinstance(options.edges, Network) else None
    named = bool(options.source or options.target)
    if isinstance(options.edges, Path):
        network = read_network(options.edges, options.dialect("edges").encoding)
    if network and named and network.format == ADJACENCY_LIST:
        network = None
    own = None if options.nodes is None else read_node_table(space, options, network)
    # The first column serves to recognise ids until the edges show which one holds them.
    likely = (stated_id(own, options) or 0) if own else 0
    if network is None:
        equal = f"c{likely} = $1 OR TRY_CAST(c{likely} AS DOUBLE) = TRY_CAST($1 AS DOUBLE)"
        is_id = (lambda cell: bool(own.count(equal, cell))) if own else None
        table = read_edge_table(space, options, "edges", is_id)
        if not named:
            network = read_adjacency_matrix(table, bipartite=options.bipartite)
    if network is None:
        edges = edges_of_table(table, options)
    else:
        space.db.execute("DROP TABLE IF EXISTS edges")
        if own:
            network = network.named_as(own.array(f"coalesce(c{likely}, '')").tolist())
        edges = edges_of_network(space, network, options)
    edges.bipartite |= options.bipartite

    nodes = list_nodes(own, options, edges) if own else None
    listed = (nodes.table, nodes.id) if nodes and nodes.id is not None else None
    if network is None or listed:
        unify_numbers([(edges.table, end) for end in edges.ends], listed, as_is=options.as_is)
    if nodes:
        check_distinct_ids(nodes)
    name = edges.table.source.name
    if network and nodes:
        add_attributes(nodes, nodes_of_network(space, network, name, "attributes").table)
    elif network:
        nodes = nodes_of_network(space, network, name, "nodes")
    for key in (*NODE_ROLES, "keep"):
        if getattr(options, key) and (nodes is None or (key == "id" and not nodes.own)):
            raise UserError(f"{flag(key)} names a column of the node table.", "Pass --nodes FILE.")
    return edges, nodes


def _number(
    edges: EdgeList, nodes: NodeList | None, matrix: Column | None, options: ImportOptions
) -> Numbering:
    rows = matrix.values.shape[0] if matrix else 0
    if matrix and nodes and rows != (listed := nodes.own or nodes.table.count()):
        raise UserError(
            f"--features has {rows:,} rows, but {nodes.table.source.name} has {listed:,} nodes.",
            "Give a row of features for each node, in the same order.",
        )
    if not (options.as_is or edges.bipartite or edges.declared):
        doubts.ask_about_two_sets(edges)
    numbering = number_nodes(edges, nodes, rows)
    if nodes and nodes.id is None:
        doubts.check_row_numbers(edges, numbering, nodes.own, "the node table's nodes")
    elif matrix and not nodes:
        doubts.check_row_numbers(edges, numbering, rows, "the features")
    if nodes and nodes.own and not options.as_is:
        doubts.check_listed_ids(edges, nodes, numbering)
    if not options.as_is and not edges.declared:
        doubts.check_stray_words(edges, numbering.ids, nodes.own if nodes else 0)
    return numbering


def _structure(
    edges: EdgeList, rows: EdgeTable, numbering: Numbering, options: ImportOptions
) -> dict[str, Any]:
    """The fields of `Graph` that hold its edges. A flag overrules what the file declares."""
    count, sides = len(numbering.ids), numbering.sides
    adjacency = adjacency_from_edges(rows.ends[0], rows.ends[1], count)
    if not options.as_is and not edges.declared:
        doubts.check_not_just_pairs(edges, adjacency)
    stated = True if options.directed else False if options.undirected else edges.directed
    one_way = None if stated else one_way_rows(rows, adjacency)
    if one_way and stated is None:
        edges.notes.append(
            "Every edge is given both ways, so the graph is undirected. --directed keeps both."
        )
    rows, directed = one_way or rows, bool(stated or (stated is None and not one_way))
    if not directed:
        if sides is None and not one_way and not edges.declared:
            sides = _separate_targets(adjacency)
        adjacency = adjacency_from_edges(rows.ends[0], rows.ends[1], count, undirected=True)
    pairs = adjacency.nnz if directed else sp.triu(adjacency).nnz
    kept = bool(rows.columns) or rows.ends.shape[1] > pairs
    table = canonical(rows, either_way=not directed and sides is None) if kept else None
    return {"adjacency": adjacency, "directed": directed, "edge_table": table, "sides": sides}


def _separate_targets(adjacency: sp.csr_array) -> np.ndarray | None:
    """The targets, if none of them is a source. Without direction that could not be seen again."""
    targets = np.bincount(adjacency.indices, minlength=adjacency.shape[0]) > 0
    sources = np.diff(adjacency.indptr) > 0
    return None if (sources & targets).any() or min(sources.sum(), targets.sum()) < 2 else targets


def _with_sentences(columns: list[Column], model: str | None) -> tuple[Column, ...]:
    if model is None:
        return tuple(columns)
    from dhgnn_cli.data.sentences import sentence_column

    if not (texts := [column for column in columns if column.kind == "text"]):
        raise UserError(
            "--text-model needs a node column of free text, and there is none.",
            "Name one with --text.",
        )
    return (*columns, *(sentence_column(column, model) for column in texts))
