"""Each layer is f(H) = [H W₀ ‖ P H W₁ ‖ P² H W₂] + b, with P = sym(U + I).

Hidden layers are followed by batch normalisation, ReLU and dropout; a linear map turns the
last into logits. This is the network of LINKX's authors, not the original with its learned
average of output blocks. The bias is added after propagation, as in PyG's `MixHopConv`.
"""

import torch
from torch import Tensor, nn

from dhgnn_cli.models.base import Output
from dhgnn_cli.models.baselines._layers import Input
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Baseline
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix, activate
from dhgnn_cli.settings import Depth, Width

ABOUT = About(
    title="MixHop",
    family="High-order neighbour mixing",
    citation="ICML 2019; github.com/samihaija/mixhop",
)


class MixHopSettings(GraphSettings):
    hidden: Width = 32
    """Columns for each power."""
    hops: Depth = 2


class Powers(nn.Module):
    def __init__(self, inputs: int, width: int, hops: int) -> None:
        super().__init__()
        self.width, self.hops = width, hops
        self.project = Linear(inputs, (hops + 1) * width, bias=False)
        self.bias = nn.Parameter(torch.zeros((hops + 1) * width))

    def forward(self, operator: SparseMatrix, h: Input) -> Tensor:
        rest = self.project(h)
        parts = []
        for _ in range(self.hops):
            done, rest = rest.tensor_split([self.width], dim=1)
            parts.append(done)
            rest = operator @ rest
        return torch.cat([*parts, rest], dim=1) + self.bias


class MixHop(Baseline):
    schema = MixHopSettings
    reads_strengths = True
    space = Baseline.space | {"hidden": [8, 16, 32], "layers": [2, 3]}

    def __init__(self, settings: MixHopSettings, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        powers = settings.hops + 1
        widths = [settings.hidden] * (settings.layers - 1) + [outputs]
        inputs = [view.width] + [powers * width for width in widths[:-1]]
        self.layers = nn.ModuleList(
            Powers(*sizes, settings.hops) for sizes in zip(inputs, widths, strict=True)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in inputs[1:])
        self.head = Linear(powers * outputs, outputs)

    def forward(self, view: View) -> Output:
        s = self.settings
        operator = view.operator(s.direction, "sym", "add")
        h = self.layers[0](operator, self.features(view))
        for norm, layer in zip(self.norms, self.layers[1:], strict=True):
            h = layer(operator, activate(norm(h), relu=True, rate=self.rate))
        return Output(self.head(h), embedding=h)


MODEL = MixHop
