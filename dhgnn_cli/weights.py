"""Named arrays with JSON notes, in safetensors: what a run learnt, predicted or had reached."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from dhgnn_cli.errors import UserError
from dhgnn_cli.files import checksum, replacing

FORMAT = 2


@dataclass(frozen=True)
class Weights:
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)

    def with_parts(self, parts: Mapping[str, "Weights"]) -> "Weights":
        """These and the parts' together, such that `part` gives each back."""
        arrays = {f"{n}.{key}": a for n, part in parts.items() for key, a in part.arrays.items()}
        notes = {name: part.notes for name, part in parts.items()}
        return Weights(self.arrays | arrays, self.notes | notes)

    def part(self, name: str) -> "Weights":
        own = (key for key in self.arrays if key.startswith(f"{name}."))
        arrays = {key.removeprefix(f"{name}."): self.arrays[key] for key in own}
        return Weights(arrays, self.notes.get(name, {}))

    def checksum(self) -> str:
        return _checksum(json.dumps(self.notes), dict(sorted(self.arrays.items())))


def save_weights(path: Path, weights: Weights) -> None:
    arrays = {name: np.asarray(weights.arrays[name], order="C") for name in sorted(weights.arrays)}
    notes = json.dumps(weights.notes)
    metadata = {"format": str(FORMAT), "notes": notes, "checksum": _checksum(notes, arrays)}
    with replacing(path) as draft:
        try:
            save_file(arrays, draft, metadata)
        except SafetensorError as error:
            raise OSError(f"Cannot write {path}: {error}") from error


def load_weights(path: Path) -> Weights:
    with _opened(path) as (file, metadata):
        arrays = {name: file.get_tensor(name) for name in sorted(file.keys())}
        checked = metadata["format"] != "1" or "checksum" in metadata
        if checked and metadata["checksum"] != _checksum(metadata["notes"], arrays):
            raise ValueError("it is damaged, as its checksum does not match")
        return Weights(arrays, json.loads(metadata["notes"]))


def load_notes(path: Path) -> dict[str, Any]:
    """Without reading the arrays, and so without the checksum."""
    with _opened(path) as (_, metadata):
        return dict(json.loads(metadata["notes"]))


def _checksum(notes: str, arrays: dict[str, np.ndarray]) -> str:
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    return checksum([notes, layout], arrays.values())


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, str]]]:
    try:
        with safe_open(path, "numpy") as file:
            if int(file.metadata()["format"]) > FORMAT:
                raise UserError(f"{path} was written by a newer release.", "Upgrade dhgnn.")
            yield file, file.metadata()
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"Cannot read the weights {path}: {error}.",
            "Delete that file and run `dhgnn train` again.",
        ) from None
