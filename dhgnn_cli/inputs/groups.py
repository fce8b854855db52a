"""The groups of inputs. Each is fitted on one graph without labels, and then applies to any."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.inputs import columns, edges, spectral, structure, words
from dhgnn_cli.inputs.neighbours import fit_neighbours, neighbours
from dhgnn_cli.weights import Weights

FitAndApply = tuple[Callable[[Graph], Weights | None], Callable[[Weights, Graph], Features]]

GROUPS: dict[str, FitAndApply] = {
    "numbers": (columns.fit_numbers, columns.numbers),
    "categories": (columns.fit_categories, columns.categories),
    "vectors": (columns.fit_vectors, columns.vectors),
    "words": (words.fit_words, words.words),
    "edges": (edges.fit_edges, edges.edge_summaries),
    "structure": (structure.fit_structure, structure.structure),
    "spectral": (spectral.fit_spectral, spectral.spectral),
}
NEIGHBOURS: dict[str, FitAndApply] = {
    "out-neighbours": (partial(fit_neighbours, "out"), partial(neighbours, "out")),
    "in-neighbours": (partial(fit_neighbours, "in"), partial(neighbours, "in")),
}
"""Two more, for networks: sparse rows, with a column for each node that is often a neighbour."""
EVERY_GROUP = GROUPS | NEIGHBOURS
OWN = ("numbers", "categories", "vectors", "words")
"""Those that come from a node's own row."""
RAW = ("numbers", "edges", "structure")
"""Those that are dense, on any scale and with NaN for a gap: a network needs `Quantiles`."""


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    fitted: Weights

    @classmethod
    def fit(cls, name: str, graph: Graph) -> Self | None:
        """None if the graph has nothing for it."""
        fitted = graph.memo(("group", name), partial(EVERY_GROUP[name][0], graph))
        return None if fitted is None else cls(name, fitted)

    def block(self, graph: Graph) -> Features:
        """A row per node. Every split and model shares it, so do not change it."""
        owner = graph if self.name in OWN else graph.wiring
        return owner.memo(self.key, lambda: EVERY_GROUP[self.name][1](self.fitted, graph))

    @cached_property
    def key(self) -> tuple[str, ...]:
        return "block", self.name, self.fitted.checksum()


def fit_groups(graph: Graph, names: Iterable[str] = GROUPS) -> dict[str, Group]:
    return {name: group for name in names if (group := Group.fit(name, graph))}


def groups_weights(groups: dict[str, Group]) -> Weights:
    parts = {name: group.fitted for name, group in groups.items()}
    return Weights(notes={"names": list(groups)}).with_parts(parts)


def load_groups(weights: Weights) -> dict[str, Group]:
    return {name: Group(name, weights.part(name)) for name in weights.notes["names"]}
