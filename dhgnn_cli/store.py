"""The runs folder: one JSON file per finished run or analysis, and the runs' weights.

A record is written last and atomically, so its presence means that the run finished. That gives
resuming and parallel writers without a database.
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dhgnn_cli.files import write_text

FORMAT = 1

Scores = dict[str, float]
"""Metric name to value, in percent."""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def slug(*parts: str) -> str:
    """A safe file name that still tells two different sets of parts apart."""
    text = "-".join(parts)
    safe = re.sub(r"[^a-z0-9-]+", "-", text.lower()).strip("-")[:80]
    return safe if safe == text else f"{safe}-{digest(parts)[:6]}"


@dataclass(frozen=True)
class RunRecord:
    id: str
    dataset: str
    data_hash: str
    statistics: dict[str, Any]
    """`Graph.statistics()`."""
    task: str
    protocol: str
    """Node task: `given` or `random` splits. Link task: `standard` or `dirlinkbench`."""
    model: str
    revision: int
    """Of the model's mathematics."""
    recipe: str
    """A shipped name such as `paper`, `tuned` or `auto`; for a file, its stem and `.yaml`."""
    overrides: dict[str, Any]
    """The settings that `--set`, an ablation or a sweep changed in that recipe."""
    settings: dict[str, Any]
    """Every resolved setting."""
    departures: list[str]
    """The settings that depart from the model's paper."""
    split: int
    split_hash: str
    seed: int
    ensemble: int
    """How many models' probabilities were averaged."""
    metric: str
    """The key of `val` that stopped training and that selects among recipes."""
    val: Scores
    test: Scores
    best_epoch: int
    epochs: int
    epoch_ms: float
    seconds: float
    created: str
    """UTC, ISO 8601."""
    environment: dict[str, Any]
    """`device`, `threads`, and package versions."""
    branches: Scores = field(default_factory=dict)
    """The validation `metric` of each of the model's branches."""
    references: dict[str, Scores] = field(default_factory=dict)
    """Test scores of untrained scorers on the same split: link heuristics, the majority class."""
    calibration: dict[str, float] = field(default_factory=dict)
    """Fitted on validation data: `temperature` for nodes, `threshold` for links."""
    format: int = FORMAT

    @property
    def group(self) -> str:
        """Runs may be pooled only if this is equal: they then differ in split and seed alone."""
        parts = (self.dataset, self.data_hash, self.task, self.protocol, self.model)
        return digest([*parts, self.revision, self.settings, self.ensemble])


@dataclass(frozen=True)
class Analysis:
    """The result of `homophily`, `tune`, `ablate`, `sweep` or `gates`."""

    kind: str
    name: str
    """From `slug`; a later analysis of the same kind and name replaces the earlier one."""
    result: dict[str, Any]
    format: int = FORMAT


@dataclass
class Store:
    root: Path
    damaged: dict[Path, str] = field(default_factory=dict)
    """Files skipped while reading, with the reason."""

    def record_path(self, run_id: str) -> Path:
        return self.root / "records" / f"{run_id}.json"

    def weights_path(self, run_id: str) -> Path:
        return self.root / "weights" / f"{run_id}.safetensors"

    def figure_stem(self, analysis: Analysis) -> Path:
        return self.root / "figures" / f"{analysis.kind}-{analysis.name}"

    def save_record(self, record: RunRecord) -> None:
        self._write(self.record_path(record.id), record)

    def save_analysis(self, analysis: Analysis) -> None:
        self._write(self.root / "analyses" / f"{analysis.kind}-{analysis.name}.json", analysis)

    def record(self, run_id: str) -> RunRecord | None:
        path = self.record_path(run_id)
        return self._read(path, RunRecord) if path.exists() else None

    def records(self) -> list[RunRecord]:
        """Oldest first."""
        found = (self._read(path, RunRecord) for path in self.root.glob("records/*.json"))
        return sorted(filter(None, found), key=lambda record: (str(record.created), str(record.id)))

    def analyses(self, kind: str | None = None) -> list[Analysis]:
        paths = sorted(self.root.glob(f"analyses/{kind or '*'}-*.json"))
        return list(filter(None, (self._read(path, Analysis) for path in paths)))

    def note_trained(self, run_ids: list[str]) -> None:
        """`train` gave these runs. Appending is safe beside another command."""
        with (self.root / "trained.txt").open("a", encoding="utf-8") as file:
            file.write("".join(f"{run_id}\n" for run_id in run_ids))

    def trained_order(self) -> list[str]:
        path = self.root / "trained.txt"
        return path.read_text(encoding="utf-8").split() if path.exists() else []

    def _write(self, path: Path, content: RunRecord | Analysis) -> None:
        write_text(path, json.dumps(asdict(content), allow_nan=False) + "\n")

    def _read(self, path: Path, kind: type) -> Any:
        try:
            content = json.loads(path.read_text(encoding="utf-8"))
            if content["format"] > FORMAT:
                raise ValueError("written by a newer release of dhgnn")
            return kind(**content)
        except (OSError, ValueError, TypeError, KeyError) as error:
            self.damaged[path] = str(error)
            return None
