"""Free text as sparse word weights: (1 + log count) times rarity, in rows of length 1."""

import re
from array import array
from collections import defaultdict
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import unit_features
from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.inputs.columns import indicators, named, of_kind
from dhgnn_cli.weights import Weights

MAX_WORDS = 20_000
# Thai, Chinese and Japanese put no spaces between words, so each character counts as one.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out combining marks, which would break up the words of Indian scripts.
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])+")
# By column, which the graphs of an explanation share.
_COUNTED: WeakKeyDictionary[Column, tuple[sp.csr_array, tuple[str, ...]]] = WeakKeyDictionary()


def fit_words(graph: Graph) -> Weights | None:
    vocabularies, rarity = {}, {}
    for place, column in enumerate(of_kind(graph, "text")):
        counts, found = _counts(graph, column.name)
        texts = np.bincount(counts.indices, minlength=len(found))
        shared = np.flatnonzero(texts > 1).tolist()
        kept = sorted(shared, key=lambda word: (-texts[word], found[word]))[:MAX_WORDS]
        vocabularies[column.name] = [found[word] for word in kept]
        total = np.count_nonzero(np.diff(counts.indptr))
        rarity[str(place)] = 1 + np.log((1 + total) / (1 + texts[kept]))
    return Weights(rarity, {"columns": vocabularies}) if any(vocabularies.values()) else None


def words(fitted: Weights, graph: Graph) -> sp.csr_array:
    """Each text column has its own words. One that training did not see is passed over."""
    blocks = []
    for place, (name, vocabulary) in enumerate(fitted.notes["columns"].items()):
        counts, found = _counts(graph, name)
        each = Column(name, "category", np.arange(len(found)), found)
        weights = counts @ indicators(each, vocabulary)
        weights.sort_indices()
        weights.data = 1 + np.log(weights.data)
        blocks.append(unit_features(weights, fitted.arrays[str(place)]))
    return sp.hstack(blocks, format="csr")


def _counts(graph: Graph, name: str) -> tuple[sp.csr_array, tuple[str, ...]]:
    """How often each text has each word, and the words."""
    if (column := named(graph, name)) not in _COUNTED:
        codes: dict[str, int] = defaultdict(count().__next__)
        found, ends = array("i"), [0]
        for text in column.values:
            found.extend(map(codes.__getitem__, WORD.findall(text.casefold())))
            ends.append(len(found))
        parts = np.ones(len(found), np.float32), np.array(found), np.array(ends, np.int32)
        counts = sp.csr_array(parts, shape=(graph.nodes, len(codes)))
        counts.sum_duplicates()
        _COUNTED[column] = counts, tuple(codes)
    return _COUNTED[column]
