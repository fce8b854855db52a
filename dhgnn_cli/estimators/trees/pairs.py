"""Boosted trees on the link task. They learn from pairs that the describing graph does not hold."""

import time
from collections.abc import Iterator

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.estimators.trees.booster import Booster, Rows, environment
from dhgnn_cli.estimators.trees.pairs_table import PairTable
from dhgnn_cli.models.estimator import Estimator, FitSummary
from dhgnn_cli.process import available_cores
from dhgnn_cli.tasks.base import Scorer
from dhgnn_cli.tasks.link_training import (
    LinkProblem,
    Rehearsal,
    TrainingEdges,
    earlier_periods,
    pair_scorer,
)
from dhgnn_cli.weights import Weights

# The most graphs that describe training pairs: periods in time, and else folds of the edges.
REHEARSALS = 10
# Even where one would give edges enough, they come from this many.
FEWEST_REHEARSALS = 3
VALIDATION_PAIRS = 100_000


class PairTrees(Estimator):
    table: PairTable
    booster: Booster

    def fit(self, problem: LinkProblem) -> FitSummary:  # type: ignore[override]
        s, truth = self.settings, problem.val_truth
        self.table = PairTable.fit(problem.graph, s.graph)
        if not self.table.groups:
            raise UserError(f"{problem.graph.name} has no node columns.", "Drop --set graph=false.")
        random = np.random.default_rng(self.context.seeds)
        tables, truths = zip(*self._training_rows(problem, random), strict=True)
        train = np.vstack(tables), np.concatenate(truths)
        step = -(-len(truth) // VALIDATION_PAIRS)
        val = self.table.on(problem.val.graph)(problem.val.items[:, ::step]), truth[::step]
        start = time.perf_counter()
        # Edges weigh as much as non-edges in all, as they do in validation.
        self.booster = booster = Booster.fit(
            train, val, s, self.context, objective="binary", scale_pos_weight=s.negatives
        )
        round_ms = 1e3 * (time.perf_counter() - start) / max(1, booster.rounds)
        outputs = self.scorer(problem.val.graph)(problem.val.items)
        return FitSummary(
            self.target.score(outputs, truth),
            self.target.loss(outputs, truth),
            booster.best_round,
            booster.rounds,
            round_ms,
            environment=environment(),
        )

    def _training_rows(self, problem: LinkProblem, random: np.random.Generator) -> Iterator[Rows]:
        s, training = self.settings, TrainingEdges(problem)
        wanted, each = s.link_edges, -(-s.link_edges // FEWEST_REHEARSALS)
        for rehearsal in _rehearsals(problem, training, each, random):
            edges = random.permutation(rehearsal.edges, axis=1)[:, : min(wanted, each)]
            shares = s.reversed_negatives, s.hard_negatives
            pairs, truth = training.with_negatives(edges, rehearsal, random, *shares, s.negatives)
            yield self.table.on(rehearsal.graph, problem.graph)(pairs), truth
            if (wanted := wanted - edges.shape[1]) <= 0:
                return

    def scorer(self, graph: Graph) -> Scorer:
        describe = self.table.on(graph, threads=self.context.threads or available_cores())
        return pair_scorer(
            lambda pairs: self.booster.outputs(describe(pairs))[:, 0], graph.directed
        )

    def weights(self) -> Weights:
        return Weights({"trees": self.booster.array()}).with_parts({"table": self.table.weights()})

    def load(self, weights: Weights, graph: Graph) -> None:
        self.table = PairTable.load(weights.part("table"))
        self.booster = Booster.load(weights.arrays["trees"])


def _rehearsals(
    problem: LinkProblem, training: TrainingEdges, most: int, random: np.random.Generator
) -> Iterator[Rehearsal]:
    """Periods, if the training edges have any with a new link, and else folds."""
    periods = earlier_periods(problem, REHEARSALS)
    if (latest := next(periods, None)) is None:
        yield from training.folds(REHEARSALS, most, random)
    else:
        yield latest
        yield from periods
