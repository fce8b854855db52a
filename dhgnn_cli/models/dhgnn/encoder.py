"""One direction's encoder: the input layer and the resettable-gate layers (Eq. 3 and 4)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.dhgnn.settings import DhgnnSettings
from dhgnn_cli.models.view import View

READS: dict[str, Direction] = {"forward": "out", "backward": "in"}


@dataclass
class State:
    h: Tensor
    gate: Tensor | None = None
    """None until the first gated layer, whose previous gate is 0."""


def _stacked_linears(inputs: list[int], outputs: int) -> nn.Parameter:
    """Linear layers laid out for `ops.gated_update`, each initialised as torch would."""
    layers = [torch.empty(n + 1, outputs).uniform_(-(n**-0.5), n**-0.5) for n in inputs]
    return nn.Parameter(torch.cat(layers))


class Layer(nn.Module):
    def __init__(self, settings: DhgnnSettings, first: bool) -> None:
        super().__init__()
        s = self.settings = settings
        message_only = first and not s.ego
        self.rectifies = s.hop_linear or not s.gated
        # Without `ego`, the input layer is already the first hop's linear layer.
        self.hop = ops.Linear(s.hidden, s.hidden) if self.rectifies and not message_only else None
        self.bias = nn.Parameter(torch.zeros(s.hidden)) if message_only and self.rectifies else None
        self.proposal = None
        if s.gated and not message_only:
            self.proposal = _stacked_linears(
                [2 * s.hidden] + [s.gates] * (s.gate_layers - 1), s.gates
            )
        self.norm = ops.Norm(s.norm, s.hidden)

    def forward(self, state: State, message: Tensor, reset: Tensor | None) -> State:
        rate = self.settings.dropout if self.training else 0
        if self.hop is not None:
            message = self.hop(message)
        if self.bias is not None:
            message = message + self.bias
        if self.proposal is None or reset is None:
            return State(ops.activate(message, relu=self.rectifies, norm=self.norm, rate=rate))
        message = ops.activate(message, relu=self.rectifies)
        gate = message.new_zeros(len(message), reset.shape[1]) if state.gate is None else state.gate
        weights = torch.cat([self.proposal, reset])
        return State(*ops.gated_update(state.h, message, gate, weights, self.norm, rate))


class Encoder(nn.Module):
    def __init__(
        self, settings: DhgnnSettings, direction: str, features: int, classes: int
    ) -> None:
        super().__init__()
        s = self.settings = settings
        self.reads = READS[direction]
        self.embed = ops.Linear(features, s.hidden, bias=s.ego or not (s.hop_linear or not s.gated))
        self.embed_labels = ops.Linear(classes, s.hidden, bias=False) if classes else None
        self.embed_norm = ops.Norm(s.norm, s.hidden) if s.ego else None
        self.layers = nn.ModuleList(Layer(s, first=depth == 0) for depth in range(s.layers))
        # Eq. 4's weights carry no layer index: the layers share them.
        self.reset = _stacked_linears([2 * s.gates], s.gates) if s.gated else None

    def operator(self, view: View) -> ops.SparseMatrix:
        s = self.settings
        scaling = "mean" if s.degree_exponent is None else s.degree_exponent
        operator = view.operator(self.reads, scaling, s.self_loops)  # type: ignore[arg-type]
        return ops.dropout(operator, s.edge_dropout, self.training)

    def start(self, x: Tensor | ops.SparseMatrix, labels: Tensor | None) -> State:
        s = self.settings
        h = self.embed(x)
        if self.embed_labels is not None and labels is not None:
            h = h + self.embed_labels(labels)
        rate = s.input_dropout if self.training else 0
        return State(ops.activate(h, relu=s.ego, norm=self.embed_norm, rate=rate))

    def step(self, depth: int, state: State, operator: ops.SparseMatrix) -> State:
        return self.layers[depth](state, operator @ state.h, self.reset)
