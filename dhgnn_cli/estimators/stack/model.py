"""A weighted sum of other models' outputs. Each member is an ordinary run of the same split."""

from typing import Any

import numpy as np
from pydantic import field_validator

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.estimators.stack.blend import Blend
from dhgnn_cli.models.estimator import Estimator, FitSummary
from dhgnn_cli.models.method import Method
from dhgnn_cli.models.registry import About, canonical_model
from dhgnn_cli.settings import Schema
from dhgnn_cli.tasks.base import Problem, Questions, Scorer
from dhgnn_cli.weights import Weights

ABOUT = About(
    title="Stack",
    family="Beyond one network",
    citation="Stacked generalization (Wolpert, 1992), with non-negative weights (Breiman, 1996)",
    uses_labels=True,
)


class StackSettings(Schema):
    members: str = "trees,votes,dhgnn"

    @field_validator("members", mode="before")
    @classmethod
    def _known_models(cls, value: Any) -> str:
        listed = value if isinstance(value, list | tuple) else str(value or "").split(",")
        try:
            names = list(dict.fromkeys(canonical_model(str(name)) for name in listed))
        except UserError as error:
            raise ValueError(f"{error.message} {error.hint}") from None
        if "stack" in names:
            raise ValueError("a stack cannot be a member")
        return ",".join(names)


class StackEstimator(Estimator, Method):
    schema = StackSettings
    blend: Blend

    @classmethod
    def estimator(cls, task: str) -> Any:
        return cls

    def fit(self, problem: Problem) -> FitSummary:
        truth, target = problem.val_truth, self.target
        outputs = {name: own["val"][: len(truth)] for name, own in self.context.members.items()}
        self.blend, shares = Blend.fit(target, outputs, truth)
        blended = self.blend.of(outputs.__getitem__)
        return FitSummary(target.score(blended, truth), target.loss(blended, truth), shares=shares)

    def answers(self, questions: dict[str, Questions]) -> dict[str, np.ndarray]:
        members = self.context.members
        return {part: self.blend.of(lambda name: members[name][part]) for part in questions}  # noqa: B023

    def scorer(self, graph: Graph) -> Scorer:
        scorers = {name: self.context.members[name].scorer(graph) for name in self.blend.factors}
        return lambda items: self.blend.of(lambda name: scorers[name](items))

    def embeddings(self, graph: Graph) -> np.ndarray:
        """DHGNN's or, without it, those of the first member that is a network."""
        members = self.context.members
        for name in sorted(members, key=lambda name: name != "dhgnn"):
            if members[name].is_network:
                return np.asarray(members[name].embeddings(graph))
        return super().embeddings(graph)

    def weights(self) -> Weights:
        return Weights(notes=vars(self.blend))

    def load(self, weights: Weights, graph: Graph) -> None:
        self.blend = Blend(**weights.notes)


MODEL = StackEstimator
