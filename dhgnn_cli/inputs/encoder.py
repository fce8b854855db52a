"""The features of a run: fitted with it, stored with it, and applied unchanged to new nodes."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import column_rarity
from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.structural import structural_features
from dhgnn_cli.errors import UserError
from dhgnn_cli.inputs.columns import present
from dhgnn_cli.inputs.groups import (
    EVERY_GROUP,
    OWN,
    RAW,
    Group,
    fit_groups,
    groups_weights,
    load_groups,
)
from dhgnn_cli.inputs.probe import useful_groups
from dhgnn_cli.inputs.quantiles import Quantiles
from dhgnn_cli.inputs.relations import Relations
from dhgnn_cli.inputs.spectral import leading_vectors
from dhgnn_cli.tasks.base import Problem
from dhgnn_cli.weights import Weights

# Of a text's row. At 1, the words are learnt more slowly than the dense columns are overfitted.
WORDS_LENGTH = 3
# For a model that needs dense features, a group of more cells than this is reduced to this width.
DENSE_CELLS, DENSE_WIDTH = 1 << 24, 256


@dataclass(frozen=True)
class Inputs:
    chosen: dict[str, Group] | None = None
    """None where the graph's features are taken as they are."""
    quantiles: dict[str, Quantiles] = field(default_factory=dict)
    projections: dict[str, np.ndarray] = field(default_factory=dict)
    """For a model that needs dense features: the leading singular vectors of wide groups."""
    relations: Relations = field(default_factory=Relations)
    rarity: np.ndarray | None = None
    """The features' weights as they were in training, where the graph may be imported again."""

    @classmethod
    def fit(
        cls, problem: Problem, settings: Any, own_only: bool = False, dense: bool = False
    ) -> Self:
        """`own_only` is for a model that shows what the nodes' own columns are worth, and `dense`
        for one that cannot keep sparse features sparse.
        """
        graph, named = problem.graph, settings.inputs != "auto"
        if graph.columns is None and not named:
            keeps_rarity = graph.imported and graph.features.shape[1]
            return cls(rarity=column_rarity(graph.features) if keeps_rarity else None)
        # Links are learnt by hiding some each epoch, and the other groups would give those away.
        for_links = problem.target.kind == "pair"
        if named:
            groups = _named_groups(graph, settings.inputs.split(","), for_links)
        else:
            groups = fit_groups(graph, OWN if own_only or for_links else EVERY_GROUP)
        raw = {name: group for name, group in groups.items() if name in RAW}
        inputs = cls(groups, {name: _quantiles(group, graph) for name, group in raw.items()})
        blocks = {name: block for name, block in inputs.blocks(graph).items() if block.shape[1]}
        if len(kept := list(blocks)) > 1 and not (named or for_links):
            kept = useful_groups(problem, blocks, inputs.blocks(problem.val.graph), not own_only)
        quantiles = {name: inputs.quantiles[name] for name in kept if name in raw}
        wide = [name for name in kept if dense and name != "vectors" and _is_wide(blocks[name])]
        projections = {name: leading_vectors(blocks[name], DENSE_WIDTH, 3) for name in wide}
        inputs = cls({name: groups[name] for name in kept}, quantiles, projections)
        return replace(inputs, rarity=inputs._rarity(graph))

    @property
    def groups(self) -> list[str]:
        return list(self.chosen or ())

    def blocks(self, graph: Graph) -> dict[str, Features]:
        """By group, on the scale that a network needs."""
        found = {}
        for name, group in (self.chosen or {}).items():
            block = group.block(graph)
            if name in self.quantiles:
                block = _scores(group, self.quantiles[name], graph)
            elif name in self.projections:
                block = block @ self.projections[name]
            found[name] = block * WORDS_LENGTH if name == "words" else block
        return found

    def are_structural(self, graph: Graph) -> bool:
        """Whether, for want of anything else, the features follow from the adjacency alone."""
        return not (graph.features.shape[1] if self.chosen is None else self.chosen)

    def features(self, graph: Graph) -> Features | tuple[Features, Features]:
        """One matrix or, where there are both kinds, the dense columns and the sparse ones."""
        if self.are_structural(graph):
            return structural_features(graph.adjacency)
        if self.chosen is None:
            return graph.features
        blocks = self._ordered(graph)
        dense, sparse = ([b for b in blocks if sp.issparse(b) == kind] for kind in (False, True))
        if not sparse:
            return np.hstack(dense)
        wide = sp.hstack(sparse, format="csr")
        return (np.hstack(dense), wide) if dense else wide

    def weights(self) -> Weights:
        own = Weights({} if self.rarity is None else {"rarity": self.rarity})
        parts = {f"{name} quantiles": each.weights() for name, each in self.quantiles.items()}
        if self.chosen is not None:
            parts["projections"] = Weights(self.projections)
            parts |= {"groups": groups_weights(self.chosen), "relations": self.relations.weights()}
        return own.with_parts(parts)

    @classmethod
    def load(cls, weights: Weights) -> Self:
        rarity = weights.arrays.get("rarity")
        if "groups" not in weights.notes:
            return cls(rarity=rarity)
        groups = load_groups(weights.part("groups"))
        quantiles = {n: Quantiles.load(weights.part(f"{n} quantiles")) for n in groups if n in RAW}
        projections, relations = weights.part("projections").arrays, weights.part("relations")
        return cls(groups, quantiles, projections, Relations.load(relations), rarity)

    def _ordered(self, graph: Graph) -> list[Features]:
        return sorted(self.blocks(graph).values(), key=sp.issparse)

    def _rarity(self, graph: Graph) -> np.ndarray | None:
        each = [column_rarity(block[present(graph)]) for block in self._ordered(graph)]
        return np.concatenate(each) if each else None


def _named_groups(graph: Graph, names: list[str], for_links: bool) -> dict[str, Group]:
    if for_links and (leaking := [name for name in names if name not in OWN]):
        raise UserError(
            f"The inputs '{leaking[0]}' would give away the edges that the link task hides.",
            f"Choose among {', '.join(OWN)}.",
        )
    groups = fit_groups(graph, names)
    if lacking := [name for name in names if name not in groups]:
        raise UserError(
            f"{graph.name} has nothing for the inputs '{lacking[0]}'.",
            f"It has {', '.join(fit_groups(graph, EVERY_GROUP)) or 'none'}.",
        )
    return groups


def _is_wide(block: Features) -> bool:
    return block.shape[1] > DENSE_WIDTH and block.shape[0] * block.shape[1] > DENSE_CELLS


def _quantiles(group: Group, graph: Graph) -> Quantiles:
    key = ("quantiles", group.name)
    return graph.memo(key, lambda: Quantiles.fit(group.block(graph)[present(graph)]))


def _scores(group: Group, quantiles: Quantiles, graph: Graph) -> np.ndarray:
    key = ("scores", group.key, quantiles.weights().checksum())
    return graph.memo(key, lambda: quantiles.scores(np.asarray(group.block(graph))))
