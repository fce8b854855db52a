"""GloGNN: every node reads every other, through coefficients solved for in closed form."""

from functools import reduce

import torch
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import power_series
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, activate, linear
from dhgnn_cli.settings import Depth, NonNegative, Positive, Rate, Share

ABOUT = About(
    title="GloGNN",
    family="Potential neighbour discovery",
    citation="ICML 2022; github.com/RecklessRonan/GloGNN",
)


class GloGNNSettings(GraphSettings):
    alpha: NonNegative = 1.0
    """Shrinks the coefficients towards zero."""
    beta: Positive = 1.0
    """Draws the coefficients towards the powers of the adjacency."""
    gamma: Rate = 0.5
    """The share of the first representation kept in each layer."""
    delta: Share = 0.5
    """The features' share of the input; the rest is the node's row of the adjacency."""
    hops: Depth = 2
    diagonal: bool = False
    """Learn a weight for each output column: GloGNN++."""


class GloGNN(Baseline):
    schema = GloGNNSettings
    space = Baseline.space | {
        "alpha": [0.0, 1.0, 10.0],
        "beta": {"low": 0.1, "high": 1000.0, "log": True},
        "gamma": {"low": 0.0, "high": 0.9, "step": 0.1},
        "delta": [0.0, 0.5, 0.9, 1.0],
        "hops": [1, 2, 4, 6],
        "layers": [1, 2, 3],
    }

    def __init__(self, settings: GloGNNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.tied_to_graph = settings.delta < 1
        self.from_features = Linear(view.width, settings.hidden) if settings.delta > 0 else None
        self.from_edges = Linear(view.nodes, settings.hidden) if settings.delta < 1 else None
        self.project = Linear(settings.hidden, outputs)
        self.hop_weights = nn.Parameter(torch.full((settings.hops,), 1 / settings.hops))
        self.diagonal = (
            nn.Parameter(torch.full((outputs,), 1 / outputs)) if settings.diagonal else None
        )

    def embed(self, view: View, mean: SparseMatrix) -> Tensor:
        delta, parts = self.settings.delta, []
        if self.from_features is not None:
            parts.append(delta * self.from_features(self.features(view)))
        if self.from_edges is not None:
            parts.append((1 - delta) * self.from_edges(mean))
        return reduce(torch.add, parts)

    def solve(self, h: Tensor) -> tuple[Tensor, Tensor]:
        """The small matrices that turn H into Q, and H - γH₀ into its share of the next H."""
        keep = 1 - self.settings.gamma
        # HᵀH grows with the number of nodes and may be singular, which float32 cannot bear.
        precise = h.double()
        gram = precise.T @ precise
        ridge = (self.settings.alpha + self.settings.beta) * torch.eye(len(gram), device=h.device)
        # Unlike inv, inv_ex does not wait for the device to report success.
        to_q = keep * torch.linalg.inv_ex(ridge + keep**2 * gram).inverse
        if self.diagonal is not None:
            to_q, gram = to_q * self.diagonal, self.diagonal[:, None] * gram
        return to_q.float(), (keep * gram @ to_q).float()

    def forward(self, view: View) -> Output:
        mean = view.operator(self.settings.direction, "mean", "plus")
        h = self.project(activate(self.embed(view, mean), relu=True, rate=self.rate))
        anchor = self.settings.gamma * h
        for _ in range(self.settings.layers):
            to_q, mixing = self.solve(h)
            hops = power_series(mean, mean @ linear(h, to_q), self.settings.beta * self.hop_weights)
            h = linear(h - anchor, mixing) + hops + anchor
        return Output(h)


MODEL = GloGNN
