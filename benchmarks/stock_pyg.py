"""The baselines that stock PyTorch Geometric layers can express, to time ours against.

Each class takes the constructor and settings of the model it stands for, and the tests check that
the two give the same values. PyG gets its fast path: operators built once, as CSR tensors.
"""

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as pyg

from dhgnn_cli.models.base import Model, Output
from dhgnn_cli.models.baselines import digcn, dir_gnn, g2, gat, gcn, linkx, mlp
from dhgnn_cli.models.baselines._layers import layer_widths


class Stock(Model):
    def features(self, view):
        def build():
            x = view.feature_matrix(self.settings.normalise_features)
            return view.tensor(x.toarray() if sp.issparse(x) else x)

        return view.memo(("stock x", self.settings.normalise_features), build, edges=False)

    def csr(self, view, build, *arguments):
        """`build(*arguments)` as a torch tensor, in which row v lists the nodes that v reads."""

        def convert():
            matrix = build(*arguments).sorted_indices()
            arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
            return torch.sparse_csr_tensor(
                *arrays, matrix.shape, dtype=torch.float32, device=view.device
            )

        return view.memo(("stock", build.__name__, arguments), convert)

    def edge_index(self, view, direction, loops="keep"):
        def build():
            readers, sources = view.matrix(direction, loops=loops).nonzero()
            return torch.as_tensor(np.stack([sources, readers]), device=view.device).long()

        return view.memo(("stock edges", direction, loops), build)

    def drop(self, h):
        return F.dropout(h, self.settings.dropout, self.training)


class MLP(Stock):
    schema = mlp.MLP.schema

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        widths = [view.width, *[settings.hidden] * (settings.layers - 1), outputs]
        self.network = pyg.MLP(widths, dropout=settings.dropout, act="elu", norm=None)

    def forward(self, view):
        return Output(self.network(self.drop(self.features(view))))


class GCN(Stock):
    schema = gcn.GCN.schema

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        self.network = pyg.GCN(
            view.width, settings.hidden, settings.layers, outputs, settings.dropout, normalize=False
        )

    def operator(self, view):
        return self.csr(view, view.matrix, self.settings.direction, "sym", "plus")

    def forward(self, view):
        return Output(self.network(self.features(view), self.operator(view)))


class DiGCN(GCN):
    schema = digcn.DiGCN.schema

    def __init__(self, settings, view, outputs):
        if settings.inception:
            raise ValueError("PyG has no inception block.")
        super().__init__(settings, view, outputs)

    def operator(self, view):
        return self.csr(view, digcn.first_order, view, self.settings.alpha)


class GAT(Stock):
    schema = gat.GAT.schema

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        widths = layer_widths(
            view.width, settings.hidden * settings.heads, outputs, settings.layers
        )
        heads = [settings.heads] * (settings.layers - 1) + [1]
        options = {"dropout": settings.attention_dropout, "add_self_loops": False, "bias": False}
        self.layers = nn.ModuleList(
            pyg.GATConv(inputs, width // count, count, **options)
            for (inputs, width), count in zip(widths, heads, strict=True)
        )

    def forward(self, view):
        h, edges = self.features(view), self.edge_index(view, self.settings.direction, "add")
        for layer in self.layers[:-1]:
            h = F.elu(layer(self.drop(h), edges))
        return Output(self.layers[-1](self.drop(h), edges))


class LINKX(Stock):
    schema = linkx.LINKX.schema
    tied_to_graph = True

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        depths = settings.layers, settings.adj_layers, settings.feature_layers
        self.network = pyg.LINKX(
            view.nodes, view.width, settings.hidden, outputs, *depths, settings.dropout
        )

    def forward(self, view):
        rows = self.csr(view, view.matrix, self.settings.direction)
        return Output(self.network(self.features(view), rows))


class G2(Stock):
    schema = g2.G2.schema

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        self.embed = nn.Linear(view.width, settings.hidden)
        self.convolution = pyg.SAGEConv(settings.hidden, settings.hidden)
        self.mean = pyg.MeanAggregation()
        self.readout = nn.Linear(settings.hidden, outputs)

    def forward(self, view):
        settings = self.settings
        edges = self.csr(view, view.matrix, settings.direction)
        sources, readers = self.edge_index(view, settings.gate_direction)
        h = self.embed(F.dropout(self.features(view), settings.input_dropout, self.training)).relu()
        for _ in range(settings.layers):
            g = self.convolution(h, edges).relu()
            gaps = (g.index_select(0, readers) - g.index_select(0, sources)).abs()
            h = h.lerp(g, self.mean(gaps**settings.exponent, readers, dim_size=view.nodes).tanh())
        return Output(self.readout(self.drop(h)))


class DirGNN(Stock):
    """PyG's DirGNNConv scales a GCN's edges differently, so each direction is a GCNConv."""

    schema = dir_gnn.DirGNN.schema

    def __init__(self, settings, view, outputs):
        super().__init__(settings, view, outputs)
        hidden, self.sage = settings.hidden, settings.convolution == "sage"
        shares = {"out": settings.alpha, "in": 1 - settings.alpha}
        self.shares = {direction: share for direction, share in shares.items() if share}
        widths = layer_widths(view.width, hidden, hidden, settings.layers)
        self.layers = nn.ModuleList(
            nn.ModuleDict(
                {way: pyg.GCNConv(*pair, normalize=False) for way in self.shares}
                | ({"ego": nn.Linear(*pair)} if self.sage else {})
            )
            for pair in widths
        )
        self.jump = pyg.JumpingKnowledge(settings.readout)
        joined = settings.layers if settings.readout == "cat" else 1
        self.readout = nn.Linear(joined * hidden, outputs)

    def forward(self, view):
        h, states, scaling = self.features(view), [], "mean" if self.sage else "dir"
        for layer in self.layers:
            total = layer["ego"](h) if self.sage else 0
            for way, share in self.shares.items():
                total = total + share * layer[way](h, self.csr(view, view.matrix, way, scaling))
            h = self.drop(total.relu())
            h = F.normalize(h) if self.settings.norm == "unit" else h
            states.append(h)
        return Output(self.readout(self.jump(states)))


STOCK = {
    "mlp": MLP,
    "gcn": GCN,
    "gat": GAT,
    "linkx": LINKX,
    "g2": G2,
    "digcn": DiGCN,
    "dir-gnn": DirGNN,
}
