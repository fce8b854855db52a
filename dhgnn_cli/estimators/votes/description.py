"""What is known of each node apart from labels: its own columns, and its surroundings'."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import column_rarity, unit_features
from dhgnn_cli.data.features import joined
from dhgnn_cli.data.graph import Graph, hash_arrays
from dhgnn_cli.estimators.votes.around import balance, clustering, summaries, unusual_edges
from dhgnn_cli.estimators.votes.operators import Paths, averaging, directions, like_words, operators
from dhgnn_cli.estimators.votes.tally import Operator
from dhgnn_cli.inputs.groups import GROUPS, OWN, Group, fit_groups, groups_weights, load_groups
from dhgnn_cli.inputs.relations import Relations
from dhgnn_cli.inputs.spectral import leading_vectors
from dhgnn_cli.weights import Weights

# A block of more columns than this is wide: it goes to the linear vote, and gives its topics.
NARROW = 64
MOST_DENSE = 256
TOPICS = 16
# How many of a node's columns are summarised over its neighbours.
SUMMARISED = 32
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Description:
    groups: dict[str, Group]
    relations: Relations
    ways: list[str]
    """The directions that are followed. None, for a model that must not see the graph."""
    wide_weights: dict[str, np.ndarray]
    """For the wide groups, each column's rarity, and `topics`."""
    sparse: list[str]
    """The wide groups in which nearest rows are sought. Dense rows meet in every column."""
    _searched: dict[str, list[Paths]] = field(default_factory=dict)

    @classmethod
    def fit(cls, graph: Graph, with_edges: bool = True) -> Self:
        def fit() -> Any:
            groups = fit_groups(graph, GROUPS if with_edges else OWN)
            ways = ["out", "in"][: with_edges * (1 + graph.directed)]
            wide = {}
            for name in OWN[1:]:
                if name in groups and (block := groups[name].block(graph)).shape[1]:
                    if name == "words":
                        wide[name] = np.ones(block.shape[1], np.float32)
                    elif block.shape[1] > NARROW:
                        wide[name] = column_rarity(block)
            sparse = [name for name in wide if sp.issparse(groups[name].block(graph))]
            if wide:
                wide["topics"] = leading_vectors(_wide(groups, wide, graph), TOPICS, 4)
            return cls(groups, Relations.fit(graph), ways, wide, sparse)

        found: Self = graph.memo(("description", with_edges), fit)
        return found

    def wide(self, graph: Graph) -> Any:
        """Words and other wide inputs, each kind in rows of length 1. None without any."""
        if not self.wide_weights:
            return None
        key = ("wide", self.checksum)
        return graph.memo(key, lambda: _wide(self.groups, self.wide_weights, graph))

    def same_wide(self, one: Graph, other: Graph) -> bool:
        """For graphs of the same nodes."""
        first, second = self.wide(one), self.wide(other)
        return first is second or not (first != second).sum()

    def operators(self, graph: Graph) -> list[Operator]:
        def build() -> list[Operator]:
            blocks = [
                sp.csr_array(_wide(self.groups, {n: self.wide_weights[n]}, graph))
                for n in self.sparse
            ]
            alike = self._like_words(sp.hstack(blocks, format="csr")) if blocks else []
            return operators(graph, self.relations, self.ways, alike)

        return graph.memo(("operators", self.checksum), build) if self.ways else []

    def _like_words(self, words: sp.csr_array) -> list[Paths]:
        """The first search is kept: `explain` asks about many graphs that have the same words."""
        key = hash_arrays(words.indptr, words.indices, words.data)
        found = self._searched.get(key) or like_words(words)
        if not self._searched:
            self._searched[key] = found
        return found

    def columns(self, graph: Graph) -> dict[str, np.ndarray]:
        """By group, float32 (nodes, columns) with NaN for a gap. Do not change them."""
        return graph.memo(("described", self.checksum), lambda: self._columns(graph))

    def _columns(self, graph: Graph) -> dict[str, np.ndarray]:
        blocks = {name: group.block(graph) for name, group in self.groups.items()}
        own = [blocks[n] for n in OWN if n in blocks and n not in self.wide_weights]
        found = {}
        if (wide := self.wide(graph)) is not None:
            found["topics"] = wide @ self.wide_weights["topics"]
            own += [(blocks[n] != 0).sum(axis=1)[:, None] for n in OWN if n in self.wide_weights]
        found["own"] = _table(own, graph.nodes)
        found["wide"] = _table(
            [self._also_singly(n, blocks) for n in ("categories", "vectors")], graph.nodes
        )
        found |= {name: blocks[name] for name in ("edges", "spectral") if name in blocks}
        if self.ways:
            found |= self._surroundings(graph, found, blocks.get("structure"))
        return {name: block for name, block in found.items() if block.shape[1]}

    def _also_singly(self, name: str, blocks: dict[str, Any]) -> Any:
        """The commonest of many categories, or the first of many numbers: these may interact."""
        if name not in self.wide_weights or (name == "vectors" and name in self.sparse):
            return None
        count = NARROW if name in self.sparse else MOST_DENSE
        return blocks[name][:, np.argsort(self.wide_weights[name], kind="stable")[:count]]

    def _surroundings(
        self, graph: Graph, columns: dict[str, np.ndarray], structure: Any
    ) -> dict[str, np.ndarray]:
        ways, nodes = [directions(graph)[way] for way in self.ways], graph.nodes
        either = directions(graph)["out"] + directions(graph)["in"]
        degrees = np.column_stack([np.diff(matrix.indptr) for matrix in (*ways, either)])
        shape = np.column_stack(
            [np.log1p(degrees), graph.links.memo("clustering", lambda: clustering(either))]
        )
        found = {"structure": _table([shape[:, -1:], structure], nodes)}
        if len(ways) == 2:
            sides = [degrees[:, :2], *([columns["edges"]] if "edges" in columns else [])]
            found["balance"] = _table([balance(*np.hsplit(both, 2)) for both in sides], nodes)
        if "edges" in self.groups:
            entries = self.groups["edges"].fitted.notes["columns"]
            names = [entry["name"] for entry in entries if entry["kind"] in ("number", "time")]
            found["unusual edges"] = graph.wiring.memo(
                ("unusual edges", *names), lambda: _table(unusual_edges(graph, names), nodes)
            )
        seen = _table([shape, columns["own"], columns.get("edges")], nodes)[:, :SUMMARISED]
        near = [summaries(matrix, seen) for matrix in ways]
        found["neighbours"] = np.hstack([summary.reshape(nodes, -1) for summary in near])
        far = [summaries(matrix, own[:, 0])[:, 0] for matrix, own in zip(ways, near, strict=True)]
        found["two steps"] = np.hstack(far)
        if "topics" in columns:
            means = [averaging(matrix) @ columns["topics"] for matrix in ways]
            found["neighbours' topics"] = np.hstack(means)
        return found

    @cached_property
    def checksum(self) -> str:
        return self.weights().checksum()

    def weights(self) -> Weights:
        parts = {"groups": groups_weights(self.groups), "relations": self.relations.weights()}
        parts["wide"] = Weights(self.wide_weights)
        return Weights(notes={"ways": self.ways, "sparse": self.sparse}).with_parts(parts)

    @classmethod
    def load(cls, weights: Weights) -> Self:
        groups, relations = load_groups(weights.part("groups")), weights.part("relations")
        wide, notes = weights.part("wide").arrays, weights.notes
        return cls(groups, Relations.load(relations), notes["ways"], wide, notes["sparse"])


def _wide(groups: dict[str, Group], weights: dict[str, np.ndarray], graph: Graph) -> Any:
    blocks = [unit_features(groups[n].block(graph), weights[n]) for n in OWN if n in weights]
    return joined(blocks, graph.nodes)


def _table(blocks: list[Any], nodes: int) -> np.ndarray:
    dense = (b.toarray() if sp.issparse(b) else b for b in blocks if b is not None)
    clipped = [block.clip(-LARGEST, LARGEST) for block in dense]
    return np.hstack([np.zeros((nodes, 0)), *clipped], dtype=np.float32)
