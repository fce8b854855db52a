"""Fitting the networks of `votes`."""

import time
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from dhgnn_cli.estimators.votes import network
from dhgnn_cli.estimators.votes.network import AdamW, Batch, Parameters
from dhgnn_cli.estimators.votes.voter import Cases, Voter
from dhgnn_cli.inputs.quantiles import Quantiles
from dhgnn_cli.models.estimator import FitSummary
from dhgnn_cli.weights import Weights

BATCH = 256
# Between two looks at validation lie at least this many steps, and this share of an epoch.
LEAST_STEPS, EPOCH_SHARE = 10, 0.5
# The weight, in labels, of the prior in a smoothed share.
SMOOTHING = 0.5
COLUMN_PARAMETERS = ("columns", "column bias", "classes", "offset")
COLUMN_RATE, COLUMN_DECAY = 0.3, 1.0


class Weigher(Voter):
    groups: list[str]
    quantiles: Quantiles
    scales: dict[str, np.ndarray]
    parameters: Parameters

    def learn(self, train: Cases, val: Cases) -> FitSummary:
        self.groups, self.scales = list(train.columns), {}
        self.quantiles = Quantiles.fit(train.table(self.groups)[:20_000])
        start = time.perf_counter()
        # The products are too small to share, and one thread gives one result everywhere.
        with threadpool_limits(1, "blas"):
            batches = self._batch(train), self._batch(val)
            self.parameters, best, rounds = self._descend(*batches, train.wanted, val.wanted)
        return FitSummary(None, 0, best, rounds, 1000 * (time.perf_counter() - start) / rounds)

    def rate(self, cases: Cases) -> np.ndarray:
        with threadpool_limits(1, "blas"):
            return self._scores(self.parameters, self._batch(cases))[0]

    def learnt(self) -> Weights:
        parts = {"quantiles": self.quantiles.weights(), "scales": Weights(self.scales)}
        parts["parameters"] = Weights(self.parameters)
        return Weights(notes={"groups": self.groups}).with_parts(parts)

    def recall(self, learnt: Weights) -> None:
        self.groups, self.quantiles = (
            learnt.notes["groups"],
            Quantiles.load(learnt.part("quantiles")),
        )
        self.scales, self.parameters = (learnt.part(n).arrays for n in ("scales", "parameters"))

    def _batch(self, cases: Cases) -> Batch:
        found = cases.evidence
        prior, weights = self.prior[found.candidates], found.weights[:, :, None]
        shares = np.where(weights > 0, found.shares, prior)
        smoothed = (shares * weights + SMOOTHING * prior) / (weights + SMOOTHING)
        each = [shares - prior, found.guesses, smoothed]
        if self.target.kind != "number":
            each[2:] = np.log(smoothed + 1e-3) - np.log(prior + 1e-3), np.log(prior + 1e-3)[None]
        votes = self._standard("votes", np.concatenate(each).transpose(1, 2, 0))
        trust = self._standard("trust", np.log(found.weights.T + 1e-3))
        columns = self.quantiles.scores(cases.table(self.groups))
        if votes.shape[1] == 1:
            columns = np.hstack([columns, votes[:, 0], trust])
        return Batch(votes, trust, columns, found.candidates)

    def _standard(self, name: str, values: np.ndarray) -> np.ndarray:
        """The first values, which are the training nodes', set the scale."""
        values = np.ascontiguousarray(values, np.float32)
        if name not in self.scales:
            flat = values.reshape(-1, values.shape[-1]).astype(float)
            self.scales[name] = np.float32([flat.mean(axis=0), flat.std(axis=0) + 0.02])
        values -= self.scales[name][0]
        values /= self.scales[name][1]
        return values

    def _scores(self, own: Parameters, batch: Batch, kept: Any = 1) -> tuple[np.ndarray, Any]:
        scores, state = network.forward(own, batch, kept)
        if self.target.kind != "number":
            prior = self.prior[batch.candidates]
            scores += np.log(prior + 1e-3) - np.log(1.001 - prior)
        return scores, state

    def _loss(self, scores: np.ndarray, batch: Batch, wanted: np.ndarray) -> tuple[float, Any]:
        """The mean loss, and each node's slopes in its scores."""
        if self.target.kind == "number":
            return float(np.mean((scores - wanted) ** 2)), scores - wanted
        if self.target.kind == "multi" or scores.shape[1] == 1:
            return float(np.mean(np.logaddexp(0, scores) - scores * wanted)), expit(scores) - wanted
        totals = scores.max(axis=1, keepdims=True)
        totals += np.log(np.exp(scores - totals).sum(axis=1, keepdims=True))
        losses = -(scores * wanted).sum(axis=1, keepdims=True)
        if scores.shape[1] < self.target.width:
            # The classes that are no candidates count as one more, of a fixed score.
            floor = np.exp(self.floor)
            rest = np.log((floor.sum() - floor[batch.candidates].sum(1, keepdims=True)).clip(1e-9))
            totals = np.logaddexp(totals, rest)
            losses -= rest * (1 - wanted.sum(axis=1, keepdims=True))
        return float(np.mean(losses + totals)), np.exp(scores - totals) - wanted

    def _descend(
        self, train: Batch, val: Batch, wanted: np.ndarray, val_wanted: np.ndarray
    ) -> tuple[Parameters, int, int]:
        settings, random = self.settings, np.random.default_rng(self.context.seeds)
        own = network.initial(train, self.target.width, settings.units, random)
        rates = {n: settings.step * (COLUMN_RATE if n in COLUMN_PARAMETERS else 1) for n in own}
        decays = {n: COLUMN_DECAY if n in COLUMN_PARAMETERS else settings.decay for n in own}
        optimiser, size = AdamW(own, rates, decays), min(BATCH, len(wanted))
        steps = max(LEAST_STEPS, int(EPOCH_SHARE * len(wanted) / size))
        lowest, best, best_round = np.inf, own, 0
        for done in range(1, settings.rounds + 1):
            for _ in range(steps):
                rows = random.choice(len(wanted), size, replace=False)
                batch, draws = train.of(rows), random.random((size, 2 * settings.units), np.float32)
                kept = (draws >= settings.column_dropout) / np.float32(1 - settings.column_dropout)
                scores, state = self._scores(own, batch, kept)
                errors = self._loss(scores, batch, wanted[rows])[1] / size
                optimiser.step(network.backward(own, batch, state, errors))
            loss = self._loss(self._scores(optimiser.mean, val)[0], val, val_wanted)[0]
            if loss < lowest * 0.999:
                lowest, best_round = loss, done
                best = {name: value.copy() for name, value in optimiser.mean.items()}
            if self.context.on_epoch:
                self.context.on_epoch(done, None)
            if done - best_round >= settings.stop_after:
                break
        return best, best_round, done
