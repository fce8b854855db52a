"""Z_r = D^-½ A_r D^-½ drop(H) W_r for nine relations r, with D the degrees of all together.

Hidden layers give ReLU([Z₁ ‖ … ‖ Z₉]) and the last the mean of its Z_r. The graph is drawn in
the plane; edges, and as many of the closest pairs, are each split by quadrant; the ninth
relation is the self-loop. The authors ship finished relations and no code to build them, so
these differ: the drawing is Isomap from 64 landmarks, and a close pair that is also an edge
counts as an edge. The relations share one dropout mask, and the learning rate is constant.
At most 5 million nodes and edges together.
"""

from torch import Tensor, nn

from dhgnn_cli.data.operators import Direction
from dhgnn_cli.models.baselines._geometry import RELATIONS, geometric_operator
from dhgnn_cli.models.baselines._layers import Input
from dhgnn_cli.models.baselines._settings import GraphSettings
from dhgnn_cli.models.baselines._stack import Stack
from dhgnn_cli.models.registry import About
from dhgnn_cli.models.view import View
from dhgnn_cli.ops import Linear, SparseMatrix
from dhgnn_cli.settings import NonNegative, Width

ABOUT = About(
    title="Geom-GCN",
    family="Potential neighbour discovery",
    citation="ICLR 2020; github.com/graphdml-uiuc-jlu/geom-gcn",
)


class GeomSettings(GraphSettings):
    hidden: Width = 32
    """Columns for each of the nine relations."""
    weight_decay: NonNegative = 5e-5


def operator(view: View, direction: Direction) -> SparseMatrix:
    return view.memo(
        ("geom-gcn", direction),
        lambda: SparseMatrix.from_scipy(geometric_operator(view, direction), view.device),
    )


class GeometricLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int, direction: Direction, last: bool) -> None:
        super().__init__()
        self.direction, self.last = direction, last
        self.project = Linear(inputs, RELATIONS * outputs if last else outputs, bias=False)
        for kernel in self.project.weight.detach().chunk(RELATIONS, dim=1):
            nn.init.xavier_uniform_(kernel)

    def forward(self, h: Input, view: View) -> Tensor:
        z = operator(view, self.direction) @ self.project(h).view(view.nodes * RELATIONS, -1)
        z = z.view(view.nodes, RELATIONS, -1)
        return z.mean(1) if self.last else z.flatten(1)


class GeomGCN(Stack):
    schema = GeomSettings
    space = Stack.space | {"hidden": [16, 32, 48]}
    costly_view = True
    drops_features = True

    def __init__(self, settings: GeomSettings, view: View, outputs: int) -> None:
        # First, so that too large a graph is refused before any other work.
        operator(view, settings.direction)
        super().__init__(settings, view, outputs)

    def inner_width(self) -> int:
        return RELATIONS * self.settings.hidden

    def layer(self, inputs: int, outputs: int, last: bool) -> nn.Module:
        return GeometricLayer(inputs, outputs, self.settings.direction, last)


MODEL = GeomGCN
