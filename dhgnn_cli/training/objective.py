"""What the loop minimises, and the pair of model and decoders that it trains."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from torch import Tensor, nn

from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.training import distributed


class Learner(nn.Module):
    """Everything with weights: the model and, for links, a decoder per head."""

    def __init__(self, model: Model, decoders: list[nn.Module] | None = None) -> None:
        super().__init__()
        self.model = model
        self.decoders = nn.ModuleList(decoders)

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [*self.model.parameter_groups(), {"params": list(self.decoders.parameters())}]


class Objective(Protocol):
    view: View
    """All that a model may see in training."""

    def repeats_exactly(self, model: Model) -> bool:
        """Whether every training step runs the same operations on the same memory."""

    def batches(self, model: Model, random: np.random.Generator) -> Iterable[Any]:
        """One epoch's steps, each a `batch` for `loss`."""

    def loss(self, learner: Learner, batch: Any) -> Tensor: ...

    def validate(self, learner: Learner, head: int = 0) -> tuple[float | None, float]:
        """The target's score and loss on validation."""


def mini_batches(count: int, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """This process's share of each of an epoch's shuffled, nearly equal batches."""
    return list(
        map(distributed.share, np.array_split(random.permutation(count), -(-count // size)))
    )
