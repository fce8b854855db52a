"""H2GCN: R_k = [P₁ R_k-1 ‖ P₂ R_k-1] over the nodes at distance 1 and 2; all R_k are read out."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from dhgnn_cli.data.operators import scaled, with_loops
from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import glorot
from dhgnn_cli.models.baselines._settings import FeatureSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.baselines._two_hops import two_hops
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import SparseMatrix, activate, dropout, linear

ABOUT = About(title="H2GCN", family="Hybrid", citation="NeurIPS 2020; github.com/GemsLab/H2GCN")


class H2GCNSettings(FeatureSettings):
    layers: Annotated[int, Field(ge=1, le=5)] = 2
    """Rounds; each doubles the width."""
    relu: bool = True


def second_ring(view: View) -> SparseMatrix:
    near = view.matrix("undirected", loops="drop")
    ring = with_loops((two_hops(near, near).sign() > near).astype("float32"), "drop")
    return SparseMatrix.from_scipy(scaled(ring, 0.5, 0.5), view.device)


class H2GCN(Baseline):
    schema = H2GCNSettings
    space = Baseline.space | {"layers": [1, 2], "relu": [True, False]}
    costly_view = True

    def __init__(self, settings: H2GCNSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self.embed = glorot(view.width, settings.hidden, bias=False)
        blocks = 2 ** (settings.layers + 1) - 1
        self.readout = glorot(blocks * settings.hidden, outputs, bias=False)

    def forward(self, view: View) -> Output:
        near = view.operator("undirected", "sym", "drop")
        far = view.memo("h2gcn", lambda: second_ring(view))
        ego = activate(self.embed(self.features(view)), relu=self.settings.relu)
        if self.rate == 0 and self.readout.weight.shape[1] < ego.shape[1]:
            return Output(self.read_out_first(ego, near, far))
        rounds = [ego]
        for _ in range(self.settings.layers):
            rounds.append(torch.cat([near @ rounds[-1], far @ rounds[-1]], 1))
        return Output(self.readout(dropout(torch.cat(rounds, 1), self.rate, self.training)))

    def read_out_first(self, ego: Tensor, near: SparseMatrix, far: SparseMatrix) -> Tensor:
        """Without dropout all that follows `ego` is linear, so hops can run at the output width.

        The read-out's blocks form a binary heap: block b stands for a product of operators, and
        its children for that product times P₁ and times P₂.
        """
        blocks = [linear(ego, weight) for weight in self.readout.weight.split(ego.shape[1])]
        for parent in reversed(range(len(blocks) // 2)):
            below = near @ blocks[2 * parent + 1] + far @ blocks[2 * parent + 2]
            blocks[parent] = blocks[parent] + below
        return blocks[0]


MODEL = H2GCN
