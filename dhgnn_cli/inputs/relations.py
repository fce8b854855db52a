"""The edges by strength, sign and kind, as matrices that no sum can cancel in."""

import math
from dataclasses import asdict, dataclass, field
from typing import Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.inputs.columns import category_counts, indicators
from dhgnn_cli.inputs.edges import LARGEST, arcs, edge_column, edge_rows, has_repeats
from dhgnn_cli.weights import Weights

MAX_RELATIONS = 8
# Dividing by the sum of fainter strengths could overflow.
FAINTEST = 1e-12


@dataclass(frozen=True)
class Relations:
    weighted: bool = False
    """Whether edges differ in strength, by a column or by their repeats."""
    weight: str | None = None
    typical: float = 1.0
    """The median size of the column `weight`. It has the strength 1, and so has a gap."""
    signed: bool = False
    type: str | None = None
    kinds: list[str] = field(default_factory=list)
    """The commonest values of the column `type`."""

    @classmethod
    def fit(cls, graph: Graph) -> Self:
        if (table := graph.edge_table) is None:
            return cls()
        weight, typical, signed, kinds = table.column(table.weight), 1.0, False, []
        if weight and len(sizes := np.abs(weight.values[np.abs(weight.values) > 0])):
            typical = float(np.median(sizes))
            signed = bool(np.nanmin(weight.values) < 0 <= np.nanmax(weight.values))
        if column := table.column(table.type):
            kinds = list(category_counts(column, MAX_RELATIONS))
        varies = weight is not None and len(np.unique(np.abs(weight.values))) > 1
        kinds = kinds if len(kinds) > 1 else []
        return cls(varies or has_repeats(graph), table.weight, typical, signed, table.type, kinds)

    @property
    def names(self) -> list[str]:
        """Of `matrices`, in order. Empty where the adjacency says it all."""
        signs = ["positive", "negative"] * self.signed
        return ["weight"] * self.weighted + signs + [f"kind {kind}" for kind in self.kinds]

    @property
    def unusual(self) -> list[str]:
        """The names that set some edges apart from the ordinary: the positive, commonest kind."""
        return ["negative"] * self.signed + [f"kind {kind}" for kind in self.kinds[1:]]

    def strengths(self, graph: Graph) -> sp.csr_array | None:
        """`weight` on a log scale, so that no edge drowns the others. The typical edge has 1."""
        if not self.weighted:
            return None
        return graph.memo(
            ("strengths", repr(self)), lambda: self.matrices(graph)["weight"].log1p() / math.log(2)
        )

    def matrices(self, graph: Graph) -> dict[str, sp.csr_array]:
        """Row = source. An entry is the summed strength of a pair's rows, and never negative.

        `weight` has every row, and the others those of one sign or kind. Each has entries only
        where the adjacency has, and is symmetric in an undirected graph. Do not change them.
        """
        return graph.memo(("relations", repr(self)), lambda: self._matrices(graph))

    def _matrices(self, graph: Graph) -> dict[str, sp.csr_array]:
        if not self.names:
            return {}
        table = edge_rows(graph)
        ends, rows = arcs(graph, table)
        values = edge_column(table, self.weight or "", "number").values[rows] / self.typical
        sizes = np.nan_to_num(np.abs(values), nan=1)
        strengths = (sizes.clip(FAINTEST, LARGEST) * (sizes > 0)).astype(np.float32)
        chosen = [strengths > 0] * self.weighted + [~(values < 0), values < 0] * self.signed
        if self.kinds:
            kinds = indicators(edge_column(table, self.type or "", "category"), self.kinds)
            places = (kinds @ np.arange(1, len(self.kinds) + 1))[rows]
            chosen += [places == place + 1 for place in range(len(self.kinds))]
        found = {}
        for name, own in zip(self.names, chosen, strict=True):
            own = own & (strengths > 0)
            found[name] = sp.csr_array((strengths[own], tuple(ends[:, own])), graph.adjacency.shape)
        return found

    def weights(self) -> Weights:
        return Weights(notes=asdict(self))

    @classmethod
    def load(cls, weights: Weights) -> Self:
        return cls(**weights.notes)
