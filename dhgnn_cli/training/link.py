"""A network on the link task. The model and the sampler see training edges only."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.tasks.base import Scorer
from dhgnn_cli.tasks.link import LinkProblem
from dhgnn_cli.training.decoder import PairDecoder, pair_inputs
from dhgnn_cli.training.network import Network
from dhgnn_cli.training.objective import Learner, mini_batches
from dhgnn_cli.training.sampling import PairSampler

Step = tuple[View, np.ndarray, np.ndarray]
"""The visible graph, the pairs, and which of them are edges."""

# Pairs scored at once outside training.
CHUNK = 65_536


class LinkNetwork(Network):
    @property
    def outputs(self) -> int:
        return int(2 * self.settings.link_width)

    def new_learner(self, model: Model) -> Learner:
        heads = 1 + len(model.branch_names)
        return Learner(model, [PairDecoder(model.settings) for _ in range(heads)])

    def objective(self, problem: LinkProblem) -> "LinkObjective":
        return LinkObjective(problem, self)

    def scorer(self, graph: Graph) -> Scorer:
        view = self.view(graph)
        with self.inferring():
            roles = self.learner.model(view).values

        def one_way(pairs: np.ndarray) -> Tensor:
            ends = torch.as_tensor(pairs.astype(np.int32), device=view.device)
            inputs = pair_inputs(view, pairs, self.settings.pair_inputs)
            return self.learner.decoders[0](roles, ends, inputs)

        def score(pairs: np.ndarray) -> np.ndarray:
            out = np.empty((pairs.shape[1], 1), np.float32)
            with self.inferring():
                for start in range(0, len(out), CHUNK):
                    chunk = pairs[:, start : start + CHUNK]
                    logits = one_way(chunk)
                    logits = logits if graph.directed else (logits + one_way(chunk[::-1])) / 2
                    out[start : start + CHUNK, 0] = logits.cpu().numpy()
            return out

        return score


class LinkObjective:
    def __init__(self, problem: LinkProblem, network: LinkNetwork) -> None:
        self.problem, self.settings, self._network = problem, network.settings, network
        graph, val = problem.graph, problem.val
        self.view, self._val_view = network.view(graph), network.view(val.graph)
        self._sampler = PairSampler(graph.adjacency, problem.nodes, graph.directed, self.settings)
        self._val_pairs = torch.as_tensor(val.items.astype(np.int32), device=self.view.device)
        self._val_inputs = pair_inputs(self._val_view, val.items, self.settings.pair_inputs)

    def repeats_exactly(self, model: Model) -> bool:
        return False

    def batches(self, model: Model, random: np.random.Generator) -> Iterator[Step]:
        drawn = self._sampler.draw(random, not model.costly_view, model.batch_size is not None)
        view, graph = self.view, self.problem.graph
        if drawn.visible is not None and graph.features.shape[1]:
            view = view.with_adjacency(drawn.visible)
        elif drawn.visible is not None:
            view = self._network.view(replace(graph, adjacency=drawn.visible))
        truth = np.arange(drawn.pairs.shape[1]) < drawn.edges
        if model.batch_size is None:
            yield view, drawn.pairs, truth
            return
        for places in mini_batches(len(truth), model.batch_size, random):
            yield view, drawn.pairs[:, places], truth[places]

    def loss(self, learner: Learner, batch: Step) -> Tensor:
        (view, pairs, truth), model = batch, learner.model
        inputs = pair_inputs(view, pairs, self.settings.pair_inputs)
        if model.batch_size is None:
            output = model(view)
        else:
            nodes, pairs = np.unique(pairs, return_inverse=True)
            output = model.on_nodes(view, nodes)
        ends = torch.as_tensor(pairs.reshape(2, -1).astype(np.int32), device=view.device)
        targets = torch.as_tensor(truth, dtype=torch.float32, device=view.device)

        def criterion(values: Tensor, head: int = 0, focal: float = 0.0) -> Tensor:
            logits = learner.decoders[head](values, ends, inputs)
            return F.binary_cross_entropy_with_logits(logits, targets)

        return model.loss(output, criterion)

    def validate(self, learner: Learner, head: int = 0) -> tuple[float | None, float]:
        output = learner.model(self._val_view)
        roles = (output.values, *output.branches)[head]
        logits = learner.decoders[head](roles, self._val_pairs, self._val_inputs)
        outputs, target = logits.cpu().numpy()[:, None], self.problem.target
        truth = self.problem.val_truth
        return target.score(outputs, truth), target.loss(outputs, truth)
