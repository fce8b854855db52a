"""A table's origin, and what the user said about how it is written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# In order of preference: decimal commas occur among tabs and semicolons, but not the reverse.
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}

# These are gaps only among numbers and dates: among words, 'NA' is a word.
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", *"-–—?.")
GROUPING = " \u00a0\u202f'’"
CURRENCIES = "$€£¥₹₩₽"
INFINITE = r"(?i:[-+−]?(inf|infinity|∞))"
# A number in any dress, such as $5, 5 % or (5).
NUMERIC = (
    rf"[-+−(<>~'{CURRENCIES} ]*[.,]?\d[\d.,{GROUPING}]*([eE][-+]?\d+)?[%){CURRENCIES} ]*-?"
    rf"|{INFINITE}"
)
STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
NEO4J_FIELD = re.compile(r"(?i):(id|start_id|end_id|label|type|ignore)(?:\((.*)\))?(\{.*\})?$")
NEO4J_TYPE = re.compile(
    r"(?i)(?<=.):(int|long|short|byte|float|double|boolean|char|string|(local)?(date|time)+)"
    r"(\[\])?(\{.*\})?$"
)


def looks_numeric(cell: str) -> bool:
    return re.fullmatch(NUMERIC, cell) is not None


def folded(text: str) -> str:
    """Without what typing changes: case, width, curly quotes and a final stop."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(STRAIGHT)
    return re.sub(r"(?<=\w{3})\.$", "", text)


def lookalikes(texts: Sequence[str]) -> list[str]:
    """Those that may be one text, mistyped."""
    keys = list(map(folded, texts))
    times = Counter(keys)
    return sorted(
        (text for text, key in zip(texts, keys, strict=True) if times[key] > 1), key=str.casefold
    )


def bare_name(name: str) -> str:
    """Without the type that Neo4j puts after it."""
    return NEO4J_TYPE.sub("", name)


def plain_name(name: str) -> str:
    """'Node ID', 'node_id', 'nodeid' and Neo4j's 'nodeId:int' are one name."""
    field = NEO4J_FIELD.search(name)
    return re.sub(r"[\W_]", "", (field[1] if field else bare_name(name)).casefold())


def id_space(name: str) -> str | None:
    """The set of nodes that a Neo4j header such as :START_ID(User) names."""
    field = NEO4J_FIELD.search(name)
    return field[2].casefold() if field and field[2] else None


@dataclass(frozen=True)
class Dialect:
    """None means: work it out."""

    header: bool | None = None
    skip: int | None = None
    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"
    comments: bool = True


@dataclass(frozen=True)
class TableSource:
    name: str
    """What messages call it: a file's path, as the user gave it."""
    kind: str
    """`edges`, `nodes`, `features` or `pairs`."""
    dialect: Dialect
    is_header: Callable[[list[str]], bool] = lambda cells: False
    """Whether a row of lower-case cells holds column names that this kind of table uses."""

    def hint(self, flags: str) -> str:
        """Pairs and features have no flags of their own, so they have to be saved more plainly."""
        if self.kind == "pairs":
            return "Save it as UTF-8 CSV whose first line is 'source,target'."
        if self.kind == "features" and "KIND" in flags:
            return "Save it as UTF-8 with nothing but numbers, or as npy."
        return f"Pass {flags.replace('KIND', self.kind)}."
