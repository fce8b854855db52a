"""Everything that `dhgnn homophily` reports about a graph, as one JSON document."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis import homophily
from dhgnn_cli.analysis.estimates import HopRow, NodeRatios, mean_row
from dhgnn_cli.analysis.hops import both_ways, directed_links, distance_ratios
from dhgnn_cli.analysis.likeness import likeness_of
from dhgnn_cli.analysis.similarity import Similarity
from dhgnn_cli.analysis.terms import MEASURE_TITLES, MOST_HOPS, labels_tell
from dhgnn_cli.analysis.verdict import verdict
from dhgnn_cli.analysis.walks import walk_ratios
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.errors import UserError

log = logging.getLogger(__name__)

MOST_MATRIX_CLASSES = 256


@dataclass
class HomophilyProfile:
    graph: Graph
    result: dict[str, Any]
    per_node: dict[str, NodeRatios]
    """By the start of the columns' names."""

    def columns(self) -> dict[str, np.ndarray]:
        """A row per node: its id, its label and its own ratios, NaN where it has none."""
        graph = self.graph
        columns = {"id": graph.ids_of(np.arange(graph.nodes))}
        columns |= likeness_of(graph).label_columns(graph.class_names)
        for name, ratios in self.per_node.items():
            for hop, values in enumerate(ratios.values, 1):
                columns[f"{name}_{hop}"] = column = np.full(graph.nodes, np.nan, np.float32)
                column[ratios.nodes] = values
        return columns


def profile(
    graph: Graph,
    hops: int,
    *,
    exact: bool = False,
    sources: int | None = None,
    seed: int = 0,
    features: bool = False,
) -> HomophilyProfile:
    """Feature similarity is measured if `features` asks for it or the labels say nothing."""
    if not 1 <= hops <= MOST_HOPS or (sources is not None and sources < 1):
        raise UserError(f"--hops runs from 1 to {MOST_HOPS}, and --sources from 1.")
    if exact and sources:
        raise UserError("--exact and --sources contradict each other.", "Give one of them.")
    measures, likeness = homophily.measures(graph), likeness_of(graph)
    result = {
        "dataset": graph.name,
        "nodes": graph.nodes,
        "edges": graph.edges,
        "directed": graph.directed,
        "label_kind": graph.label_kind,
        "measure": MEASURE_TITLES[graph.label_kind].lower(),
        "random_pairs": likeness.of_random_pairs(seed, exact=exact),
        "measures": measures,
        "reciprocity": homophily.reciprocity(graph.adjacency),
        "seed": seed,
        "classes": list(graph.class_names),
        **_matrices(graph, measures["edge"] is not None),
    }
    links, searched = directed_links(graph), graph.nodes if exact else sources
    by_distance = {
        name: distance_ratios(edges, likeness, hops, searched, seed)
        for name, edges in links.items()
    }
    # The paper's walks are about classes.
    by_walk = {
        name: walk_ratios(edges, graph.labels, hops, exact=exact, seed=seed)
        for name, edges in links.items()
        if graph.label_kind == "class"
    }
    result |= _rows(by_distance)
    result["walk"] = _rows(by_walk) if by_walk else None
    per_node = by_distance | {f"walk_{name}": ratios for name, ratios in by_walk.items()}
    result["sampled"] = {
        name: len(found.nodes) for name, found in per_node.items() if found.share < 1
    }
    result["feature_similarity"] = None
    if features or not labels_tell(result):
        result["feature_similarity"], nearest = _similarity(graph, links, hops, seed)
        per_node |= nearest
    result["summary"] = verdict(result)
    result |= {"statistics": graph.statistics(), "data_hash": graph.hash}
    return HomophilyProfile(graph, result, per_node)


def _rows(ratios: dict[str, NodeRatios]) -> dict[str, list[HopRow]]:
    return both_ways({name: found.rows() for name, found in ratios.items()})


def _matrices(graph: Graph, labelled: bool) -> dict[str, Any]:
    classes = len(graph.class_names)
    if classes > MOST_MATRIX_CLASSES and labelled:
        log.info(f"Class matrices are left out above {MOST_MATRIX_CLASSES} classes.")
    if classes > MOST_MATRIX_CLASSES or not labelled:
        return {"class_matrix": None, "class_matrix_by_row": None}
    directed = undirected = homophily.class_matrix(graph.adjacency, graph.labels, classes)
    if graph.directed:
        symmetric = oriented(graph.adjacency, "undirected")
        undirected = homophily.class_matrix(symmetric, graph.labels, classes)
    shares = {"directed": directed, "undirected": undirected}
    return {
        "class_matrix": {name: matrix.tolist() for name, matrix in shares.items()},
        "class_matrix_by_row": {
            name: homophily.by_row(matrix).tolist() for name, matrix in shares.items()
        },
    }


def _similarity(
    graph: Graph, links: dict[str, sp.csr_array], hops: int, seed: int
) -> tuple[dict[str, Any] | None, dict[str, NodeRatios]]:
    similarity = Similarity(graph.features)
    if (chance := similarity.of_random_pairs()) is None:
        return None, {}
    rows, per_node = {}, {}
    for name, edges in links.items():
        nearest = similarity.of_neighbours(edges)
        rows[name] = [mean_row(1, nearest), *similarity.of_walks(edges, hops, seed)]
        per_node[f"similarity_{name}"] = NodeRatios(np.arange(graph.nodes), nearest[None])
    return {"random_pairs": chance, **both_ways(rows)}, per_node
