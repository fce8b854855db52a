"""MagNet: Chebyshev filters of the magnetic Laplacian, whose phase carries the edges' direction.

A complex state is held as its real part stacked on its imaginary part, so the Laplacian becomes one
real matrix of twice the size.
"""

from typing import Annotated

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import Field
from torch import Tensor, nn

from dhgnn_cli.data.operators import scaled
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input, glorot, layer_widths
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, dropout
from dhgnn_cli.settings import Depth

ABOUT = About(title="MagNet", family="Directed", citation="github.com/matthew-hirn/magnet")


class MagNetSettings(FeatureSettings):
    charge: Annotated[float, Field(ge=0, le=0.25)] = 0.1
    """q: a one-way edge turns the phase by 2πq. 0 discards direction."""
    hops: Depth = 1
    """The order of the Chebyshev filter."""


def laplacian(view: View, charge: float) -> SparseMatrix:
    # Entries are 2 for an edge i → j alone, 1 for j → i alone, and 3 for both.
    kinds = (2 * view.adjacency + view.adjacency.T).tocsr()
    kind = kinds.data.astype(np.intp)

    def per_entry(values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((values, kinds.indices, kinds.indptr), shape=kinds.shape)

    size = scaled(per_entry(np.array([0, 0.5, 0.5, 1])[kind]), 0.5, 0.5).data
    turns = np.exp(2j * np.pi * charge * np.array([0, -1, 1, 0])).round(12)
    real, imaginary = (per_entry(-size * part[kind]) for part in (turns.real, turns.imag))
    blocks = sp.block_array([[real, -imaginary], [imaginary, real]], format="csr")
    blocks.eliminate_zeros()
    return SparseMatrix.from_scipy(blocks, view.device)


class Filter(nn.Module):
    def __init__(self, inputs: int, outputs: int, order: int) -> None:
        super().__init__()
        self.maps = nn.ModuleList(glorot(inputs, outputs, bias=k == 0) for k in range(order + 1))

    def forward(self, z: Input, operator: SparseMatrix) -> Tensor:
        terms = [layer(z) for layer in self.maps]
        if z.shape[0] < operator.shape[0]:
            # The features X stand for X + iX.
            terms = [torch.cat([term, term]) for term in terms]
        # Clenshaw's recurrence sums T_k · terms[k] with one hop per order.
        for k in range(len(terms) - 1, 1, -1):
            terms[k - 1] = terms[k - 1].add(operator @ terms[k], alpha=2)
            terms[k - 2] = terms[k - 2] - terms[k]
        parts = (terms[0] + operator @ terms[1]).unflatten(0, (2, -1))
        return (parts * (parts[0] >= 0).float()).flatten(0, 1)


class MagNet(Baseline):
    schema = MagNetSettings
    space = Baseline.space | {
        "hidden": [16, 32, 64],
        "charge": [0.0, 0.05, 0.1, 0.15, 0.2, 0.25],
    }

    def __init__(self, settings: MagNetSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, settings.hidden, settings.layers)
        self.layers = nn.ModuleList(Filter(*pair, settings.hops) for pair in widths)
        self.readout = Linear(2 * settings.hidden, outputs)

    def forward(self, view: View) -> Output:
        charge = self.settings.charge
        operator = view.memo(("magnet", charge), lambda: laplacian(view, charge))
        first, *others = self.layers
        z = first(self.features(view), operator)
        for layer in others:
            z = layer(z, operator)
        h = torch.cat(z.chunk(2), 1)
        return Output(self.readout(dropout(h, self.rate, self.training)), h)


MODEL = MagNet
