"""A small network, shared by all classes, on the known labels around a node."""

from typing import Any, ClassVar

from dhgnn_cli.models.method import Method
from dhgnn_cli.models.registry import About
from dhgnn_cli.settings import Count, NonNegative, Positive, Rate, Schema, Space, Width

ABOUT = About(
    title="Votes",
    family="Beyond one network",
    citation="This project; after relational neighbour classifiers (Macskassy and Provost, 2003)",
    uses_labels=True,
)


class VotesSettings(Schema):
    candidates: Count = 12
    """Of more classes than this, so many get a node's votes weighed. Of labels, thrice as many."""
    units: Width = 32
    step: Positive = 0.01
    decay: NonNegative = 0.1
    column_dropout: Rate = 0.3
    sparsity: NonNegative = 0.1
    """How hard the weights of a column that says little are pulled to zero."""
    networks: Count = 4
    """The most networks that are averaged. A large graph gets fewer."""
    rounds: Count = 200
    stop_after: Count = 6
    """Rounds without a lower validation loss."""


class Votes(Method):
    schema = VotesSettings
    tasks = ("node",)
    space: ClassVar[Space] = {
        "units": [16, 32, 64, 128],
        "step": {"low": 0.002, "high": 0.03, "log": True},
        "decay": {"low": 0.01, "high": 3, "log": True},
        "sparsity": [0.0, 0.03, 0.1, 0.3],
        "column_dropout": [0.0, 0.3, 0.6],
    }

    @classmethod
    def estimator(cls, task: str) -> Any:
        from dhgnn_cli.estimators.votes.weigher import Weigher

        return Weigher


MODEL = Votes
