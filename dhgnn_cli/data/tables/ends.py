"""Which two columns are the ends of an edge.

They are taken by name where the names leave no doubt, and by position where the contents agree.
Otherwise the user is asked.
"""

import re
from dataclasses import dataclass
from itertools import combinations
from typing import NoReturn

from dhgnn_cli.data.tables.dates import SHAPES
from dhgnn_cli.data.tables.edges import names_a_value
from dhgnn_cli.data.tables.names import NamedEnds, named_ends, side_of
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

Pair = tuple[int, int]

MAX_CANDIDATES = 8
SAMPLED_IDS = 50_000
# A pair whose columns have this share of the best pair's common ids is as good.
NEARLY = 0.8
# Fewer common values, or fewer rows, than these may be chance.
MIN_SHARED = 3
MIN_ROWS_TO_JUDGE = 5
MAX_GRADES = 12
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


def find_ends(roles: Roles, source: int | None, target: int | None) -> Pair:
    table, stated = roles.table, (source, target)
    if source is not None and target is not None:
        return source, target
    usable = [column for column in roles.free if column not in stated]
    # An unnamed column that leads a table holds its row numbers.
    if len(named := [c for c in usable if c not in table.unnamed]) >= stated.count(None):
        usable = named
    if len(usable) < stated.count(None):
        raise UserError(
            f"{table.source.name} has one column, but needs a source and a target.",
            table.source.hint("--separator if its fields were not told apart"),
        )
    pairs = [
        pair
        for pair in (named_ends(table.names) if table.header else [])
        if (pair.source in usable if source is None else pair.source == source)
        and (pair.target in usable if target is None else pair.target == target)
    ]
    if len(usable) > 2:
        pairs = [pair for pair in pairs if not _is_a_period(table, pair)]
    certain = [pair for pair in pairs if pair.certain]
    if len(certain) == 1:
        return _headed(table, certain[0])
    if stated == (None, None):
        return _by_content(table, usable, certain or pairs)
    fixed = source if source is not None else target or 0
    other = _partner(table, fixed, usable, source is not None)
    return (fixed, other) if source is not None else (other, fixed)


def _headed(table: CellTable, pair: NamedEnds) -> Pair:
    """A triple runs from head to tail, but an arc from tail to head."""
    arc = table.names[pair.target].casefold() == "tail" and pair.target < pair.source
    if arc and table.named(("relation", "rel", "predicate")) is None:
        return pair.target, pair.source
    return pair.source, pair.target


def _is_a_period(table: CellTable, pair: NamedEnds) -> bool:
    """As in `person,company,from,to`."""
    moment = re.compile("|".join([*SHAPES, r"(19|20)\d\d"]))
    if min(pair.source, pair.target) < 2:
        return False
    return all(map(moment.fullmatch, table.sample(pair.source, 50) + table.sample(pair.target, 50)))


def could_be_ids(table: CellTable, column: int) -> bool:
    """Not if it is half empty, or holds measurements, dates or lists."""
    cells = table.sample(column, 100)
    fractions = sum(bool(FRACTION.fullmatch(cell)) and not _is_whole(cell) for cell in cells)
    if 10 * fractions > len(cells) or 2 * sum(bool(NO_ID.fullmatch(c)) for c in cells) > len(cells):
        return False
    return 2 * table.count(f"c{column} IS NULL") < table.count()


def _is_whole(number: str) -> bool:
    return float(number.replace(",", ".")).is_integer()


def _profiles(table: CellTable, columns: list[int]) -> dict[int, Profile]:
    """Of the columns that could hold ids."""
    rows, found = table.count(), {}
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


