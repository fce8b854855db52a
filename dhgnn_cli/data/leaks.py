"""Columns, ids and row orders that give the label away.

One measure serves them all. Sort the nodes by the suspect: if it decides the label, nodes that
stand next to each other agree. One less their disagreement, over that of random pairs, estimates
the share of the label's variance that the suspect explains.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.graph import Graph

MOST_NODES, FEWEST_NODES, FEWEST_IN_CLASS, WIDEST_VECTOR = 5000, 20, 10, 256
# A copy of two equal classes that is wrong one time in fifteen explains this share.
COPY = 0.75
# Ids and rows should explain nothing at all.
ORDER = 0.5
LEAK = "Possible leak: "
ADVICE = "If it is not known when a prediction is needed, import again with --ignore '{}'."


def leak_notes(graph: Graph) -> list[str]:
    nodes = np.flatnonzero(graph.labelled)
    if len(nodes) < FEWEST_NODES:
        return []
    # In random order, so that ties do not take on the order of the rows.
    nodes = np.random.default_rng(0).permutation(nodes)[:MOST_NODES]
    labels = graph.labels[nodes]
    if graph.label_kind == "number":
        labels = np.sort(labels).searchsorted(labels).astype(float)
    notes = []
    for column in graph.columns or ():
        for what in _suspicions(column.take(nodes), labels, graph):
            notes.append(f"{LEAK}{what}. {ADVICE.format(column.name)}")
            break
    ids = graph.ids_of(nodes).astype(np.dtypes.StringDType())
    by_text = np.argsort(ids, kind="stable")
    by_size = by_text[np.argsort(np.strings.str_len(ids)[by_text], kind="stable")]
    orders = {"the id": (by_text, by_size), "the row order": (np.argsort(nodes),)}
    told = [
        name
        for name, own in orders.items()
        if max(_explained(labels, order[:-1], order[1:]) for order in own) > _bar(len(nodes))
    ]
    if told:
        notes.append(
            f"{LEAK}{' and '.join(told)} predict{'s' * (len(told) == 1)} the label. No"
            " model reads that, but a column made in the same order, such as a date, passes it on."
        )
    return notes


def _bar(count: int) -> float:
    """Among few nodes, chance alone comes near ORDER."""
    return float(max(ORDER, 4 / count**0.5))


def _suspicions(column: Column, labels: np.ndarray, graph: Graph) -> Iterator[str]:
    values, name = column.values, f"the column '{column.name}'"
    if column.kind == "matrix":
        if values.shape[1] > WIDEST_VECTOR:
            return
        for place, entries in enumerate((values.toarray() if sp.issparse(values) else values).T):
            if _copies(entries, labels):
                yield f"entry {place + 1} of {name} nearly copies the label"
        return
    gaps = {"category": lambda: values < 0, "text": lambda: values == ""}
    empty = gaps.get(column.kind, lambda: np.isnan(values))()
    if empty.any() and _copies(empty, labels):
        yield f"whether {name} is empty nearly tells the label"
    elif column.kind == "text":
        if graph.label_kind == "class" and _spells_out(values, labels, graph.class_names):
            yield f"{name} spells out the label"
    elif _copies(values, labels, within_ties=column.kind == "category"):
        yield f"{name} nearly copies the label"


def _copies(values: np.ndarray, labels: np.ndarray, within_ties: bool = False) -> bool:
    order = np.argsort(values, kind="stable")
    first, second = order[:-1], order[1:]
    if within_ties:
        # Categories have no order, so only nodes of one category say anything.
        tied = values[first] == values[second]
        first, second = first[tied], second[tied]
    enough = len(first) >= max(FEWEST_NODES - 1, len(values) / 2)
    return enough and _explained(labels, first, second, any_class=True) > COPY


def _explained(
    labels: np.ndarray, first: np.ndarray, second: np.ndarray, any_class: bool = False
) -> float:
    """From pairs of neighbours in some order. With `any_class`, one class told apart will do."""
    if labels.dtype.kind == "f" or labels.ndim == 2:
        usual = 2 * labels.var(axis=0).sum()
        apart = np.square(labels[first] - labels[second]).sum() / len(first)
        return float(1 - apart / usual) if usual else 0.0
    differ, sizes = labels[first] != labels[second], np.bincount(labels)
    ends = np.concatenate([labels[first], labels[second]])
    met = np.bincount(ends, minlength=len(sizes))
    apart = np.bincount(ends[np.tile(differ, 2)], minlength=len(sizes))
    usual = met * (1 - sizes / len(labels))
    large = (met >= 2 * FEWEST_IN_CLASS) & (usual > 0) & any_class
    overall = 1 - apart.sum() / usual.sum() if usual.any() else 0
    return float((1 - apart[large] / usual[large]).max(initial=overall))


def _spells_out(texts: np.ndarray, labels: np.ndarray, names: tuple[str, ...]) -> bool:
    """Whether nearly every text holds its own label, and few hold another node's."""
    folded, words = np.strings.lower(texts), np.array([name.lower() for name in names], texts.dtype)
    other = np.roll(labels, 1)
    own, others = (np.strings.find(folded, words[each]) >= 0 for each in (labels, other))
    return bool((other != labels).any() and own.mean() - others[other != labels].mean() > COPY)
