"""DHGNN: the two encoders, their branch heads, the fusion and the loss of Eq. 8."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.models.base import Criterion, Model, Output
from dhgnn_cli.models.dhgnn.encoder import READS, Encoder, State
from dhgnn_cli.models.dhgnn.fusion import Fusion, importance_loss
from dhgnn_cli.models.dhgnn.settings import AS_PUBLISHED, DhgnnSettings
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.settings import Space

ABOUT = About(
    title="DHGNN",
    family="Directed",
    citation="Directed Homophily-Aware Graph Neural Network",
)


class DHGNN(Model):
    schema = DhgnnSettings
    space: ClassVar[Space] = {
        "lr": {"low": 1e-3, "high": 2e-2, "log": True},
        "weight_decay": {"low": 1e-7, "high": 2e-3, "log": True},
        "layers": {"low": 2, "high": 8},
        "dropout": {"low": 0.0, "high": 0.6, "step": 0.1},
        "input_dropout": {"low": 0.0, "high": 0.7, "step": 0.1},
        "imp_coef": {"low": 1e-7, "high": 1e-2, "log": True},
        "branch_coef": {"low": 0.5, "high": 0.95, "step": 0.05},
        "norm": ["layer", "unit"],
        "self_loops": ["keep", "add", "drop"],
        "ego": [True, False],
        "readout": ["last", "max", "cat"],
        "degree_exponent": [None, 0.25, 0.5],
        "hop_linear": [False, True],
        "exchange": [False, True],
    }

    def __init__(self, settings: DhgnnSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        s = settings
        self.directions = tuple(READS) if s.directions == "both" else (s.directions,)
        self.classes = outputs if s.label_inputs and view.known_labels is not None else 0
        self.encoders = nn.ModuleList(
            Encoder(s, direction, view.width, self.classes) for direction in self.directions
        )
        # Logits of the share that each encoder takes of the other's state.
        self.exchange = nn.Parameter(torch.zeros(s.layers - 1, 2, s.hidden)) if s.exchange else None
        width = s.hidden * (s.layers if s.readout == "cat" else 1)
        fuses = s.fusion == "gated" and s.directions == "both"
        self.fusion = Fusion(s, view.nodes, width) if fuses else None
        self.classify = ops.Linear(width, outputs) if fuses else None
        self.branch_names = self.directions if fuses and s.branch_coef else ()
        self.heads = nn.ModuleList(
            ops.Linear(width, outputs) for _ in (self.branch_names if fuses else self.directions)
        )
        self.tied_to_graph = fuses and s.adj_coef > 0

    @classmethod
    def departures(cls, settings: Any) -> list[str]:
        return [
            key for key, value in AS_PUBLISHED.items() if getattr(settings, key, value) != value
        ]

    def _label_inputs(self, view: View) -> tuple[Tensor | None, Tensor | None]:
        """One-hot training labels, and which nodes' labels were held back for the loss."""
        if not self.classes:
            return None, None
        known = np.asarray(view.known_labels)
        labels = view.memo(
            "one-hot labels", lambda: view.tensor(known[:, None] == np.arange(self.classes))
        )
        assert isinstance(labels, Tensor)
        if not self.training:
            return labels, None
        held_back = (
            torch.rand(len(labels), device=labels.device) >= self.settings.label_inputs
        ).float()
        return labels * ((1 - held_back) / self.settings.label_inputs)[:, None], held_back

    def propagate(self, view: View, labels: Tensor | None) -> Iterator[list[State]]:
        """Each layer's states, one per direction."""
        x = ops.dropout(view.x(), self.settings.feature_dropout, self.training)
        encoders: list[Any] = list(self.encoders)
        states = [encoder.start(x, labels) for encoder in encoders]
        operators = [encoder.operator(view) for encoder in encoders]
        for depth in range(self.settings.layers):
            if self.exchange is not None and depth:
                shares = self.exchange[depth - 1].sigmoid()
                states = [
                    State(ops.blend(own.h, other.h, share), own.gate)
                    for own, other, share in zip(states, states[::-1], shares, strict=True)
                ]
            states = [
                e.step(depth, s, o) for e, s, o in zip(encoders, states, operators, strict=True)
            ]
            yield states

    def _read_out(self, layers: Iterator[list[State]]) -> list[Tensor]:
        outputs = ([state.h for state in states] for states in layers)
        if self.settings.readout == "cat":
            return [torch.cat(hs, 1) for hs in zip(*outputs, strict=True)]
        if self.settings.readout == "max":
            return reduce(lambda best, new: list(map(ops.maximum, best, new)), outputs)
        return reduce(lambda _, new: new, outputs)

    def forward(self, view: View) -> Output:
        labels, counted = self._label_inputs(view)
        states = self._read_out(self.propagate(view, labels))
        branches = tuple(head(h) for head, h in zip(self.heads, states, strict=False))
        if self.fusion is None or self.classify is None:
            return Output(reduce(torch.add, branches), tuple(states), counted=counted)
        if self.settings.stop_gradient:
            states = [h.detach() for h in states]
        weight = self.fusion(states, view)
        # Eq. 5's linear layer commutes with the weighted sum, and its outputs are the narrower.
        fused = torch.lerp(self.classify(states[1]), self.classify(states[0]), weight)
        penalty = self.settings.imp_coef * importance_loss(weight)
        return Output(fused, tuple(states), penalty, branches, counted)

    def loss(self, output: Output, criterion: Criterion) -> Tensor:
        fused = criterion(output.values, focal=self.settings.focal)
        if output.penalty is not None:
            fused = fused + output.penalty
        if not output.branches:
            return fused
        branch = sum(criterion(values, head + 1) for head, values in enumerate(output.branches)) / 2
        return (1 - self.settings.branch_coef) * fused + self.settings.branch_coef * branch

    def inspect(self, view: View) -> tuple[dict[str, list[Tensor | None]], Tensor | None]:
        """Each node's mean gate by direction and layer, and its forward weight in the fusion."""
        gates: dict[str, list[Tensor | None]] = {direction: [] for direction in self.directions}

        def watched() -> Iterator[list[State]]:
            for states in self.propagate(view, self._label_inputs(view)[0]):
                for means, state in zip(gates.values(), states, strict=True):
                    means.append(None if state.gate is None else state.gate.mean(1))
                yield states

        states = self._read_out(watched())
        return gates, None if self.fusion is None else self.fusion(states, view)[:, 0]


MODEL = DHGNN
