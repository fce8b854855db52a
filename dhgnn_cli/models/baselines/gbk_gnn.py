"""h_i′ = W_f h_i + W_s mean_j(s_ij h_j) + W_d mean_j((1 − s_ij) h_j) + b.

The gate s_ij = σ(LeakyReLU(aᵀW h_j + bᵀW h_i)) learns whether two nodes share a class: the loss
adds λ times each layer's binary cross-entropy on the edges between training nodes. This is the
method as described. The released code puts h_i in the second mean, halves and joins the two
kernels, and treats (1 − s, s) as logits.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._edge_scores import end_sums
from dhgnn_cli.models.baselines._labels import from_labels
from dhgnn_cli.models.baselines._layers import Input, layer_widths
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, activate
from dhgnn_cli.settings import NonNegative, Width

ABOUT = About(
    title="GBK-GNN",
    family="Identifiable message aggregation",
    citation="WWW 2022; github.com/Xzh0u/GBK-GNN",
)


class GBKSettings(GraphSettings):
    hidden: Width = 16
    weight_decay: NonNegative = 1e-3
    gate_loss: NonNegative = 1.0
    """λ: the weight of the gates' cross-entropy."""


def gate_targets(edges: SparseMatrix, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The entries that join two training nodes, and whether their classes agree."""
    reader, read = labels[edges.rows], labels[edges.columns]
    entries = ((reader != UNLABELLED) & (read != UNLABELLED)).nonzero()[:, 0]
    return entries, (reader == read)[entries].float()


class BiKernel(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        # W_f, W_s, W_d and the gate's W, side by side.
        self.project = Linear(inputs, 4 * outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.gate = Linear(outputs, 2, bias=False)

    def forward(self, mean: SparseMatrix, h: Input) -> tuple[Tensor, Tensor]:
        own, same, different, keys = self.project(h).chunk(4, dim=1)
        scores = F.leaky_relu(end_sums(mean, self.gate(keys)), 0.2)
        agreeing = mean.values * scores.sigmoid()
        messages = (
            mean.with_values(agreeing) @ same + mean.with_values(mean.values - agreeing) @ different
        )
        return own + messages + self.bias, scores


class GBKGNN(Baseline):
    schema = GBKSettings
    space = Baseline.space | {
        "hidden": [16, 32, 64],
        "gate_loss": {"low": 0.01, "high": 30, "log": True},
    }
    tasks = ("node",)
    needs_classes = True

    def __init__(self, settings: GBKSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        widths = layer_widths(view.width, settings.hidden, outputs, settings.layers)
        self.layers = nn.ModuleList(BiKernel(*sizes) for sizes in widths)

    def forward(self, view: View) -> Output:
        s = self.settings
        mean = view.operator(s.direction, "mean")
        h, scores = self.layers[0](mean, self.features(view))
        gates, embedding = [scores], None
        for layer in self.layers[1:]:
            embedding = activate(h, relu=True, rate=self.rate)
            h, scores = layer(mean, embedding)
            gates.append(scores)
        if not self.training:
            return Output(h, embedding)
        entries, agree = from_labels(
            view, ("gbk-gnn", s.direction), lambda labels: gate_targets(mean, labels)
        )
        supervised = torch.stack(gates).index_select(1, entries)
        # A sum, because a mean is NaN where no edge joins two training nodes.
        total = F.binary_cross_entropy_with_logits(
            supervised, agree.expand_as(supervised), reduction="sum"
        )
        return Output(h, embedding, penalty=s.gate_loss * total / max(len(entries), 1))


MODEL = GBKGNN