def _by_content(table: CellTable, usable: list[int], pairs: list[NamedEnds]) -> Pair:
    named = [(pair.source, pair.target) for pair in pairs]
    if len(usable) == 2:
        first, second = usable
        if not named and could_be_ids(table, first) != could_be_ids(table, second):
            _ask(table, None)
        return _oriented(table, (first, second), named)
    profiles = _profiles(table, usable)
    if len(profiles) < 2:
        _ask(table, named[0] if named else None)
    shared = {
        (a, b): len(profiles[a].values & profiles[b].values) for a, b in combinations(profiles, 2)
    }
    alike = {
        (a, b): count / max(len(profiles[a].values | profiles[b].values), 1)
        for (a, b), count in shared.items()
    }
    best = max(shared, key=lambda pair: shared[pair] * alike[pair])

    def agrees(pair: Pair) -> bool:
        if shared[best] < MIN_SHARED:
            return True
        return any(score[pair] >= NEARLY * max(score.values()) for score in (shared, alike))

    named = [pair for pair in named if {*pair} <= profiles.keys()]
    if fitting := [pair for pair in named if agrees((min(pair), max(pair)))]:
        # Ids beside names, as in source_id and source_name, give one graph.
        sizes = {(profiles[a].distinct, profiles[b].distinct) for a, b in fitting}
        if len(sizes) > 1:
            _ask(table, max(fitting, key=lambda pair: profiles[pair[0]].distinct))
        return fitting[0]
    first, second, *rest = profiles
    if not rest:
        return _oriented(table, (first, second), named)
    if shared[best] >= MIN_SHARED and profiles[best[0]].words:
        # Words are not shared by chance, but a few of them may be the kinds of the two ends.
        others = [p.distinct for c, p in profiles.items() if c not in best and not p.unique]
        if max(profiles[column].distinct for column in best) >= max(others, default=0):
            return _oriented(table, best, named)
    fewest = min(profiles[first].distinct, profiles[second].distinct)
    rivals = [c for c in rest if profiles[c].distinct > min(MAX_GRADES, fewest / 2)]
    later = (second, rivals[0]) if rivals else None
    if later and profiles[first].unique and (shared[best] < MIN_SHARED or agrees(later)):
        _ask(table, _oriented(table, later, named))
    if shared[first, second] >= MIN_SHARED:
        clear = agrees((first, second))
    else:
        # Two sets of ids. Numbers after them are values, unless they repeat those ids.
        doubts = [pair for pair in shared if {*pair} <= {first, second, *rivals}]
        clear = table.count() < MIN_ROWS_TO_JUDGE or not any(profiles[c].words for c in rivals)
        clear &= all(shared[pair] < MIN_SHARED or alike[pair] < 0.5 for pair in doubts)
    if not clear:
        _ask(
            table, _oriented(table, best if shared[best] >= MIN_SHARED else (first, second), named)
        )
    return _oriented(table, (first, second), named)


def _partner(table: CellTable, fixed: int, usable: list[int], wanted: int) -> int:
    """The other end, where the user has named one. `wanted` is 1 for the target."""
    named = [column for column in usable if side_of(table.names[column]) == wanted]
    if len(usable) == 1:
        return usable[0]
    profiles = _profiles(table, [fixed, *usable])
    own = profiles.pop(fixed).values if fixed in profiles else frozenset()
    alike = {c: len(own & p.values) / max(len(own | p.values), 1) for c, p in profiles.items()}
    ranked = sorted(alike, key=lambda column: -alike[column])
    if len(ranked) == 1 or (ranked and alike[ranked[0]] * NEARLY > alike[ranked[1]]):
        return ranked[0]
    other = (named or ranked or usable)[0]
    _ask(table, (fixed, other) if wanted else (other, fixed))


def _oriented(table: CellTable, pair: Pair, named: list[Pair]) -> Pair:
    first, second = pair
    sides = [side_of(table.names[column]) for column in pair]
    backwards = sides in ([1, 0], [1, None], [None, 0])
    return (second, first) if backwards or (second, first) in named else pair


def _ask(table: CellTable, likeliest: Pair | None) -> NoReturn:
    flags = "--source and --target with the columns that hold the ids"
    if likeliest:
        source, target = map(table.spelled, likeliest)
        flags = (
            f"--source {source} --target {target} if those hold the ids, or name the two that do"
        )
    raise UserError(
        f"{table.source.name}: it is not clear which columns are the ends of an edge. "
        f"It begins:\n{table.preview()}",
        table.source.hint(flags),
    )
