"""The only epoch loop: every model and task trains here."""

import copy
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from dhgnn_cli.errors import UserError
from dhgnn_cli.ops.capture import replayed
from dhgnn_cli.training.optimizer import Adam
from dhgnn_cli.training.task import Learner, Task

OnEpoch = Callable[[int, float], None]
"""Told the epoch and the best validation score so far."""


class Diverged(UserError):
    pass


@dataclass(frozen=True)
class Fit:
    best_epoch: int
    epochs: int
    epoch_ms: float
    """The median time of a training step and a validation pass."""
    score: float


def fit(learner: Learner, task: Task, on_epoch: OnEpoch | None = None) -> Fit:
    """Leaves `learner` in evaluation mode, with the weights of its best validation epoch."""
    settings = learner.model.settings
    optimizer = Adam(learner.parameter_groups(), settings)
    judged = copy.deepcopy(learner) if settings.averaging else learner
    trained, kept = _tensors(learner), _tensors(judged)
    best = [tensor.clone() for tensor in kept]

    def descend() -> Tensor:
        loss = task.loss(learner)
        loss.backward()
        optimizer.step()
        return loss.detach()

    step = replayed(descend, task.view.device) if task.repeats_exactly else descend
    task.begin()
    times, record, best_epoch, best_score = [], (-math.inf, -math.inf), 0, 0.0
    for epoch in range(1, settings.epochs + 1):
        start = time.perf_counter()
        learner.train()
        loss = step()
        if judged is not learner:
            _move_average(kept, trained, min(settings.averaging, 1 - 1 / epoch))
        judged.eval()
        with torch.no_grad():
            score, val_loss = task.validate(judged)
        if not math.isfinite(val_loss + float(loss)):
            raise Diverged(
                f"Training diverged: the loss is not finite at epoch {epoch}.",
                f"Try a rate below lr={settings.lr}, and check the features for huge values.",
            )
        standing = (score, -val_loss) if settings.monitor == "score" else (-val_loss, score)
        if standing > record:
            record, best_epoch, best_score = standing, epoch, score
            torch._foreach_copy_(best, kept)
        times.append(time.perf_counter() - start)
        if on_epoch:
            on_epoch(epoch, best_score)
        if epoch - best_epoch >= settings.patience:
            break
    torch._foreach_copy_(trained, best)
    learner.eval()
    return Fit(best_epoch, epoch, 1e3 * statistics.median(times), best_score)


def _tensors(learner: Learner) -> list[Tensor]:
    return list(learner.state_dict().values())


def _move_average(average: list[Tensor], current: list[Tensor], decay: float) -> None:
    for old, new in zip(average, current, strict=True):
        old.lerp_(new, 1 - decay) if old.is_floating_point() else old.copy_(new)
