"""Learning on directed, heterophilic graphs.

>>> import dhgnn_cli as dhgnn
>>> graph = dhgnn.from_tables("edges.csv", "nodes.csv", label="role")
>>> dhgnn.fit(graph, splits="0-2").predict()
"""

import importlib
from typing import TYPE_CHECKING, Any

from dhgnn_cli.version import __version__

if TYPE_CHECKING:
    from dhgnn_cli.api.fitting import fit
    from dhgnn_cli.api.graphs import from_networkx, from_tables, load, save
    from dhgnn_cli.api.measuring import Homophily, homophily
    from dhgnn_cli.api.result import Member, Result, Summary
    from dhgnn_cli.data.graph import Graph
    from dhgnn_cli.data.pyg import from_pyg, to_pyg
    from dhgnn_cli.errors import UserError

__all__ = [
    "Graph",
    "Homophily",
    "Member",
    "Result",
    "Summary",
    "UserError",
    "__version__",
    "fit",
    "from_networkx",
    "from_pyg",
    "from_tables",
    "homophily",
    "load",
    "save",
    "to_pyg",
]

# Each name is imported when it is first used, so that the command line starts at once.
_MODULES = {
    "api.fitting": ("fit",),
    "api.graphs": ("from_networkx", "from_tables", "load", "save"),
    "api.measuring": ("Homophily", "homophily"),
    "api.result": ("Member", "Result", "Summary"),
    "data.graph": ("Graph",),
    "data.pyg": ("from_pyg", "to_pyg"),
    "errors": ("UserError",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
