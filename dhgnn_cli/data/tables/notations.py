"""Edge lists that are written as no table is: with arrows, with dicts, or in two long lines."""

import re
from collections.abc import Callable

from dhgnn_cli.data.tables.source import TableSource
from dhgnn_cli.errors import UserError

Rewrite = Callable[[str], str]

ARROW = r"<?[-=]+>|<-+|[→←↔]| -- "
WITH_ARROW = re.compile(rf"^([^\t,;|\n]+?) *({ARROW}) *([^\t,;|\n]+?) *;? *$", re.MULTILINE)
WITH_DICT = re.compile(r"^([^{\n]*[^\s{],? ?[ ,;\t])(\{(?:['\"][^\n]*)?\}) *$", re.MULTILINE)
WHOLE = re.compile(r"\d+(\.0*)?|\d\.\d+e\+\d\d")
MIN_EDGES_IN_A_LINE = 4


def find_rewrite(source: TableSource, opening: str) -> Rewrite | None:
    """What makes a tab-separated table of each block of the file, given the first block."""
    lines = opening.split("\n", 500)[:500]
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "%"))]
    if source.kind not in ("edges", "pairs") or not lines:
        return None
    if re.match(r"\s*(strict\s+)?(di)?graph\b.*\{", lines[0]):
        raise UserError(
            f"{source.name} is in Graphviz's DOT language, which import does not read.",
            "Convert it with Graphviz: gv2gml -o graph.gml FILE",
        )
    short = [line for line in lines if len(line) < 2000]
    arrows = [found for line in short if (found := WITH_ARROW.match(line))]
    # Single words with spaces round the arrow are a table already, and may have values after them.
    if 2 * len(arrows) > len(lines) and not _spaced_table([found[0] for found in arrows]):
        return lambda block: WITH_ARROW.sub(r"\1\t\2\t\3", block)
    if 2 * sum(bool(WITH_DICT.match(line)) for line in short) > len(lines):
        return lambda block: WITH_DICT.sub(_quoted, block)
    if len(lines) in (2, 3) and (rows := _edge_index(lines)):
        return lambda block: "".join(f"{a}\t{b}\n" for a, b in [("source", "target"), *rows])
    return None


def _spaced_table(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if not line.rstrip().endswith(";")]
    regular = len(rows) == len(lines) and len({len(row) for row in rows}) == 1
    return regular and all(len(row) > 2 and re.fullmatch(f"{ARROW}|--", row[1]) for row in rows)


def _quoted(found: re.Match[str]) -> str:
    """The two ends and the dict, between tabs."""
    ends = found[1].rstrip(" ")
    cells = ends[:-1].split(ends[-1]) if ends[-1] in ",;\t" else ends.split()
    return "\t".join([*cells, '"' + found[2].replace('"', '""') + '"'])


def _edge_index(lines: list[str]) -> list[tuple[str, str]] | None:
    """The edges of a line of sources above a line of targets."""
    rows = [re.findall(r"[^\s,;\[\]\"]+", line) for line in lines]
    if len(rows) == 3:
        # pandas numbers the columns, and perhaps the rows.
        header = rows.pop(0)
        if header != [str(number) for number in range(len(header))]:
            return None
        rows = [row[-len(header) :] if len(row) == len(header) + 1 else row for row in rows]
    if not any(row and WHOLE.fullmatch(row[0]) for row in rows):
        rows = [row[1:] for row in rows]
    sources, targets = rows
    if len(sources) != len(targets) or not all(map(WHOLE.fullmatch, sources + targets)):
        return None
    # Two rows of source, target, weight and time have large numbers.
    small = max(map(float, sources + targets), default=0) <= 2 * len(sources)
    if len(sources) < MIN_EDGES_IN_A_LINE + (not small):
        return None
    return list(zip(sources, targets, strict=True))
