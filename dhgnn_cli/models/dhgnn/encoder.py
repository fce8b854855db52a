"""One direction's encoder: the input layer and the resettable-gate layers (Eq. 3 and 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from dhgnn_cli import ops
from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.dhgnn.kinds import KindHops, KindMessages
from dhgnn_cli.models.dhgnn.settings import DhgnnSettings

READS: dict[str, Direction] = {"forward": "out", "backward": "in", "undirected": "undirected"}
BOTH = ("forward", "backward")
# Without gradients a larger graph is taken in blocks of this many nodes, sparing its temporaries.
INFERENCE_ROWS = 65_536
# Added to the gates' biases, these keep about three quarters of a node's state in the first layer.
OPEN_PROPOSAL, OPEN_RESET = 3.0, 2.0

Parts = tuple[Tensor | ops.SparseMatrix, ...]
"""Features: one matrix, or the dense columns and then the sparse ones."""


@dataclass
class State:
    h: Tensor
    gate: Tensor | None = None
    """None until the first gated layer, whose previous gate is 0."""

    def rows(self, start: int, end: int) -> "State":
        return State(self.h[start:end], None if self.gate is None else self.gate[start:end])


@dataclass(frozen=True)
class Hop:
    """What a layer reads."""

    operator: ops.SparseMatrix
    kinds: KindHops | None = None
    heard: Tensor | None = None
    """Each node's row of the operator, if nodes with the same neighbours share one."""
    factors: tuple[ops.SparseMatrix, ...] = ()
    """If there are any, applying them in turn gives what the operator does, with less work."""

    def applied(self, h: Tensor) -> Tensor:
        for matrix in self.factors or (self.operator,):
            h = matrix @ h
        return h

    @property
    def nodes(self) -> int:
        return self.operator.shape[0] if self.heard is None else len(self.heard)

    def block(self, start: int, end: int) -> tuple[slice, Tensor | None]:
        """The operator's rows that these nodes hear, and which of them each does."""
        if self.heard is None:
            return slice(start, end), None
        heard = self.heard[start:end]
        return slice(int(heard[0]), int(heard[-1]) + 1), heard - heard[0]


def first(rows: Tensor, count: int) -> Tensor:
    """A slice of everything would still cost its gradient a copy."""
    return rows if count == len(rows) else rows[:count]


def _in_blocks(count: int, compute: Callable[[int, int], State]) -> State:
    if torch.is_grad_enabled() or count <= INFERENCE_ROWS:
        return compute(0, count)
    for start in range(0, count, INFERENCE_ROWS):
        block = compute(start, min(count, start + INFERENCE_ROWS))
        if start == 0:
            gate = None if block.gate is None else block.gate.new_empty(count, block.gate.shape[1])
            whole = State(block.h.new_empty(count, block.h.shape[1]), gate)
        whole.h[start : start + INFERENCE_ROWS] = block.h
        if whole.gate is not None and block.gate is not None:
            whole.gate[start : start + INFERENCE_ROWS] = block.gate
    return whole


def _stacked_linears(inputs: list[int], outputs: int) -> nn.Parameter:
    """Linear layers laid out for `ops.gated_update`, each initialised as torch would."""
    layers = [torch.empty(n + 1, outputs).uniform_(-(n**-0.5), n**-0.5) for n in inputs]
    return nn.Parameter(torch.cat(layers))


