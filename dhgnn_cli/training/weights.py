"""A run's weights on disk, in safetensors, with what is needed to tell which graphs they fit."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from dhgnn_cli.analysis.heuristics import column_rarity
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.files import replacing
from dhgnn_cli.training.task import Learner

FORMAT = 1
RARITY = "column rarity"


@dataclass(frozen=True)
class Weights:
    arrays: dict[str, np.ndarray]
    """Named `<ensemble member>.<name in the learner>`, and RARITY for imported features."""
    notes: dict[str, Any]
    """Of a finished run: `class_names`, `encoding`, `directed` and `tied_to_graph`."""


def kept_encoding(graph: Graph) -> dict[str, Any] | None:
    if graph.encoding is None:
        return None
    from dhgnn_cli.data.tables.encoding import without_values

    return without_values(graph.encoding)


def collect_weights(learners: list[Learner], graph: Graph) -> Weights:
    arrays = {
        f"{member}.{name}": tensor.cpu().contiguous().numpy()
        for member, learner in enumerate(learners)
        for name, tensor in learner.state_dict().items()
    }
    if graph.encoding is not None and graph.features.shape[1]:
        arrays[RARITY] = column_rarity(graph.features)
    notes = {
        "class_names": list(graph.class_names),
        "encoding": kept_encoding(graph),
        "directed": graph.directed,
        "tied_to_graph": learners[0].model.tied_to_graph,
    }
    return Weights(arrays, notes)


def save_weights(path: Path, weights: Weights) -> None:
    metadata = {"format": str(FORMAT), "notes": json.dumps(weights.notes)}
    with replacing(path) as draft:
        try:
            save_file(weights.arrays, draft, metadata)
        except SafetensorError as error:
            raise OSError(f"Cannot write {path}: {error}") from error


def load_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "numpy") as file:
            if int(file.metadata()["format"]) > FORMAT:
                raise UserError(f"{path} was written by a newer release.", "Upgrade dhgnn.")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return Weights(arrays, json.loads(file.metadata()["notes"]))
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise UserError(
            f"Cannot read the weights {path}: {error}",
            "Delete that file and run `dhgnn train` again.",
        ) from None
