"""A sentence or two on what a homophily profile suggests. The thresholds are rules of thumb."""

from itertools import pairwise
from typing import Any

from dhgnn_cli.analysis.hops import Row

HOMOPHILIC = 0.5
MILDLY_HOMOPHILIC = 0.15
INFORMATIVE = 0.1
NOTABLE_GAP = 0.02
FEWEST_NODES = 30


def verdict(result: dict[str, Any]) -> list[str]:
    if result["measures"]["adjusted"] is None:
        return [_without_classes(result["feature_similarity"])]
    findings = [found for found in (_direction(result), _rise(result)) if found]
    return [_mixing(result["measures"]), *findings]


def _mixing(measures: dict[str, float]) -> str:
    adjusted, informativeness = measures["adjusted"], measures["informativeness"]
    score = f"(adjusted homophily {adjusted:.2f})"
    if adjusted >= HOMOPHILIC:
        return f"The graph is homophilic {score}: averaging neighbours should work well."
    kind = "mildly homophilic" if adjusted >= MILDLY_HOMOPHILIC else "heterophilic"
    link, amount = ("but", "something") if informativeness >= INFORMATIVE else ("and", "little")
    return (
        f"The graph is {kind} {score}, {link} one neighbour's class says {amount} about a node's"
        f" own (informativeness {informativeness:.2f})."
    )


def _direction(result: dict[str, Any]) -> str:
    if not result["directed"]:
        return ""
    gap, hop, higher = max(
        (_lead(one, other), one["hop"], name)
        for name, opposite in (("forward", "backward"), ("backward", "forward"))
        for one, other in zip(result[name], result[opposite], strict=True)
    )
    if gap < NOTABLE_GAP:
        return ""
    return (
        f"The directions differ: at hop {hop} the {higher} ratio is higher by {gap:.2f}, so a"
        " model may gain from keeping them apart."
    )


def _rise(result: dict[str, Any]) -> str:
    rises = [
        (_lead(far, near), far["hop"], name)
        for name in ("forward", "backward")
        for near, far in pairwise(result[name])
    ]
    gap, hop, name = max(rises, default=(0, 0, ""))
    if gap < NOTABLE_GAP:
        return ""
    ratio = f"the {name} ratio" if result["directed"] else "the ratio"
    return (
        f"Homophily does not simply fade with distance: {ratio} rises by {gap:.2f} from hop"
        f" {hop - 1} to hop {hop}."
    )


def _lead(one: Row, other: Row) -> float:
    """How far `one` is above `other`; zero if too few nodes or the sampling could explain it."""
    if min(one["nodes"], other["nodes"]) < FEWEST_NODES:
        return 0
    if min(one["interval"] or [one["ratio"]]) <= max(other["interval"] or [other["ratio"]]):
        return 0
    return float(one["ratio"] - other["ratio"])


def _without_classes(similarity: dict[str, Any] | None) -> str:
    if not similarity or similarity["forward"][0]["ratio"] is None:
        return "The edges reach neither two classes nor features, so there is little to compare."
    near, chance = similarity["forward"][0]["ratio"], similarity["random_pairs"]
    relation = "more alike than" if near > chance else "less alike than"
    if abs(near - chance) < NOTABLE_GAP:
        relation = "about as alike as"
    return (
        f"By their features, neighbours are {relation} random pairs"
        f" (cosine {near:.2f} against {chance:.2f})."
    )