class Layer(nn.Module):
    def __init__(self, settings: DhgnnSettings, leads: bool) -> None:
        super().__init__()
        s = self.settings = settings
        message_only = leads and not s.ego
        # Without `ego`, the input layer is already the first hop's linear layer.
        self.hop = ops.Linear(s.hidden, s.hidden) if s.rectifies and not message_only else None
        self.bias = nn.Parameter(torch.zeros(s.hidden)) if message_only and s.rectifies else None
        self.proposal = None
        if s.gated and not message_only:
            self.proposal = _stacked_linears(
                [2 * s.hidden] + [s.gates] * (s.gate_layers - 1), s.gates
            )
        self.norm = ops.Norm(s.norm, s.hidden)

    def forward(
        self,
        state: State,
        message: Tensor | ops.SparseMatrix,
        heard: Tensor | None,
        reset: Tensor | None,
    ) -> State:
        """A sparse `message` stands for its product with the state."""
        s = self.settings
        rate = s.dropout if self.training else 0
        count = message.shape[0] if heard is None else len(heard)
        if s.rectifies or self.proposal is None:
            message = message if isinstance(message, Tensor) else message @ state.h
            if self.hop is not None:
                message = self.hop(message)
            if self.bias is not None:
                message = message + self.bias
            if self.proposal is None:
                message = message if heard is None else message.index_select(0, heard)
                return State(
                    ops.activate(message, relu=s.rectifies, leak=s.leak, norm=self.norm, rate=rate)
                )
            message = ops.activate(message, relu=True, leak=s.leak)
        assert reset is not None
        h, gate = state.h, state.gate
        gate = h.new_zeros(count, s.gates) if gate is None else first(gate, count)
        weights = self.proposal, reset
        return State(*ops.gated_update(h, message, gate, *weights, self.norm, rate, heard=heard))


class Encoder(nn.Module):
    def __init__(self, settings: DhgnnSettings, direction: str, features: int, kinds: int) -> None:
        super().__init__()
        s = self.settings = settings
        scaling = "mean" if s.degree_exponent is None else s.degree_exponent
        self.adjacency: tuple[Any, ...] = (READS[direction], scaling, s.self_loops)
        """The arguments of `View.matrix` that give this direction's messages."""
        self.embed = ops.Linear(features, s.hidden, bias=s.ego or not s.rectifies)
        self.embed_norm = ops.Norm(s.norm, s.hidden) if s.ego else None
        self.layers: Any = nn.ModuleList(Layer(s, leads=depth == 0) for depth in range(s.layers))
        # Eq. 4's weights carry no layer index: the layers share them.
        self.reset = _stacked_linears([2 * s.gates], s.gates) if s.gated else None
        self.kinds = nn.ModuleList(KindMessages(kinds, s.hidden) for _ in self.layers if kinds)

    def favour_own_state(self) -> None:
        """Gates that start at random replace most of a node's state in every layer."""
        proposals = [layer.proposal for layer in self.layers if layer.proposal is not None]
        for proposal in proposals:
            proposal[-1, 0] += OPEN_PROPOSAL
        if self.reset is not None:
            self.reset[-1] += OPEN_RESET

    def start(self, x: Parts) -> State:
        s = self.settings
        rate = s.input_dropout if self.training else 0

        def compute(start: int, end: int) -> State:
            rows = (p[start:end] if isinstance(p, Tensor) else p.row_block(start, end) for p in x)
            if len(x) == 1:
                h = self.embed(*rows)
            else:
                (dense, sparse), weights = rows, self.embed.weight.split([p.shape[1] for p in x])
                h = ops.linear(dense, weights[0], self.embed.bias) + sparse @ weights[1]
            return State(ops.activate(h, relu=s.ego, norm=self.embed_norm, rate=rate))

        return _in_blocks(x[0].shape[0], compute)

    def step(self, depth: int, state: State, hop: Hop, recompute: bool) -> State:
        """The nodes that `hop` has rows for are the first of `state`'s."""
        layer, count = self.layers[depth], hop.nodes
        by_kind = self.kinds[depth](state.h, hop.kinds) if hop.kinds else None

        def compute(start: int, end: int) -> State:
            if end - start == count:
                if by_kind is None and not hop.factors:
                    return layer(state, hop.operator, hop.heard, self.reset)
                own, heard, message, extra = state, hop.heard, hop.applied(state.h), by_kind
            else:
                own, (rows, heard) = state.rows(start, end), hop.block(start, end)
                message = hop.operator.row_block(rows.start, rows.stop) @ state.h
                extra = None if by_kind is None else by_kind[rows]
            return layer(own, message if extra is None else message + extra, heard, self.reset)

        if recompute and torch.is_grad_enabled():
            # Torch replays the dropout of only those devices that the arguments are on.
            return checkpoint(lambda _: compute(0, count), state.h, use_reentrant=False)
        return _in_blocks(count, compute)
