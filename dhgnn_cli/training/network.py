"""The estimator that trains a torch model in the epoch loop."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.inputs.encoder import Inputs
from dhgnn_cli.inputs.relations import Relations
from dhgnn_cli.models.base import Model, Output
from dhgnn_cli.models.estimator import Context, Estimator, FitSummary
from dhgnn_cli.models.view import View
from dhgnn_cli.ops.runtime import choose_device, computing, free_memory, reseed
from dhgnn_cli.tasks.base import Problem
from dhgnn_cli.training.loop import descend
from dhgnn_cli.training.objective import Learner, Objective
from dhgnn_cli.weights import Weights


class Network(Estimator):
    """A subclass per task says how wide the model's output is, and what is minimised."""

    inputs: Inputs
    learner: Learner

    @property
    @abstractmethod
    def outputs(self) -> int: ...

    @abstractmethod
    def new_learner(self, model: Model) -> Learner: ...

    @abstractmethod
    def objective(self, problem: Any) -> Objective: ...

    def prepare(self, model: Model, problem: Any) -> None:
        """Called on the new model, before it is trained."""

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.context.device)

    @cached_property
    def _views(self) -> WeakKeyDictionary[Graph, View]:
        return WeakKeyDictionary()

    def view(self, graph: Graph) -> View:
        if graph not in self._views:
            inputs = self.inputs
            self._views[graph] = View(
                graph.adjacency,
                inputs.features(graph),
                graph.labels if self.target.kind == "class" else None,
                self.device,
                inputs.rarity,
                inputs.are_structural(graph),
                **self.edge_values(graph),
            )
        return self._views[graph]

    def edge_values(self, graph: Graph) -> dict[str, Any]:
        """The fields of a View that come from the edge table."""
        relations = self.inputs.relations
        kinds = tuple(relations.matrices(graph)[name] for name in relations.unusual)
        return {"strengths": relations.strengths(graph), "kinds": kinds}

    def fit(self, problem: Problem) -> FitSummary:
        self._check_memory(problem.graph)
        context, s = self.context, self.settings
        decay = s.weight_decay + s.shrinkage / problem.train.shape[-1]
        self.settings = s.model_copy(update={"weight_decay": decay})
        with computing(context.threads):
            own_only, dense = not self.method.reads_edges, self.method.densifies
            inputs = Inputs.fit(problem, self.settings, own_only, dense)
            self.inputs = replace(inputs, relations=self._relations(problem.graph))
            objective = self.objective(problem)
            reseed(context.seeds, self.device)
            model = self._build(objective.view)
            self.prepare(model, problem)
            self.learner.to(self.device)
            if (prior := model.prior()) is not None:
                descend(self.new_learner(prior).to(self.device), objective, Context(context.seeds))
                with torch.no_grad():
                    model.after_prior(objective.view)
            done = descend(self.learner, objective, context)
            with torch.no_grad():
                heads = enumerate(model.branch_names, start=1)
                branches = {name: objective.validate(self.learner, i)[0] for i, name in heads}
        return FitSummary(
            done.score,
            done.loss,
            done.best_epoch,
            done.epoch,
            done.epoch_ms,
            {name: score for name, score in branches.items() if score is not None},
            self.inputs.groups,
            environment={"device": str(self.device), "torch": str(torch.__version__)},
            departures=["edge_values"] * bool(self.inputs.relations.names),
        )

    def weights(self) -> Weights:
        tensors = self.learner.state_dict().items()
        own = Weights({name: tensor.cpu().numpy() for name, tensor in tensors})
        return own.with_parts({"inputs": self.inputs.weights()})

    def load(self, weights: Weights, graph: Graph) -> None:
        self.inputs = Inputs.load(weights.part("inputs"))
        own = {k: torch.from_numpy(v) for k, v in weights.arrays.items() if k[:7] != "inputs."}
        with computing(self.context.threads):
            self._build(self.view(graph))
            self.learner.load_state_dict(own, assign=True)
            self.learner.to(self.device).eval()

    def embeddings(self, graph: Graph) -> np.ndarray:
        output = self.output(graph)
        found = output.values if output.embedding is None else output.embedding
        parts = found if isinstance(found, tuple) else (found,)
        return np.hstack([part.detach().cpu().numpy() for part in parts])

    def output(self, graph: Graph) -> Output:
        with self.inferring():
            return self.learner.model(self.view(graph))

    @contextmanager
    def inferring(self) -> Iterator[None]:
        with computing(self.context.threads), torch.no_grad():
            yield

    def _relations(self, graph: Graph) -> Relations:
        """As much of them as the model reads."""
        if not (self.settings.edge_values and self.method.reads_strengths):
            return Relations()
        relations = Relations.fit(graph)
        return relations if self.method.reads_kinds else replace(relations, signed=False, kinds=[])

    def _build(self, view: View) -> Model:
        model: Model = self.method(self.settings, view, self.outputs)
        self.learner, self.tied_to_graph = self.new_learner(model), model.tied_to_graph
        return model

    def _check_memory(self, graph: Graph) -> None:
        s = self.settings
        needed, free = (
            self.method.least_bytes(s, graph.nodes, self.device),
            free_memory(self.device),
        )
        if needed > free:
            batches = "batch_size" in type(s).model_fields and not s.batch_size
            raise UserError(
                f"Training needs at least {needed / 2**30:.1f} GB, and {free / 2**30:.1f} GB is"
                " free.",
                f"Use {'--batch-size 4096, or ' * batches}smaller --set hidden=… and"
                " --set layers=….",
            )
