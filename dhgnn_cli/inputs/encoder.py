"""The features of a run: fitted with it, stored with it, and applied unchanged to new nodes."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from dhgnn_cli.analysis.heuristics import column_rarity
from dhgnn_cli.data.features import Entry, Features, joined, plain_block, plain_entry
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.structural import structural_features
from dhgnn_cli.tasks.base import Problem
from dhgnn_cli.weights import Weights


@dataclass(frozen=True)
class Inputs:
    entries: list[Entry] | None = None
    """How each column is encoded. None where the graph's features are taken as they are."""
    rarity: np.ndarray | None = None
    """The features' weights as they were in training, where the graph may be imported again."""
    groups: list[str] = field(default_factory=list)

    @classmethod
    def fit(cls, problem: Problem, settings: Any) -> Self:
        graph = problem.graph
        entries = None
        if graph.columns is not None:
            entries = [plain_entry(column) for column in graph.columns if column.kind != "text"]
        keeps_rarity = graph.imported and graph.features.shape[1]
        return cls(entries, column_rarity(graph.features) if keeps_rarity else None)

    def features(self, graph: Graph) -> Features:
        """A graph without any gets structural ones, from its visible edges."""
        features = graph.features
        if self.entries is not None:
            columns = {column.name: column for column in graph.columns or ()}
            blocks = [plain_block(entry, columns[entry["name"]]) for entry in self.entries]
            features = joined(blocks, graph.nodes)
        return features if features.shape[1] else structural_features(graph.adjacency)

    def weights(self) -> Weights:
        arrays = {} if self.rarity is None else {"rarity": self.rarity}
        return Weights(arrays, {"entries": self.entries})

    @classmethod
    def load(cls, weights: Weights) -> Self:
        return cls(weights.notes.get("entries"), weights.arrays.get("rarity"))
