"""The engine words its advice for the command line. Python callers get it in keywords."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.errors import UserError

SWITCHES = {"average", "embeddings", "exact", "force", "probabilities"}
SWITCHES |= {field.name for field in fields(ImportOptions) if "bool" in str(field.type)}
KEYWORDS = {*SWITCHES, *(field.name for field in fields(ImportOptions))}
KEYWORDS |= {"task", "model", "recipe", "splits", "workers", "cluster", "pairs", "top_k", "device"}
KEYWORDS |= {"dataset", "data_dir", "runs_dir", "sources", "hops", "threads", "ensemble", "rank"}

COMMANDS = {
    r"`?dhgnn train`?": "fit",
    r"`?dhgnn import NAME --edges FILE`?": "from_tables(edges)",
    r"`dhgnn list --model [^`]*`": "the settings of a result",
    r"--set ([\w.]+)=(…|\w+)": r"settings={'\1': \2}",
    r"--batch-size (\d+)": r"settings={'batch_size': \1}",
    r"--set\b": "settings",
}
# After a flag, a value is quoted, a number, a placeholder in capitals, or one of these words.
WORDS = "node|link|class|number|multi|point|comma|semicolon|tab|pipe|space|(?:day|month)-first"
FLAG = re.compile(
    rf"(?<![\w'\"-])--(no-)?([a-z][a-z-]*)"
    rf"(?: ('[^']*'|\d+\b|[A-Z]{{2,}}\b|[\w.-]+\.py:\w+|(?:{WORDS})\b(?![\w-])))?"
)


def reworded(text: str) -> str:
    for command, call in COMMANDS.items():
        text = re.sub(command, call, text)
    return FLAG.sub(_keyword, text)


def _keyword(match: re.Match[str]) -> str:
    negated, name, value = match[1], match[2].replace("-", "_"), match[3]
    if name not in KEYWORDS:
        return match[0]
    if name in SWITCHES:
        return f"{name}={not negated}" + (f" {value}" if value else "")
    if value is None:
        return f"{name}="
    literal = value[0] == "'" or value.isdecimal()
    return f"{name}={value if literal else '…' if value.isupper() else repr(value)}"


@contextmanager
def in_keywords() -> Iterator[None]:
    """Also a decorator."""
    try:
        yield
    except UserError as error:
        raise UserError(reworded(error.message), reworded(error.hint)) from error.__cause__
