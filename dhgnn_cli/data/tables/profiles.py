"""Which columns could hold ids, and which of them hold the same ones."""

import re
from dataclasses import dataclass
from itertools import permutations

from dhgnn_cli.data.tables.dates import SHAPES
from dhgnn_cli.data.tables.edges import names_a_value
from dhgnn_cli.data.tables.table import CellTable

Pair = tuple[int, int]

MAX_CANDIDATES = 8
SAMPLED_IDS = 50_000
# A pair whose columns have this share of the best pair's common ids is as good.
NEARLY = 0.8
# Fewer common values, or fewer rows, than these may be chance.
MIN_SHARED = 3
MIN_ROWS_TO_JUDGE = 5
FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
NO_ID = re.compile("|".join([*SHAPES, r"[<\-=>→←]+|(?i:true|false|(un)?directed)|[\[{].*[\]}]"]))


@dataclass(frozen=True)
class Profile:
    distinct: int
    unique: bool
    """No value comes twice, as in a column that numbers the edges."""
    words: bool
    values: frozenset[str]
    """All of them, or in a long table those that a hash picks, the same in every column."""


def could_be_ids(table: CellTable, column: int) -> bool:
    """Not if it is half empty, or holds measurements, dates or lists."""
    cells = table.head(column)
    fractions = sum(bool(FRACTION.fullmatch(cell)) and not _is_whole(cell) for cell in cells)
    if 10 * fractions > len(cells) or 2 * sum(bool(NO_ID.fullmatch(c)) for c in cells) > len(cells):
        return False
    return 2 * table.count(f"c{column} IS NULL") < table.count()


def _is_whole(number: str) -> bool:
    return float(number.replace(",", ".")).is_integer()


def profiles_of(table: CellTable, columns: list[int]) -> dict[int, Profile]:
    """Of the columns that could hold ids."""
    rows = table.count()
    found: dict[int, Profile] = {}
    for column in columns[: 4 * MAX_CANDIDATES]:
        named = table.header and names_a_value(table.names[column])
        if len(found) == MAX_CANDIDATES or named or not could_be_ids(table, column):
            continue
        cell = f"coalesce(TRY_CAST(c{column} AS DOUBLE)::VARCHAR, c{column})"
        ((distinct, words, values),) = table.db.execute(
            f"""SELECT count(*), 2 * count(TRY_CAST(c{column} AS DOUBLE)) < count(*),
                list({cell}) FILTER (hash({cell}) % ? = 0)
            FROM (SELECT DISTINCT c{column} FROM {table.source.kind} WHERE c{column} NOT NULL)""",
            [rows // SAMPLED_IDS + 1],
        ).fetchall()
        unique = distinct == rows >= MIN_ROWS_TO_JUDGE
        found[column] = Profile(distinct, unique, words, frozenset(values or ()))
    return found


class Overlaps:
    """How far each two columns draw on the same ids."""

    def __init__(self, profiles: dict[int, Profile]) -> None:
        self.shared, self.alike = {}, {}
        for a, b in permutations(profiles, 2):
            first, second = profiles[a].values, profiles[b].values
            self.shared[a, b] = len(first & second)
            self.alike[a, b] = len(first & second) / max(len(first | second), 1)
        self.best = max(self.shared, key=lambda pair: self.shared[pair] * self.alike[pair])

    def found(self, pair: Pair) -> bool:
        return self.shared[pair] >= MIN_SHARED

    def agree(self, pair: Pair) -> bool:
        """No other two columns do so clearly more."""
        scores = (self.shared, self.alike)
        near = any(score[pair] >= NEARLY * max(score.values()) for score in scores)
        return near or not self.found(self.best)
