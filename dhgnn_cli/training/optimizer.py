"""Fused Adam through torch's functional form: its optimizer classes take a second to import."""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, groups: list[dict[str, Any]], settings: Any) -> None:
        defaults = {"lr": settings.lr, "weight_decay": settings.weight_decay}
        self._groups = [defaults | group for group in groups]
        self._decoupled = settings.optimizer == "adamw"
        self._state: dict[Tensor, tuple[Tensor, Tensor, Tensor]] = {
            weight: (torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for group in groups
            for weight in group["params"]
        }

    def tensors(self) -> list[Tensor]:
        return [tensor for own in self._state.values() for tensor in own]

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, and release them."""
        for group in self._groups:
            weights = [weight for weight in group["params"] if weight.grad is not None]
            if not weights:
                continue
            means, squares, steps = map(list, zip(*map(self._state.get, weights), strict=True))
            adam(
                weights,
                [weight.grad for weight in weights],
                means,
                squares,
                [],
                steps,
                fused=True,
                capturable=weights[0].is_cuda,
                decoupled_weight_decay=self._decoupled,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=group["lr"],
                weight_decay=group["weight_decay"],
                eps=1e-8,
                maximize=False,
            )
            for weight in weights:
                weight.grad = None
