"""The only epoch loop: every model and task trains here, in full batches or small ones."""

import math
import statistics
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.errors import UserError
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.ops.capture import replayed
from dhgnn_cli.ops.runtime import reseed
from dhgnn_cli.training import distributed
from dhgnn_cli.training.checkpoint import Checkpoint
from dhgnn_cli.training.objective import Learner, Objective
from dhgnn_cli.training.optimizer import Adam


@dataclass
class Descent:
    epoch: int = 0
    best_epoch: int = 0
    score: float | None = None
    loss: float = 0.0
    """With `score`, on validation at the best epoch."""
    seconds: list[float] = field(default_factory=list)
    """Of each epoch: its training steps and a validation pass."""

    @property
    def epoch_ms(self) -> float:
        return 1e3 * statistics.median(self.seconds)

    def beaten_by(self, score: float | None, loss: float, monitor: str) -> bool:
        if not self.best_epoch:
            return True
        if monitor == "loss" or score is None or self.score is None:
            return loss < self.loss
        return (score, -loss) > (self.score, -self.loss)


def descend(learner: Learner, objective: Objective, context: Context) -> Descent:
    """Leaves `learner` in evaluation mode, with the weights of its best validation epoch."""
    settings, device, seeds = learner.model.settings, objective.view.device, context.seeds
    optimizer = Adam(learner.parameter_groups(), settings)
    trained = list(learner.state_dict().values())
    best = [tensor.clone() for tensor in trained]
    checkpoint = Checkpoint(context.checkpoint, [*trained, *best, *optimizer.tensors()])
    progress = Descent(**(checkpoint.restore() or {}))

    def learn(batch: Any) -> Tensor:
        loss = objective.loss(learner, batch)
        loss.backward()
        distributed.average(
            [weight.grad for weight in learner.parameters() if weight.grad is not None]
        )
        optimizer.step()
        return loss.detach()

    repeats = objective.repeats_exactly(learner.model)
    step = replayed(learn, learner.parameters(), device) if repeats else learn
    while progress.epoch < min(settings.epochs, progress.best_epoch + settings.patience):
        start, epoch = time.perf_counter(), progress.epoch + 1
        # Seeding each epoch makes a resumed run equal an unbroken one. Processes draw the same
        # batches, and different dropout.
        reseed((*seeds, epoch, 1 + distributed.rank()), device)
        learner.train()
        losses = list(
            map(step, objective.batches(learner.model, np.random.default_rng([*seeds, epoch])))
        )
        learner.eval()
        with torch.no_grad():
            score, loss = objective.validate(learner)
        score, loss, finite = distributed.agreed(
            (score, loss, math.isfinite(loss + float(losses[-1])))
        )
        if not finite:
            raise UserError(
                f"Training diverged: the loss is not finite at epoch {epoch}.",
                f"Try a rate below lr={settings.lr}, and check the features for huge values.",
            )
        if learner.model.keeps_last_epoch or progress.beaten_by(score, loss, settings.monitor):
            progress.best_epoch, progress.score, progress.loss = epoch, score, loss
            torch._foreach_copy_(best, trained)
        progress.epoch = epoch
        progress.seconds.append(time.perf_counter() - start)
        checkpoint.save_if_due(progress)
        if context.on_epoch:
            context.on_epoch(epoch, progress.score)
    if context.leaves_checkpoint:
        checkpoint.save(progress)
    torch._foreach_copy_(trained, best)
    learner.eval()
    return progress
