"""Training, validation and test nodes. They depend on the graph and the split's number alone."""

from dataclasses import dataclass

import numpy as np

from dhgnn_cli.data.graph import Graph, hash_arrays
from dhgnn_cli.errors import UserError

DRAWN_SPLITS = 10
# Split s in time leaves out the newest s times this share.
STEP_BACK = 0.05


@dataclass(frozen=True)
class NodeSplit:
    train: np.ndarray
    val: np.ndarray
    test: np.ndarray
    protocol: str
    """`given`, `random`, `grouped` or `time`."""

    @property
    def hash(self) -> str:
        return hash_arrays(self.train, self.val, self.test)


def parse_splits(text: str | None, available: int) -> list[int]:
    if text is None:
        return list(range(available))
    chosen: set[int] = set()
    for piece in text.split(","):
        ends = [end.strip() for end in piece.split("-")]
        if len(ends) > 2 or not all(map(str.isdecimal, ends)) or int(ends[0]) > int(ends[-1]):
            raise UserError(f"Cannot read --splits {text}.", "Write 0, 0-2 or 0,3,7.")
        if int(ends[-1]) >= available:
            raise UserError(f"There is no split {ends[-1]}.", f"The last is {available - 1}.")
        chosen.update(range(int(ends[0]), int(ends[-1]) + 1))
    return sorted(chosen)


def node_split(graph: Graph, index: int) -> NodeSplit:
    protocol, parts = _first_draw(graph, index)
    if protocol in ("random", "grouped") and _without_a_class(graph, parts):
        parts = _stratified(graph, index)
    if not all(map(len, parts)):
        more = {"grouped": "groups", "time": "different times"}.get(protocol, "nodes")
        raise UserError(
            f"Split {index} of {graph.name} has {', '.join(str(len(p)) for p in parts)} labelled"
            " nodes for training, validation and test.",
            f"Each needs at least one: label more {more}.",
        )
    return NodeSplit(parts[0], parts[1], parts[2], protocol)


def lacks_a_class(graph: Graph, index: int) -> bool:
    """Whether a part of this split, as first drawn, is without one of two classes."""
    return len(graph.class_names) == 2 and _without_a_class(graph, _first_draw(graph, index)[1])


def cut_by_time(times: np.ndarray, index: int, shares: tuple[float, float]) -> list[np.ndarray]:
    """The places in `times` of split `index`'s three periods, of which two have these shares.

    Equal times stay in one period, and each period has one time at least, if there are three.
    """
    levels, level_of, sizes = np.unique(times, return_inverse=True, return_counts=True)
    kept = (1 - STEP_BACK * index) * len(times)
    last = max(min(3, len(levels)), int(np.searchsorted(sizes.cumsum() - sizes / 2, kept)))
    part_of = np.append(_parts_by_size(sizes[:last], shares), np.full(len(levels) - last, 3))
    return [np.flatnonzero(part_of[level_of] == part) for part in range(3)]


def _first_draw(graph: Graph, index: int) -> tuple[str, list[np.ndarray]]:
    labelled = graph.labelled
    nodes = np.flatnonzero(labelled)
    if graph.masks is not None:
        return "given", [np.flatnonzero(mask & labelled) for mask in graph.masks[index]]
    if graph.node_time is not None:
        return "time", [nodes[p] for p in cut_by_time(graph.node_time[nodes], index, (0.5, 0.25))]
    if graph.groups is not None:
        return "grouped", _deal(nodes, graph.groups, index)
    np.random.RandomState(index).shuffle(nodes)
    return "random", np.split(nodes, [len(nodes) // 2, len(nodes) // 2 + len(nodes) // 4])


def _without_a_class(graph: Graph, parts: list[np.ndarray]) -> bool:
    if graph.label_kind != "class" or len(graph.class_names) != 2:
        return False
    return any(len(part) and np.ptp(graph.labels[part]) == 0 for part in parts)


def _stratified(graph: Graph, index: int) -> list[np.ndarray]:
    """The groups that hold the rare class are dealt apart from the others."""
    nodes = np.flatnonzero(graph.labelled)
    groups = np.arange(graph.nodes) if graph.groups is None else graph.groups
    rare = graph.labels[nodes] == np.bincount(graph.labels[nodes], minlength=2).argmin()
    holds_rare = np.isin(groups[nodes], groups[nodes[rare]])
    dealt = (_deal(nodes[which], groups, index) for which in (holds_rare, ~holds_rare))
    return [np.sort(np.concatenate(pieces)) for pieces in zip(*dealt, strict=True)]


def _deal(nodes: np.ndarray, groups: np.ndarray, index: int) -> list[np.ndarray]:
    """Whole groups, in a random order, until a part has its share of the nodes."""
    _, group_of, sizes = np.unique(groups[nodes], return_inverse=True, return_counts=True)
    order = np.random.RandomState(index).permutation(len(sizes))
    part_of = _parts_by_size(sizes[order], (0.5, 0.25))[order.argsort()]
    return [nodes[part_of[group_of] == part] for part in range(3)]


def _parts_by_size(sizes: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    """0, 1 or 2 for each unit, in order. Training is served first, then test, then validation."""
    count, middles = len(sizes), sizes.cumsum() - sizes / 2
    first, second = np.searchsorted(middles, np.cumsum(shares) * sizes.sum())
    first = max(1, min(first, count - 2))
    second = max(first, min(max(second, first + 1), count - 1))
    return np.searchsorted([first, second], np.arange(count), side="right")
