"""What a header's names say about the ends of an edge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dhgnn_cli.data.tables.source import plain_name

SOURCE = "source|src|from"
TARGET = "target|tgt|destination|dest|dst|to"
# Words for a source, each with those for its target. Other uses of them are rare.
TELLING = (
    ("source|src", "target|tgt|trg|destination|dest|dst|sink"),
    ("from", "to"),
    ("startid|startnode", "endid|endnode"),
    ("sender", "receiver|recipient"),
    ("origin|orig", "destination|dest"),
    ("head", "tail"),
    ("subject", "object"),
    ("citing", "cited"),
    ("follower", "followee|followed"),
    ("caller", "callee"),
    ("payer", "payee"),
)
# These name the ends only where the contents agree.
SUGGESTIVE = ((SOURCE, TARGET), ("start", "end"), ("1", "2"), ("a", "b"), ("u", "v"), ("h", "t"))
FILLER = re.compile("node|vertex|id$|^id")
# Programs number the columns that have no name.
DEFAULT_STEMS = ("column", "col", "v", "x", "var", "field")
THINGS = re.compile(
    "item|movie|film|product|book|isbn|asin|song|track|artist|album|anime|game|business|venue|place"
    "|course|tag|article|paper|video|recipe|group|event|topic|project|repo|post|job|sku|disease"
)
RELATIVES = re.compile(
    "friend|follow|parent|child|manager|boss|neighbo|contact|peer|other|partner|repl|ref|cit|relat"
    "|link|similar|next|prev|mention|retweet|buyer|seller|winner|loser|rater|ratee|trust|who|ego"
)


@dataclass(frozen=True)
class NamedEnds:
    source: int
    target: int
    certain: bool


def named_ends(names: Sequence[str]) -> list[NamedEnds]:
    """Pairs such as `from`, `to` and `src_ip`, `dst_ip`, the most telling first."""
    keys = [plain_name(name) for name in names]
    found: dict[tuple[int, int], bool] = {}
    for words in (*TELLING, *SUGGESTIVE):
        sources, targets = ([_stem(key, word) for key in keys] for word in words)
        for source, stem in enumerate(sources):
            if stem is not None and stem not in DEFAULT_STEMS and stem in targets:
                found.setdefault((source, targets.index(stem)), words in TELLING and not stem)
    pairs = [NamedEnds(*ends, certain) for ends, certain in found.items() if ends[0] != ends[1]]
    return sorted(pairs, key=lambda pair: not pair.certain)


def _stem(key: str, words: str) -> str | None:
    """What is left of a name without one of the words, if it has one."""
    if found := re.fullmatch(f"(?:{words})(.*)|(.*?)(?:{words})(?:id)?", key):
        return FILLER.sub("", found[1] or found[2] or "")
    return None


def side_of(name: str) -> int | None:
    """0 or 1 for a name that by itself means a source or a target."""
    stems = [_stem(plain_name(name), words) for words in (SOURCE, TARGET)]
    return stems.index("") if "" in stems else None


def names_ends(cells: Sequence[str]) -> bool:
    """Whether a row is surely the header of an edge list."""
    sides = {side_of(cell) for cell in cells[:50]}
    return {0, 1} <= sides or any(pair.certain for pair in named_ends(cells[:50]))


def two_kinds(source: str, target: str) -> bool | None:
    """Whether the names are of two kinds of thing, as `user` and `movie`. None: they may be."""
    first, second = plain_name(source), plain_name(target)
    stems = [FILLER.sub("", name) for name in (first, second)]
    if named_ends([source, target]) or any(map(RELATIVES.search, stems)) or names_ends(stems):
        return False
    if stems[0] in stems[1] or stems[1] in stems[0]:
        return False
    both_ids = first.endswith("id") and second.endswith("id")
    things = [re.sub("s$|no$|number$", "", stem) for stem in stems]
    return True if both_ids or any(map(THINGS.fullmatch, things)) else None
