"""What is measured by hop for each kind of label. Standard library only, for `report`."""

from typing import Any

MOST_HOPS = 64
MEASURE_TITLES = {"class": "Homophily", "number": "Rank correlation", "multi": "Jaccard overlap"}


def label_kind(result: dict[str, Any]) -> str:
    """Results that were stored without one are about classes."""
    return str(result.get("label_kind", "class"))


def directions(result: dict[str, Any]) -> list[str]:
    return ["forward", "backward"] if result["directed"] else ["forward"]


def has_ratios(result: dict[str, Any]) -> bool:
    """Whether the labels gave anything to show by hop."""
    if label_kind(result) == "class":
        return result["measures"]["edge"] is not None
    return any(row["ratio"] is not None for row in result["forward"] + result["backward"])


def labels_tell(result: dict[str, Any]) -> bool:
    """Whether they say how alike neighbours are, which a single class does not."""
    if label_kind(result) == "class":
        return result["measures"]["adjusted"] is not None
    return result["forward"][0]["ratio"] is not None
