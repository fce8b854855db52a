"""What the engine asks of a way of learning. The epoch loop is one, and boosted trees another."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.store import Scores
from dhgnn_cli.tasks.base import Problem, Questions, Scorer
from dhgnn_cli.tasks.target import Target
from dhgnn_cli.weights import Weights

OnEpoch = Callable[[int, float | None], None]
"""Told the epoch and the best validation score so far."""


@dataclass(frozen=True)
class Context:
    seeds: tuple[int, ...] = (0,)
    """The result depends on these, and on nothing that ran before."""
    device: str | None = None
    threads: int | None = None
    """None leaves the device or the threads to the machine."""
    checkpoint: Path | None = None
    """A file for the state of a long fit."""
    on_epoch: OnEpoch | None = None
    members: dict[str, Any] = field(default_factory=dict)
    """For a stack, by name: each member's `answers` when fitting, and its restored run after."""
    leaves_checkpoint: bool = False
    """Whether to write `checkpoint` at the end too, so that a longer fit can go on from there."""


@dataclass(frozen=True)
class FitSummary:
    score: float | None
    """The target's `score` on validation."""
    loss: float
    best_epoch: int = 0
    epochs: int = 0
    """For trees, these count rounds."""
    epoch_ms: float = 0.0
    branches: Scores = field(default_factory=dict)
    """The validation score of each of the model's branches."""
    inputs: list[str] = field(default_factory=list)
    """The groups of inputs that validation kept, where it had a choice."""
    shares: dict[str, float] = field(default_factory=dict)
    """Each member's weight in a stack. They sum to 1."""
    environment: dict[str, Any] = field(default_factory=dict)
    """The device, if not the CPU, and the versions of the libraries that did the work."""
    departures: list[str] = field(default_factory=list)
    """The settings that depart from the model's paper on this graph, though not on every one."""


class Estimator(ABC):
    """Either `fit` or `load` is called once, and then the other methods."""

    tied_to_graph: bool = False
    """True if some weights belong to particular nodes, and so fit no other graph."""

    def __init__(self, method: Any, settings: Any, target: Target, context: Context) -> None:
        self.method, self.settings, self.target, self.context = method, settings, target, context

    @abstractmethod
    def fit(self, problem: Problem) -> FitSummary:
        """Raises a UserError where the graph does not suit the method, or is too large for it."""

    @abstractmethod
    def scorer(self, graph: Graph) -> Scorer:
        """`graph` may have other nodes, edges, categories and known labels than in `fit`.

        It has the same columns in the same order, and its classes are numbered as then.
        """

    @abstractmethod
    def weights(self) -> Weights: ...

    @abstractmethod
    def load(self, weights: Weights, graph: Graph) -> None:
        """Take up what `weights` gave, in order to work on `graph`."""

    def embeddings(self, graph: Graph) -> np.ndarray:
        """(nodes, width)."""
        raise UserError("This model has no embeddings.", "Use a network, such as --model dhgnn.")

    def answers(self, questions: dict[str, Questions]) -> dict[str, np.ndarray]:
        graphs = {id(asked.graph): asked.graph for asked in questions.values()}
        scorers = {key: self.scorer(graph) for key, graph in graphs.items()}
        return {part: scorers[id(asked.graph)](asked.items) for part, asked in questions.items()}
