"""What each score means. Standard library only, so that `report` starts at once."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    title: str
    higher_is_better: bool = True
    percent: bool = True
    """If not, it is in the label's own units."""

    def merit(self, value: float) -> float:
        """The value, turned so that more is better."""
        return value if self.higher_is_better else -value

    def text(self, value: float) -> str:
        return f"{value:z.2f}" if self.percent or abs(value) >= 10 else f"{value:.4g}"


METRICS = {
    "accuracy": Metric("Accuracy"),
    "macro_f1": Metric("Macro F1"),
    "micro_f1": Metric("Micro F1"),
    "node_f1": Metric("F1 per node"),
    "auc": Metric("AUC"),
    "ap": Metric("AP"),
    "mrr": Metric("MRR"),
    "hits@100": Metric("Hits@100"),
    "hard_mrr": Metric("Hard MRR"),
    "direction_accuracy": Metric("Direction"),
    "one_way_auc": Metric("One-way AUC"),
    "r2": Metric("R²"),
    "log_r2": Metric("R² of the log"),
    "mae": Metric("MAE", higher_is_better=False, percent=False),
    "rmse": Metric("RMSE", higher_is_better=False, percent=False),
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def graph_adds_sentence(gain: dict[str, Any], metric: str) -> str:
    doubt = ", so it may add nothing" * (gain["low"] <= 0)
    return (
        f"The graph adds {gain['mean']:z.1f} points of {metric} to the best model without it,"
        f" {gain['model']} (95% interval {gain['low']:z.1f} to {gain['high']:z.1f}{doubt})."
    )
