"""Each tuned kernel's twin in plain torch: what other devices run, and what the tests trust."""

import warnings

import torch
import torch.nn.functional as F
from torch import Tensor

LAYER_EPSILON = 1e-5
# Under the square root, so that a row of zeros has a finite gradient.
UNIT_EPSILON = 1e-12
# A norm multiplies the gradient of a row that vanishes by up to 1/√ε. Over many layers that would
# overflow, and turn to NaN where it meets a zero. So a norm passes back no more than this: far
# above any useful gradient, and small enough for Adam to square a sum over millions of rows.
STEEPEST = 1e12


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return x @ weight if bias is None else torch.addmm(bias, x, weight)


def activate(
    x: Tensor, leak: float, norm: str, scale: Tensor | None, shift: Tensor | None, rate: float
) -> Tensor:
    """`leak` is the slope below zero: 0 for a ReLU, 1 for none, and −1 for the absolute value."""
    x = x if leak == 1 else F.leaky_relu(x, leak)
    if norm != "none" and x.requires_grad:
        x = x.view_as(x)  # The caller's tensor may have other uses, which need no bound.
        x.register_hook(lambda grad: grad.clamp(-STEEPEST, STEEPEST))
    if norm == "layer":
        x = F.layer_norm(x, x.shape[-1:], scale, shift, LAYER_EPSILON)
    elif norm == "unit":
        x = x * (x.square().sum(-1, keepdim=True) + UNIT_EPSILON).rsqrt()
    return F.dropout(x, rate)


def proposal_depth(weights: Tensor, width: int) -> int:
    """How many linear layers these weights of `gated_update` have."""
    gates = weights.shape[1]
    return 1 + (len(weights) - (2 * width + 1)) // (gates + 1)


def gated_update(
    h: Tensor,
    message: Tensor,
    heard: Tensor | None,
    previous: Tensor,
    weights: Tensor,
    reset: Tensor | None,
    norm: str,
    scale: Tensor | None,
    shift: Tensor | None,
    rate: float,
) -> tuple[Tensor, Tensor]:
    """DHGNN's Eq. 3 and 4 after aggregation, then the norm and dropout: the new state and gate.

    `weights` stacks the proposal's linear layers, each as its matrix over its bias, and `reset` is
    one such layer. Gate i covers channels i, i + gates, i + 2·gates…, which is the paper's
    chunking with the channels renumbered.

    Without `reset` a gate can only grow, as in Ordered GNN.
    With `heard`, nodes share messages: it gives each node's row of `message`.
    """
    message = message if heard is None else message.index_select(0, heard)
    h, width, gates = h[: len(previous)], h.shape[1], previous.shape[1]
    later = proposal_depth(weights, width) - 1
    first, *others = weights.split([2 * width + 1, *[gates + 1] * later])
    scores = linear(torch.cat([h, message], 1), first[:-1], first[-1])
    for layer in others:
        scores = linear(scores.relu(), layer[:-1], layer[-1])
    proposal = scores.softmax(1).cumsum(1)
    if reset is not None:
        opening = linear(torch.cat([proposal, previous], 1), reset[:-1], reset[-1])
        gate = torch.lerp(previous, proposal, opening.sigmoid())
    else:
        gate = previous.addcmul(1 - previous, proposal)
    mixed = torch.lerp(message, h, gate.repeat(1, width // gates))
    return activate(mixed, 1, norm, scale, shift, rate), gate


def combine(first: Tensor, second: Tensor, share: Tensor | None) -> Tensor:
    if share is None:
        return torch.where(second > first, second, first)
    return torch.lerp(first, second, share)


def pair_scores(roles: Tensor, pairs: Tensor, inputs: Tensor, weights: Tensor) -> Tensor:
    """An MLP on the first half of the source's row ⊙ the target's second half, and `inputs`.

    `weights` has a row for each of those numbers, then the bias, then the last layer as a row.
    """
    as_source, as_target = roles.chunk(2, dim=1)
    products = as_source.index_select(0, pairs[0]) * as_target.index_select(0, pairs[1])
    x = torch.cat([products, inputs.detach()], 1)
    return linear(x, weights[:-2], weights[-2]).relu() @ weights[-1]


def _csr(starts: Tensor, columns: Tensor, values: Tensor, width: int) -> Tensor:
    with warnings.catch_warnings(action="ignore"):  # Torch calls its CSR support a beta.
        shape = (len(starts) - 1, width)
        return torch.sparse_csr_tensor(starts, columns, values, shape, check_invariants=False)


def sparse_product(
    starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor, bias: Tensor | None
) -> Tensor:
    out = _csr(starts, columns, values, len(dense)) @ dense
    return out if bias is None else out + bias


def sampled_product(starts: Tensor, columns: Tensor, left: Tensor, right: Tensor) -> Tensor:
    entries = _csr(starts, columns, left.new_zeros(len(columns)), len(right))
    return torch.sparse.sampled_addmm(entries, left, right.T).values()


def row_softmax(rows: Tensor, count: int, scores: Tensor) -> Tensor:
    blank = scores.new_zeros(count)
    top = blank.scatter_reduce(0, rows.long(), scores.detach(), "amax", include_self=False)
    weights = (scores - top.index_select(0, rows)).exp()
    return weights / blank.index_add(0, rows, weights).index_select(0, rows)
