"""What `fit` returns."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from dhgnn_cli.api.graphs import check_graph
from dhgnn_cli.api.keywords import in_keywords
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.experiments.choice import run_by_id
from dhgnn_cli.experiments.predict import check_wanted, predict
from dhgnn_cli.experiments.reasons import explain_node
from dhgnn_cli.experiments.worth import explain_run
from dhgnn_cli.export import frame
from dhgnn_cli.metrics import METRICS
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.models.user_source import UserModel
from dhgnn_cli.runs.restore import Restored, restore
from dhgnn_cli.store import RunRecord, Store
from dhgnn_cli.tasks.base import Wanted

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Summary:
    """A score over splits. The deviation is the population's."""

    mean: float
    std: float


@dataclass(frozen=True)
class Member:
    """A model in a stack: its mean weight, and its own scores."""

    weight: float
    val: dict[str, Summary]
    test: dict[str, Summary]


@dataclass(frozen=True, repr=False)
class Result:
    """The runs of one recipe over splits.

    Attributes:
        model: The model's name.
        metric: The key of `val` that stopped training.
        val: Each metric on the validation sets.
        test: Each metric on the test sets, such as `test["accuracy"].mean`.
        references: Test scores to compare with, such as the majority class's.
        members: Of a stack, by name.
        settings: Every setting, as resolved.
        runs: A record per split.
        document: All that `dhgnn train --json` prints.
    """

    model: str
    metric: str
    val: dict[str, Summary]
    test: dict[str, Summary]
    references: dict[str, dict[str, Summary]]
    members: dict[str, Member]
    settings: dict[str, Any]
    runs: list[RunRecord]
    document: dict[str, Any]
    graph: Graph
    _store: Store = field(compare=False)
    _context: Context = field(compare=False)
    _user_model: UserModel | None = field(compare=False)

    @classmethod
    def of(cls, document: dict[str, Any], graph: Graph, store: Store, *how: Any) -> Self:
        members = document.get("members", {}).items()
        return cls(
            document["model"],
            document["metric"],
            _typed(document["val"]),
            _typed(document["test"]),
            {name: _typed(scores) for name, scores in document["references"].items()},
            {n: Member(m["weight"], _typed(m["val"]), _typed(m["test"])) for n, m in members},
            document["settings"],
            [run_by_id(store, run["id"]) for run in document["runs"]],
            document,
            graph,
            store,
            *how,
        )

    def __repr__(self) -> str:
        scores = ", ".join(f"{m} {METRICS[m].text(s.mean)}" for m, s in self.test.items())
        return f"<Result of {self.model} on {self.graph.name}: test {scores}>"

    @in_keywords()
    def predict(
        self,
        graph: Graph | None = None,
        *,
        average: bool = False,
        probabilities: bool = False,
        rank: str | None = None,
        pairs: Any = None,
        top_k: int | None = None,
        embeddings: bool = False,
    ) -> "pandas.DataFrame":
        """The table that `dhgnn predict` writes, from the lowest split's run.

        Args:
            graph: A newer version of the graph, with the same columns. By default the one fitted.
            average: Average the runs of all the splits.
            probabilities: Add a column `p_CLASS` for each class.
            rank: List the unlabelled nodes alone, likeliest of this class first.
            pairs: For links: a path or a table of source and target ids to score.
            top_k: For links: how many new ones to propose per node. By default 10.
            embeddings: Give the nodes' vectors instead.

        Example:
            >>> result.predict().sort_values("confidence").head()
        """
        wanted = Wanted(
            pairs, top_k, embeddings, probabilities, None if rank is None else str(rank)
        )
        check_wanted(wanted, average)
        graph, runs = self._restored(graph, average)
        return frame(predict(graph, runs, wanted))

    @in_keywords()
    def explain(self, id: Any = None, graph: Graph | None = None) -> dict[str, Any]:
        """The document that `dhgnn explain --json` prints, for the lowest split's run.

        Args:
            id: A node whose prediction to explain. Without it, what each input is worth.
            graph: With `id`, a newer version of the graph.

        Example:
            >>> pandas.DataFrame(result.explain()["inputs"])
        """
        graph, (run,) = self._restored(graph, every=False)
        if id is None:
            return explain_run(graph, run).result
        return explain_node(graph, run.final(), str(id))

    def _restored(self, graph: Graph | None, every: bool) -> tuple[Graph, list[Restored]]:
        if graph is not None:
            # Passing it here says that it is a version of the same data.
            graph = replace(check_graph(graph), name=self.graph.name, path=self.graph.path)
        graph, records = graph or self.graph, self.runs if every else self.runs[:1]
        return graph, [
            restore(self._store, record, graph, self._context, self._user_model)
            for record in records
        ]


def _typed(scores: dict[str, dict[str, float]]) -> dict[str, Summary]:
    return {metric: Summary(**summary) for metric, summary in scores.items()}
