"""What is to be trained, and the id that says whether it already was."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dhgnn_cli.data.format1 import without_values
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.store import RunRecord, digest, final_id
from dhgnn_cli.tasks.registry import TASKS


@dataclass(frozen=True)
class Job:
    graph: Graph
    recipe: Recipe
    split: int
    seed: int = 0
    ensemble: int = 1
    device: str | None = None
    threads: int | None = None
    """None leaves the device or the threads to the machine that takes the job."""
    checkpoints: Path | None = None
    """A folder for the state of a long training."""
    leaves_checkpoint: bool = False
    """See `Context`."""
    final: bool = False
    """Train on the test nodes too, for `predict` alone."""
    finished: dict[str, tuple[RunRecord, dict[str, Any]]] = field(default_factory=dict)
    """For a stack: each member's run, and its answers."""
    left_out: dict[str, str] = field(default_factory=dict)
    """For a stack: the members that could not be trained, each with the reason."""

    @property
    def id(self) -> str:
        """The one definition of a run's identity. What a release adds is absent by default."""
        if self.final:
            return final_id(replace(self, final=False).id)
        graph, recipe, task = self.graph, self.recipe, TASKS[self.recipe.task]
        model = [recipe.model, recipe.revision, recipe.name, recipe.identity]
        data = [graph.name, graph.hash, graph.metric, graph.class_names, recipe.task]
        # Equal features under other column names or units need weights that record those.
        more: list[Any] = [without_values(graph.encoding), recipe.source]
        more += [task.marks(graph, self.split), [job.id for job in self.members.values()]]
        rest = [task.revision(graph), *filter(None, more), self.split, self.seed, self.ensemble]
        return digest([*model, *data, *rest])

    def checkpoint(self, copy: int = 0) -> Path | None:
        return self.checkpoints and self.checkpoints / f"{self.id}-{copy}.safetensors"

    @property
    def members(self) -> dict[str, "Job"]:
        """A network takes too long for what a final fit would add, so it keeps its first."""
        return {
            name: replace(self, recipe=own, final=self.final and not own.is_network)
            for name, own in self.recipe.members.items()
        }
