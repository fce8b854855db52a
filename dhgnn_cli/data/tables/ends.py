"""Which two columns are the ends of an edge.

They are taken by name where the names leave no doubt, and by position where the contents agree.
Otherwise the user is asked.
"""

import re
from itertools import combinations
from typing import NoReturn

from dhgnn_cli.data.tables.dates import SHAPES
from dhgnn_cli.data.tables.edges import names_a_value
from dhgnn_cli.data.tables.names import NamedEnds, named_ends, side_of
from dhgnn_cli.data.tables.profiles import (
    MIN_ROWS_TO_JUDGE,
    NEARLY,
    Overlaps,
    Pair,
    Profile,
    could_be_ids,
    profiles_of,
)
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

MAX_GRADES = 12
"""A column with no more values than this holds ratings or kinds."""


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
        pair = _headed(table, certain[0])
        if stated == (None, None) and {*pair} != {*usable[:2]}:
            _ask_about_namesakes(table, usable, pair)
        return pair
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


def _ask_about_namesakes(table: CellTable, usable: list[int], pair: Pair) -> None:
    """A `target` may be a value to predict, and a `source` where a row came from."""
    if len(columns := [c for c in usable if c in pair or not names_a_value(table.names[c])]) == 2:
        return
    profiles = profiles_of(table, columns)
    if len(profiles) < 2:
        return
    overlaps = Overlaps(profiles)
    best, alike = overlaps.best, overlaps.alike
    largest = max(profiles[column].distinct for column in best)
    fewest = min(profiles[column].distinct if column in profiles else 0 for column in pair)
    if overlaps.found(best) and alike.get(pair, 0) < 0.5 <= alike[best] and fewest < largest / 2:
        _ask(table, _oriented(table, best, []))


def _is_a_period(table: CellTable, pair: NamedEnds) -> bool:
    """As in `person,company,from,to`."""
    moment = re.compile("|".join([*SHAPES, r"(19|20)\d\d"]))
    if min(pair.source, pair.target) < 2:
        return False
    return all(map(moment.fullmatch, table.head(pair.source) + table.head(pair.target)))


def _by_content(table: CellTable, usable: list[int], pairs: list[NamedEnds]) -> Pair:
    named = [(pair.source, pair.target) for pair in pairs]
    if len(usable) == 2:
        first, second = usable
        if not named and could_be_ids(table, first) != could_be_ids(table, second):
            _ask(table, None)
        return _oriented(table, (first, second), named)
    profiles = profiles_of(table, usable)
    if len(profiles) < 2:
        _ask(table, named[0] if named else None)
    overlaps = Overlaps(profiles)
    fitting = [pair for pair in named if pair in overlaps.shared and overlaps.agree(pair)]
    pair, clear = _by_position(profiles, overlaps, table.count())
    if fitting:
        # Ids beside names, as in source_id and source_name, give one graph.
        sizes = {pair: (profiles[pair[0]].distinct, profiles[pair[1]].distinct) for pair in fitting}
        largest = max(fitting, key=sizes.__getitem__)
        earlier = [c for c, profile in profiles.items() if c < min(largest) and not profile.unique]
        if len(earlier) < 2:
            pair, clear = largest, len({*sizes.values()}) == 1
        elif max(sizes[largest]) > MAX_GRADES:
            # As in user, item, start, end: the names and the positions disagree.
            clear &= {*pair} == {*largest}
    # So few values cannot be the nodes of so many rows. A matrix with a flaw looks like this.
    few = 2 * max(profiles[column].distinct for column in pair) ** 2 < table.count()
    # An edge_index of another shape has few rows, and many columns.
    if (few and len(profiles) > 2) or table.count() < MIN_ROWS_TO_JUDGE <= len(profiles):
        _ask(table, None)
    if not clear:
        _ask(table, _oriented(table, pair, named))
    return _oriented(table, pair, named)


def _by_position(profiles: dict[int, Profile], overlaps: Overlaps, rows: int) -> tuple[Pair, bool]:
    """The likeliest two columns, and whether they have no rival."""
    (first, second, *rest), best = profiles, overlaps.best
    if not rest:
        return (first, second), True
    if overlaps.found(best) and profiles[best[0]].words:
        # Words are not shared by chance, but a few of them may be the kinds of the two ends.
        others = [p.distinct for c, p in profiles.items() if c not in best and not p.unique]
        if max(profiles[column].distinct for column in best) >= max(others, default=0):
            return best, True
    fewest = min(profiles[first].distinct, profiles[second].distinct)
    rivals = [c for c in rest if profiles[c].distinct > min(MAX_GRADES, fewest / 2)]
    if rivals and profiles[first].unique and overlaps.agree((second, rivals[0])):
        return (second, rivals[0]), False
    if overlaps.found((first, second)):
        return ((first, second), True) if overlaps.agree((first, second)) else (best, False)
    # Two sets of ids. Numbers after them are values, unless they repeat one another.
    for pair in combinations([first, second, *rivals], 2):
        if overlaps.found(pair) and overlaps.alike[pair] >= 0.5:
            return pair, False
    return (first, second), rows < MIN_ROWS_TO_JUDGE or not any(profiles[c].words for c in rivals)


def _partner(table: CellTable, fixed: int, usable: list[int], wanted: int) -> int:
    """The other end, where the user has named one. `wanted` is 1 for the target."""
    named = [column for column in usable if side_of(table.names[column]) == wanted]
    if len(usable) == 1:
        return usable[0]
    profiles = profiles_of(table, [fixed, *usable])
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
