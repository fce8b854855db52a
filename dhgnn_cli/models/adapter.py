"""An ordinary PyG module, `Net(in_channels, out_channels, **settings)`, as one of our models."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic
import torch
from torch import Tensor, nn

from dhgnn_cli.data.edges import edge_list
from dhgnn_cli.errors import UserError, describe_failure
from dhgnn_cli.models.base import Model, Output
from dhgnn_cli.models.view import View
from dhgnn_cli.settings import Schema, Settings

# Settings of the architecture, which mean nothing to a class whose signature lacks them.
SHAPE = ("hidden", "layers", "dropout")
SCALARS = (bool, int, float, str)
FORM = "Write Net(in_channels, out_channels, …) with forward(x, edge_index)."


class Adapter(Model):
    replayable = False
    densifies = True
    module: ClassVar[Any]
    title: ClassVar[str]
    named: ClassVar[list[str]]
    """The settings that the module's signature names."""

    def __init__(self, settings: Any, view: View, outputs: int) -> None:
        super().__init__(settings, view, outputs)
        self._outputs = outputs
        with self._users_code():
            own = {key: getattr(settings, key) for key in self.named}
            self.net = self.module(view.width, outputs, **own)
        if any(map(nn.parameter.is_lazy, self.parameters())):
            # Layers of input width -1 make their weights in their first pass.
            with torch.no_grad():
                self.to(view.device).eval()(view)
        if not list(self.parameters()):
            raise UserError(f"{self.title} has no weights to train.")

    @classmethod
    def least_bytes(cls, settings: Any, nodes: int, device: torch.device) -> int:
        return 0

    def forward(self, view: View) -> Output:
        x = view.memo("dense x", lambda: _dense(view), edges=False)
        # Sources in row 0, so that PyG's messages run along the edges.
        edges = view.memo(
            "edge index",
            lambda: torch.as_tensor(edge_list(view.adjacency).astype(np.int64), device=view.device),
        )
        self._forget_cached_graph()
        with self._users_code():
            # A module that works in place must not change the next epoch's features.
            values = self.net(x.clone(), edges)
        if not isinstance(values, Tensor) or values.shape != (view.nodes, self._outputs):
            found = tuple(values.shape) if isinstance(values, Tensor) else type(values).__name__
            raise UserError(
                f"{self.title} returned {found}, and not ({view.nodes}, {self._outputs}).",
                "Return one tensor, with a row per node and out_channels columns.",
            )
        return Output(values.float())

    def _forget_cached_graph(self) -> None:
        """A layer with `cached=True` would go on using edges that a later view hides."""
        for layer in self.net.modules():
            for name in [name for name in vars(layer) if name.startswith("_cached_")]:
                setattr(layer, name, None)

    @contextmanager
    def _users_code(self) -> Iterator[None]:
        try:
            yield
        except (MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:
            path = inspect.unwrap(self.module.forward).__code__.co_filename
            raise UserError(f"{self.title} failed: {describe_failure(error, path)}") from error


def _dense(view: View) -> Tensor:
    features = view.features
    dense = features if isinstance(features, np.ndarray) else features.toarray()
    return torch.tensor(dense, dtype=torch.float32, device=view.device)


def adapted(module: Any, title: str) -> type[Adapter]:
    if not (isinstance(module, type) and issubclass(module, nn.Module)):
        raise UserError(f"{title} is not a subclass of torch.nn.Module.", FORM)
    parameters = list(inspect.signature(module).parameters.values())
    if len(parameters) < 2:
        raise UserError(f"{title} does not take its input and output widths.", FORM)
    named = [p for p in parameters[2:] if _is_setting(p)]
    fields: dict[str, Any] = {
        key: (spec.rebuild_annotation(), spec.default)
        for key, spec in Settings.model_fields.items()
        if key not in SHAPE or key in (p.name for p in named)
    }
    for parameter in named:
        fields[parameter.name] = _field(parameter, fields.get(parameter.name))
    space = {key: form for key, form in Model.space.items() if key in fields}
    attributes = {
        "module": module,
        "title": title,
        "named": [parameter.name for parameter in named],
        "schema": pydantic.create_model("Settings", __base__=Schema, **fields),
        "space": space | dict(getattr(module, "space", {})),
    }
    return type(module.__name__, (Adapter,), attributes)


def _is_setting(parameter: inspect.Parameter) -> bool:
    """A parameter whose default is an object, such as an activation, keeps it."""
    by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    default = parameter.default
    return by_name and (default is parameter.empty or default is None or type(default) in SCALARS)


def _field(parameter: inspect.Parameter, ours: tuple[Any, Any] | None) -> tuple[Any, Any]:
    default = parameter.default
    if ours is not None and default is not None:
        return ours[0], ours[1] if default is parameter.empty else default
    annotation = parameter.annotation
    kind: Any = next((s for s in SCALARS if annotation in (s, s.__name__)), type(default))
    if kind not in SCALARS:
        # Text from the command line becomes the first of these that it can be read as.
        kind = Annotated[int | float | bool | str, pydantic.Field(union_mode="left_to_right")]
    elif kind is int and annotation is parameter.empty:
        kind = Annotated[int | float, pydantic.Field(union_mode="left_to_right")]
    return (
        kind | None if default is None else kind
    ), ... if default is parameter.empty else default
