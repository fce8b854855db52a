"""The operations that models are built from: the only place that knows one device from another."""

from dhgnn_cli.ops.cpu.gated_stages import runs
from dhgnn_cli.ops.dense import (
    Linear,
    Norm,
    activate,
    blend,
    dropout,
    gated_update,
    linear,
    maximum,
    pair_scores,
)
from dhgnn_cli.ops.sparse import SparseMatrix

__all__ = [
    "Linear",
    "Norm",
    "SparseMatrix",
    "activate",
    "blend",
    "dropout",
    "gated_update",
    "linear",
    "maximum",
    "pair_scores",
    "runs",
]
