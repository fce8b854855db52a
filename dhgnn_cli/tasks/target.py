"""What is predicted. A target fixes an estimator's width and loss, and the metrics.

Estimators work on *outputs*, float32 (rows, width): logits, or a standardised number. Outputs can
be scaled and added, which is how a stack blends them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from dhgnn_cli.store import Scores
from dhgnn_cli.tasks import scoring

Calibration = dict[str, float]
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Scored:
    scores: Scores
    missing: dict[str, str] = field(default_factory=dict)
    """The metrics that are undefined here, each with the reason."""


@dataclass(frozen=True)
class Target(ABC):
    """Fitted on training labels alone. `truth` is always in the form of `Graph.labels`."""

    kind: ClassVar[str]
    """A `LabelKind`, or `pair`."""

    metric: str
    """The headline metric, of which more is better. It stops training and selects recipes."""

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def encode(self, truth: np.ndarray) -> np.ndarray:
        """float32 (rows, width): indicators, or the number on the outputs' scale."""

    @abstractmethod
    def expected(self, outputs: np.ndarray) -> np.ndarray:
        """What the outputs expect `encode` to give: probabilities, or the number itself."""

    @abstractmethod
    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """The mean over rows. A row's gradient in its outputs is `expected` less `encode`."""

    @abstractmethod
    def score(self, outputs: np.ndarray, truth: np.ndarray) -> float | None:
        """`metric`, quickly enough for every epoch. None where it is undefined."""

    @abstractmethod
    def average(self, members: Sequence[np.ndarray]) -> np.ndarray:
        """The outputs whose `expected` is the mean of the members'."""

    def notes(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True)
class YesOrNo(Target):
    """Each output is the logit of a question of its own."""

    def encode(self, truth: np.ndarray) -> np.ndarray:
        return truth.reshape(len(truth), self.width).astype(np.float32)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return expit(outputs)

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        return self.width * scoring.binary_cross_entropy(outputs, truth.reshape(outputs.shape))

    def average(self, members: Sequence[np.ndarray]) -> np.ndarray:
        if len(members) == 1:
            return members[0]
        yes, no = (logsumexp(log_expit(sign * np.stack(members)), axis=0) for sign in (1, -1))
        return yes - no


@dataclass(frozen=True)
class EdgeOrNot(YesOrNo):
    """Whether a pair of nodes is an edge."""

    kind = "pair"
    metric: str = "auc"

    @property
    def width(self) -> int:
        return 1

    def score(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        return scoring.auc(outputs[truth, 0], outputs[~truth, 0])
