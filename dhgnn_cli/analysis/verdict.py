"""A sentence or two on what a homophily profile suggests. The thresholds are rules of thumb."""

from itertools import pairwise
from typing import Any

from dhgnn_cli.analysis.estimates import HopRow
from dhgnn_cli.analysis.terms import labels_tell

HOMOPHILIC = 0.5
MILDLY_HOMOPHILIC = 0.15
INFORMATIVE = 0.1
NOTABLE_GAP = 0.02
FEWEST_NODES = 30
NOUNS = {"class": "ratio", "number": "correlation", "multi": "overlap"}


def verdict(result: dict[str, Any]) -> list[str]:
    if not labels_tell(result):
        return [_without_labels(result["feature_similarity"])]
    findings = [found for found in (_direction(result), _rise(result)) if found]
    opening = {"class": _mixing, "number": _correlation, "multi": _overlap}[result["label_kind"]]
    return [opening(result), *findings]


def _mixing(result: dict[str, Any]) -> str:
    measures = result["measures"]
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


def _correlation(result: dict[str, Any]) -> str:
    nearest = _nearest(result)
    return _likeness(nearest, "values", 0, f"rank correlation {nearest['ratio']:z.2f}")


def _overlap(result: dict[str, Any]) -> str:
    nearest, chance = _nearest(result), result["random_pairs"]
    figures = f"Jaccard overlap {nearest['ratio']:.2f}, against {chance:.2f} for random pairs"
    return _likeness(nearest, "labels", chance, figures)


def _nearest(result: dict[str, Any]) -> HopRow:
    """Hop 1, in the direction that lies further from chance."""
    rows = [row for row in (result["forward"][0], result["backward"][0]) if row["nodes"]]
    return max(rows, key=lambda row: abs(row["ratio"] - result["random_pairs"]))


def _likeness(nearest: HopRow, things: str, chance: float, figures: str) -> str:
    """Judged as adjusted homophily is: by the share of the way from chance to 1."""
    if nearest["nodes"] < FEWEST_NODES:
        return f"Too few labelled nodes have a labelled neighbour to judge by ({figures})."
    lead = (nearest["ratio"] - chance) / (1 - chance) if chance < 1 else 0
    if lead >= HOMOPHILIC:
        return f"Neighbours have like {things} ({figures}): averaging them should work well."
    if lead >= MILDLY_HOMOPHILIC:
        return f"Neighbours have somewhat like {things} ({figures})."
    if lead <= -MILDLY_HOMOPHILIC:
        return (
            f"Neighbours have unlike {things} ({figures}): keep a node apart from its neighbours."
        )
    return f"Neighbours' {things} are hardly more alike than those of any two nodes ({figures})."


def _direction(result: dict[str, Any]) -> str:
    if not result["directed"]:
        return ""
    gap, hop, higher = max(
        (_lead(one, other, result["label_kind"]), one["hop"], name)
        for name, opposite in (("forward", "backward"), ("backward", "forward"))
        for one, other in zip(result[name], result[opposite], strict=True)
    )
    if gap < NOTABLE_GAP:
        return ""
    noun = NOUNS[result["label_kind"]]
    return (
        f"The directions differ: at hop {hop} the {higher} {noun} is higher by {gap:.2f}, so a"
        " model may gain from keeping them apart."
    )


def _rise(result: dict[str, Any]) -> str:
    rises = [
        (_lead(far, near, result["label_kind"]), far["hop"], name)
        for name in ("forward", "backward")
        for near, far in pairwise(result[name])
        # A negative correlation that climbs to zero is fading.
        if result["label_kind"] == "class"
        or (far["ratio"] or 0) > result["random_pairs"] + NOTABLE_GAP
    ]
    gap, hop, name = max(rises, default=(0, 0, ""))
    if gap < NOTABLE_GAP:
        return ""
    noun = NOUNS[result["label_kind"]]
    ratio = f"the {name} {noun}" if result["directed"] else f"the {noun}"
    return (
        f"Homophily does not simply fade with distance: {ratio} rises by {gap:.2f} from hop"
        f" {hop - 1} to hop {hop}."
    )


def _lead(one: HopRow, other: HopRow, kind: str) -> float:
    """How far `one` is above `other`; zero if too few nodes or the sampling could explain it."""
    if (nodes := min(one["nodes"], other["nodes"])) < FEWEST_NODES:
        return 0
    if kind == "number" and one["ratio"] - other["ratio"] < _by_chance(nodes):
        return 0
    if min(one["interval"] or [one["ratio"]]) <= max(other["interval"] or [other["ratio"]]):
        return 0
    return float(one["ratio"] - other["ratio"])


def _by_chance(nodes: int) -> float:
    """Two standard errors of a correlation between unrelated values."""
    return float(2 / nodes**0.5)


def _without_labels(similarity: dict[str, Any] | None) -> str:
    if not similarity or similarity["forward"][0]["ratio"] is None:
        return (
            "The edges reach neither differing labels nor features, so there is little to compare."
        )
    near, chance = similarity["forward"][0]["ratio"], similarity["random_pairs"]
    relation = "more alike than" if near > chance else "less alike than"
    if abs(near - chance) < NOTABLE_GAP:
        relation = "about as alike as"
    return (
        f"By their features, neighbours are {relation} random pairs"
        f" (cosine {near:.2f} against {chance:.2f})."
    )
