"""FSGNN: a learned selection among X, PᵏX and P̃ᵏX, where only P̃ has added self-loops."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dhgnn_cli.data.operators import Loops, scaled
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, Norm, SparseMatrix, activate, linear
from dhgnn_cli.settings import Depth, NonNegative, Positive

ABOUT = About(
    title="FSGNN",
    family="High-order neighbour mixing",
    citation="github.com/sunilkmaurya/FSGNN",
)


class FSGNNSettings(GraphSettings):
    layers: Depth = 3
    """The highest power of each operator."""
    readout_weight_decay: NonNegative = 1e-4
    selector_lr: Positive = 0.01
    selector_weight_decay: NonNegative = 0.1


class FSGNN(Baseline):
    schema = FSGNNSettings
    space = Baseline.space | {"layers": [2, 3, 5, 8], "direction": ["out", "in", "undirected"]}

    def __init__(self, settings: FSGNNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        count = 2 * settings.layers + 1
        self.maps = nn.ModuleList(Linear(view.width, settings.hidden) for _ in range(count))
        self.unit = Norm("unit", settings.hidden)
        self.selector = nn.Parameter(torch.ones(count))
        self.readout = Linear(count * settings.hidden, outputs)

    def operator(self, view: View, loops: Loops) -> SparseMatrix:
        def build() -> SparseMatrix:
            matrix = view.matrix(self.settings.direction, loops=loops)
            # A node that reads nobody can still be read.
            degrees = np.maximum(matrix.sum(axis=1), 1)
            return SparseMatrix.from_scipy(scaled(matrix, 0.5, 0.5, degrees), view.device)

        return view.memo(("fsgnn", self.settings.direction, loops), build)

    def powers(self, view: View, x: Tensor, loops: Loops) -> list[Tensor]:
        """Pᵏ·x for k = 1 … `layers`."""
        hops = [self.operator(view, loops)] * self.settings.layers
        key = ("fsgnn", self.settings.direction, loops, len(hops), self.settings.normalise_features)
        return view.memo(key, lambda: list(accumulate(hops, lambda h, p: p @ h, initial=x))[1:])

    def blocks(self, view: View) -> Iterator[Tensor]:
        x = self.features(view)
        maps: Iterator[Any] = iter(self.maps)
        yield next(maps)(x)
        for loops in ("keep", "plus"):
            if isinstance(x, Tensor):
                yield from (next(maps)(power) for power in self.powers(view, x, loops))
                continue
            # The powers of sparse features fill in, so it is cheaper to hop after the map.
            for hops in range(1, self.settings.layers + 1):
                layer = next(maps)
                h = linear(x, layer.weight)
                for _ in range(hops):
                    h = self.operator(view, loops) @ h
                yield h + layer.bias

    def forward(self, view: View) -> Output:
        # The shares are positive, so they pass through the ReLU and can scale the weights instead.
        shares = self.selector.softmax(0).repeat_interleave(self.settings.hidden)
        weights = (shares[:, None] * self.readout.weight).split(self.settings.hidden)
        # One block at a time stays in cache, where all of them side by side would not.
        values: Any = self.readout.bias
        parts = []
        for block, weight in zip(self.blocks(view), weights, strict=True):
            parts.append(activate(activate(block, norm=self.unit), relu=True, rate=self.rate))
            values = values + linear(parts[-1], weight)
        return Output(values, tuple(parts))

    def parameter_groups(self) -> list[dict[str, Any]]:
        settings = self.settings
        return [
            {"params": list(self.maps.parameters())},
            {
                "params": list(self.readout.parameters()),
                "weight_decay": settings.readout_weight_decay,
            },
            {
                "params": [self.selector],
                "lr": settings.selector_lr,
                "weight_decay": settings.selector_weight_decay,
            },
        ]


MODEL = FSGNN
