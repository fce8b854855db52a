"""B_k = B₀ + U B_k−1 K, from B₀ = softmax(MLP(X)) − 1/C; the logits are the last B plus 1/C.

The MLP is trained alone first. The learned compatibility matrix K then starts at the mean
beliefs of each class's neighbours, made doubly stochastic, symmetric and centred. The loss adds
Σ_c |Σ_c′ K_cc′| and the MLP's own cross-entropy, which the method has and the released code
omits. The MLP has biases here, and the Chebyshev prior is not offered.
"""

from typing import Any

import numpy as np
import torch
from torch import nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._labels import BeliefModel, PriorSettings, with_known_rows
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import linear
from dhgnn_cli.settings import Depth, NonNegative

ABOUT = About(
    title="CPGNN",
    family="Identifiable message aggregation",
    citation="AAAI 2021; github.com/GemsLab/CPGNN",
)
SINKHORN_ROUNDS = 1000


class CPGNNSettings(PriorSettings):
    layers: Depth = 1
    """Propagation steps."""
    weight_decay: NonNegative = 1e-3


def doubly_stochastic(matrix: np.ndarray) -> np.ndarray:
    # The floor fills the row of a class with no training node, and ensures that a solution exists.
    matrix = matrix.astype(float) + 1e-6
    for _ in range(SINKHORN_ROUNDS):
        matrix /= matrix.sum(axis=0)
        matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix


class CPGNN(BeliefModel):
    schema = CPGNNSettings
    space = BeliefModel.space | {"layers": [1, 2]}

    def __init__(self, settings: CPGNNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs, settings.dropout)
        self.compatibility = nn.Parameter(torch.zeros(outputs, outputs))

    def after_prior(self, view: View) -> None:
        self.beliefs.eval()
        beliefs = self.beliefs(view).values.softmax(1)
        self.beliefs.train(self.training)
        around = view.operator(self.settings.direction, "mean", "drop") @ with_known_rows(
            beliefs, view
        )
        members = with_known_rows(torch.zeros_like(beliefs), view)
        means = (members / members.sum(0).clamp(min=1)).T @ around
        start = doubly_stochastic(means.cpu().numpy())
        self.compatibility.copy_(torch.as_tensor((start + start.T) / 2 - 1 / len(start)))

    def forward(self, view: View) -> Output:
        edges = view.operator(self.settings.direction, "none", "drop")
        prior = self.beliefs(view).values
        uniform = 1 / prior.shape[1]
        beliefs = start = prior.softmax(1) - uniform
        for _ in range(self.settings.layers):
            beliefs = start + edges @ linear(beliefs, self.compatibility)
        penalty = self.compatibility.sum(1).abs().sum()
        return Output(beliefs + uniform, penalty=penalty, branches=(prior,))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": list(self.beliefs.parameters())},
            {"params": [self.compatibility], "weight_decay": 0.0},
        ]


MODEL = CPGNN
