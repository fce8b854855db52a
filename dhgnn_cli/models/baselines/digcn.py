"""DiGCN: convolution with a random walk made symmetric through its PageRank."""

import math
from typing import Annotated

import numpy as np
import scipy.sparse as sp
from pydantic import Field
from torch import Tensor, nn

from dhgnn_cli.data.operators import scaled
from dhgnn_cli.models.baselines._layers import Input, convolve, glorot
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import Stack
from dhgnn_cli.models.baselines._two_hops import two_hops
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, activate, dropout

ABOUT = About(title="DiGCN", family="Directed", citation="github.com/flyingtango/DiGCN")

PAGERANK_TOLERANCE = 1e-8


class DiGCNSettings(FeatureSettings):
    alpha: Annotated[float, Field(ge=0.01, lt=1)] = 0.1
    """PageRank's restart probability."""
    inception: bool = False
    """Add a term for the node itself and one for shared neighbours, and use no activation."""


def first_order(view: View, alpha: float) -> sp.csr_array:
    walk = view.matrix("out", "mean", "plus")
    backwards = walk.T.tocsr().astype(np.float64)
    rank = np.ones(view.nodes)
    # Each step shrinks the error by 1 - alpha. Only ratios of ranks matter, so their mean is 1.
    for _ in range(math.ceil(math.log(PAGERANK_TOLERANCE, 1 - alpha))):
        rank = (1 - alpha) * (backwards @ rank) + alpha
    flow = sp.diags_array(rank**0.5) @ walk @ sp.diags_array(rank**-0.5)
    return scaled((flow + flow.T).tocsr(), 0.5, 0.5)


def second_order(view: View) -> sp.csr_array:
    walk = view.matrix("out", "mean", "plus")
    backwards = walk.T.tocsr()
    sources, targets = two_hops(backwards, walk), two_hops(walk, backwards)
    return scaled(sources * targets.sign() + targets * sources.sign(), 0.5, 0.5)


class Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int, alpha: float) -> None:
        super().__init__()
        self.alpha = alpha
        self.linear = glorot(inputs, outputs)

    def forward(self, h: Input, view: View) -> Tensor:
        operator = view.memo(
            ("digcn", self.alpha),
            lambda: SparseMatrix.from_scipy(first_order(view, self.alpha), view.device),
        )
        return convolve(operator, h, self.linear.weight, self.linear.bias)


class Inception(nn.Module):
    def __init__(self, inputs: int, outputs: int, settings: DiGCNSettings) -> None:
        super().__init__()
        self.rate = settings.dropout
        self.ego = Linear(inputs, outputs)
        self.first = Convolution(inputs, outputs, settings.alpha)
        self.second = glorot(inputs, outputs)

    def forward(self, h: Input, view: View) -> Tensor:
        operator = view.memo(
            "digcn", lambda: SparseMatrix.from_scipy(second_order(view), view.device)
        )
        shared = convolve(operator, h, self.second.weight, self.second.bias)
        ego, first, second = (
            dropout(term, self.rate, self.training)
            for term in (self.ego(h), self.first(h, view), shared)
        )
        return ego + first + second


class DiGCN(Stack):
    schema = DiGCNSettings
    space = Stack.space | {"alpha": [0.05, 0.1, 0.15, 0.2], "layers": [2, 3]}
    costly_view = True

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        if self.settings.inception:
            return Inception(inputs, outputs, self.settings)
        return Convolution(inputs, outputs, self.settings.alpha)

    def between(self, h: Tensor) -> Tensor:
        return activate(h, relu=not self.settings.inception, rate=self.rate)


MODEL = DiGCN
