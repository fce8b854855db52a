"""What the models that read training labels share."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.models.base import Criterion, Model, Output
from dhgnn_cli.models.baselines._layers import Perceptron, layer_widths
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.view import View
from dhgnn_cli.settings import Count

T = TypeVar("T")


def from_labels(view: View, key: Hashable, build: Callable[[Tensor], T]) -> T:
    """`build(training labels)`, computed once. Views of two splits may share their caches."""
    labels = np.full(view.nodes, UNLABELLED) if view.known_labels is None else view.known_labels
    return view.memo(
        (key, labels.tobytes()), lambda: build(torch.as_tensor(labels, device=view.device))
    )


def with_known_rows(beliefs: Tensor, view: View) -> Tensor:
    """Class probabilities, with one-hot labels in the rows of the training nodes."""
    labels = from_labels(view, "labels", lambda labels: labels[:, None])
    classes = torch.arange(beliefs.shape[1], device=beliefs.device)
    return torch.where(labels == UNLABELLED, beliefs, labels == classes)


class PriorSettings(GraphSettings):
    prior_epochs: Count = 400


class Beliefs(Baseline):
    """Lin(drop(ReLU(Lin(X)))): class logits from a node's own features."""

    def __init__(self, settings: PriorSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, outputs, 2)
        self.perceptron = Perceptron(widths, settings.dropout)

    def forward(self, view: View) -> Output:
        return Output(self.perceptron(self.features(view)))


class BeliefModel(Baseline):
    """Refines `beliefs`, which are trained alone first and then keep a loss term of their own."""

    tasks = ("node",)
    needs_classes = True
    branch_names = ("prior",)

    def __init__(self, settings: PriorSettings, view: View, outputs: int, dropout: float) -> None:
        super().__init__(settings, view, outputs)
        own = settings.model_copy(update={"epochs": settings.prior_epochs, "dropout": dropout})
        self.beliefs = Beliefs(own, view, outputs)

    def prior(self) -> Model:
        return self.beliefs

    def loss(self, output: Output, criterion: Criterion) -> Tensor:
        return super().loss(output, criterion) + criterion(output.branches[0], head=1)
