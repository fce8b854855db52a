"""The link decoder that every model shares."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dhgnn_cli import ops
from dhgnn_cli.analysis.heuristics import path_sums
from dhgnn_cli.analysis.pairs import PathSum
from dhgnn_cli.analysis.recency import ACTIVITY_WIDTH
from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.models.view import View

PAIR_INPUTS = {"none": 0, "basic": 6, "paths": 11}


def pair_inputs(
    view: View, pairs: np.ndarray, kind: str, activity: np.ndarray | None = None
) -> Tensor | None:
    """What the visible graph says about each pair.

    `basic`: whether the reverse edge exists, both nodes' degrees, and their features' cosine.
    `paths` adds the two- and three-step paths between them. In time, both add the nodes'
    `activity`.
    """
    if kind == "none":
        return None
    adjacency, threads = view.adjacency, torch.get_num_threads()
    unit = view.unit_features()
    cosine = view.memo("cosine", lambda: PathSum(unit, unit), edges=False)
    degrees = view.memo(
        "log degrees", lambda: [np.log1p(adjacency.sum(axis=axis)) / 2 for axis in (0, 1)]
    )
    columns = [
        view.memo("edge set", lambda: EdgeSet(adjacency)).holds(pairs[::-1]),
        *(degree[end] for degree in degrees for end in pairs),
        5 * cosine.of_pairs(pairs, threads),
    ]
    if kind == "paths":
        sums = view.memo("path sums", lambda: path_sums(adjacency))
        columns += [np.log1p(100 * paths.of_pairs(pairs, threads)) for paths in sums]
    if activity is not None:
        columns += [column for end in pairs for column in activity[end].T]
    return torch.as_tensor(np.stack(columns, 1, dtype=np.float32), device=view.device)


class PairDecoder(nn.Module):
    """An MLP on source vector ⊙ target vector and the pair's inputs.

    The model's output for a node is its source vector followed by its target vector.
    """

    def __init__(self, settings: Any, in_time: bool = False) -> None:
        super().__init__()
        width, inputs = settings.link_width, PAIR_INPUTS[settings.pair_inputs]
        inputs += 2 * ACTIVITY_WIDTH if inputs and in_time else 0
        self.from_product = ops.Linear(width, width)
        self.from_inputs = ops.Linear(inputs, width, bias=False) if inputs else None
        self.score = ops.Linear(width, 1)

    def forward(self, roles: Tensor, pairs: Tensor, inputs: Tensor | None) -> Tensor:
        first = [layer.weight for layer in (self.from_product, self.from_inputs) if layer]
        assert self.from_product.bias is not None and self.score.bias is not None
        weights = torch.vstack([*first, self.from_product.bias, self.score.weight.T])
        inputs = roles.new_empty(pairs.shape[1], 0) if inputs is None else inputs
        return ops.pair_scores(roles, pairs, inputs, weights) + self.score.bias
