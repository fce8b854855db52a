"""Everything a model may see of a graph, with the operators derived from it built once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from dhgnn_cli.analysis.heuristics import unit_features
from dhgnn_cli.data.features import Features, joined
from dhgnn_cli.data.operators import Direction, Loops, oriented, scaled, with_loops
from dhgnn_cli.data.structural import structural_features
from dhgnn_cli.ops import SparseMatrix

T = TypeVar("T")
Scaling = Literal["none", "mean", "sym", "dir"]
# The exponents of the row sums and of the column sums.
EXPONENTS = {"none": (0.0, 0.0), "mean": (1.0, 0.0), "dir": (0.5, 0.5)}


@dataclass(frozen=True, eq=False)
class View:
    adjacency: sp.csr_array
    """Row = source. The link task has removed the held-out edges."""
    inputs: Features | tuple[Features, Features]
    """The features, or their dense columns and their sparse ones."""
    known_labels: np.ndarray | None = None
    """The training nodes' classes and -1 elsewhere. None in the link task."""
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    rarity: np.ndarray | None = None
    """The columns' weights as they were in training, where the features have changed since."""
    structural: bool = False
    """Whether the features are `structural_features` of the adjacency."""
    strengths: sp.csr_array | None = None
    """The adjacency with positive weights, for a model that `reads_strengths`."""
    kinds: tuple[sp.csr_array, ...] = ()
    """The edges that are negative, or of each less common kind, for a model that `reads_kinds`."""
    _by_graph: dict[Hashable, Any] = field(default_factory=dict)
    _by_features: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def width(self) -> int:
        return sum(int(part.shape[1]) for part in self.parts)

    @property
    def parts(self) -> tuple[Features, ...]:
        """Apart, dense columns and sparse words take less time and memory than `features`."""
        return self.inputs if isinstance(self.inputs, tuple) else (self.inputs,)

    @property
    def features(self) -> Features:
        if not isinstance(self.inputs, tuple):
            return self.inputs
        return self.memo("joined", lambda: joined(self.parts, self.nodes), edges=False)

    def with_adjacency(self, adjacency: sp.csr_array) -> "View":
        """With these of its edges alone. Nothing in the result tells of the others."""

        def visible(matrix: sp.csr_array) -> sp.csr_array:
            return matrix.multiply(adjacency).tocsr()

        view = replace(
            self,
            adjacency=adjacency,
            strengths=None if self.strengths is None else visible(self.strengths),
            kinds=tuple(map(visible, self.kinds)),
            _by_graph={},
        )
        if self.structural:
            return replace(view, inputs=structural_features(adjacency), _by_features={})
        return view

    def memo(self, key: Hashable, build: Callable[[], T], *, edges: bool = True) -> T:
        """`build()`, computed once. Pass `edges=False` if it depends on the features alone."""
        cache = self._by_graph if edges else self._by_features
        if key not in cache:
            cache[key] = build()
        return cache[key]

    def tensor(self, matrix: Features) -> Tensor | SparseMatrix:
        if isinstance(matrix, np.ndarray):
            return torch.as_tensor(matrix, dtype=torch.float32, device=self.device)
        return SparseMatrix.from_scipy(matrix, self.device)

    def feature_matrix(self, row_normalised: bool = False) -> Features:
        """Rows are divided by the sum of their absolute values, so signed features are safe."""
        if not row_normalised:
            return self.features
        totals = np.asarray(abs(self.features).sum(axis=1)).ravel()
        return sp.diags_array(1 / np.where(totals > 0, totals, 1)) @ self.features

    def unit_features(self) -> Features:
        return self.memo(
            "unit features", lambda: unit_features(self.features, self.rarity), edges=False
        )

    def x(self, row_normalised: bool = False) -> Tensor | SparseMatrix:
        """The features, for `ops.Linear` and `ops.dropout`, which take either kind."""
        return self.memo(
            ("x", row_normalised),
            lambda: self.tensor(self.feature_matrix(row_normalised)),
            edges=False,
        )

    def matrix(
        self, direction: Direction, scaling: Scaling | float = "none", loops: Loops = "keep"
    ) -> sp.csr_array:
        """The adjacency M in which row v lists the nodes that v reads, scaled by its degrees.

        `mean` is Dr⁻¹M, `sym` is Dr^-½ M Dr^-½ and `dir` is Dr^-½ M Dc^-½, where Dr and Dc hold the
        row and column sums; a number p gives Dr^-p M Dc^-p. A zero sum gives the factor 0.
        M holds the `strengths`, if there are any.
        """
        edges = self.adjacency if self.strengths is None else self.strengths
        matrix = with_loops(oriented(edges, direction), loops)
        if scaling == "sym":
            return scaled(matrix, 0.5, 0.5, column_sums=matrix.sum(axis=1))
        return scaled(matrix, *EXPONENTS[scaling] if isinstance(scaling, str) else [scaling] * 2)

    def kind_matrices(self, direction: Direction, loops: Loops) -> list[sp.csr_array]:
        """For each of `kinds`, the mean over a node's neighbours of that kind."""
        loops = "drop" if loops == "drop" else "keep"
        each = (with_loops(oriented(kind.log1p(), direction), loops) for kind in self.kinds)
        return [scaled(matrix, 1, 0) for matrix in each]

    def operator(
        self, direction: Direction, scaling: Scaling | float = "none", loops: Loops = "keep"
    ) -> SparseMatrix:
        """`matrix` on the device: `view.operator(...) @ h` is one hop."""
        return self.memo(
            ("operator", direction, scaling, loops),
            lambda: SparseMatrix.from_scipy(self.matrix(direction, scaling, loops), self.device),
        )
