"""What the loop asks of a task, and the pair of model and decoders that it trains."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from dhgnn_cli.data.features import Features
from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.store import Scores
from dhgnn_cli.training import team


class Learner(nn.Module):
    """Everything with weights: the model and, for links, a decoder per head."""

    def __init__(self, model: Model, decoders: list[nn.Module] | None = None) -> None:
        super().__init__()
        self.model = model
        self.decoders = nn.ModuleList(decoders)

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [*self.model.parameter_groups(), {"params": list(self.decoders.parameters())}]


@dataclass(frozen=True)
class Evaluation:
    val: Scores
    test: Scores
    calibration: dict[str, float]
    references: dict[str, Scores] = field(default_factory=dict)


class Task(Protocol):
    view: View
    """All that a model may see."""
    outputs: int
    metric: str
    protocol: str
    split_hash: str

    def learner(self, model: Model) -> Learner: ...

    def repeats_exactly(self, model: Model) -> bool:
        """Whether every training step runs the same operations on the same memory."""

    def batches(self, model: Model, random: np.random.Generator) -> Iterable[Any]:
        """One epoch's steps, each a `batch` for `loss`."""

    def loss(self, learner: Learner, batch: Any) -> Tensor: ...

    def validate(self, learner: Learner, head: int = 0) -> tuple[float, float]:
        """The validation `metric` and loss."""

    def evaluate(self, learners: list[Learner]) -> Evaluation:
        """Of the learners' mean probabilities. The only place that reads the test set."""


def mini_batches(count: int, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """This process's share of each of an epoch's shuffled, nearly equal batches."""
    return list(map(team.share, np.array_split(random.permutation(count), -(-count // size))))


def visible_view(
    adjacency: Any, features: Features, known_labels: np.ndarray | None, device: torch.device
) -> View:
    """A graph without features gets structural ones, from the visible edges alone."""
    if features.shape[1] == 0:
        from dhgnn_cli.data.structural import structural_features

        features = structural_features(adjacency)
    return View(adjacency, features, known_labels, device)
