"""Results that look like a misread. Each stops the import and says what it suspects."""

import re

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.tables.edgelist import EdgeList
from dhgnn_cli.data.tables.names import two_kinds
from dhgnn_cli.data.tables.nodes import MAX_ID_CANDIDATES, ROWS, NodeList, holds_ends
from dhgnn_cli.data.tables.numbering import Numbering
from dhgnn_cli.data.tables.source import MISSING, folded
from dhgnn_cli.errors import UserError

GO_ON = "If the files are right as they are, pass --as-is."
MIN_TO_JUDGE = 10
MAX_STRAY_WORDS = 3
MIN_LINKED_SHARE = 0.1
MAX_SHARE_IN_PAIRS = 0.8


def ask_about_two_sets(edges: EdgeList) -> None:
    """User 3 and item 3 must not become one node."""
    table = edges.table
    names = [table.names[end] for end in edges.ends]
    by_name = two_kinds(*names) if table.header else None
    source, target = (f"TRY_CAST(c{end} AS BIGINT)" for end in edges.ends)
    if by_name is False or table.rows("1", f"WHERE {source} IS NULL OR {target} IS NULL LIMIT 1"):
        return
    if by_name is None:
        # Each column counts without a break from the same number, but to another.
        ((low, other_low, *highs, loops),) = table.rows(
            f"min({source}), min({target}), max({source}), max({target}), "
            f"count_if({source} = {target})"
        )
        if not (loops and low == other_low <= 1 and MIN_TO_JUDGE < min(highs) < 0.8 * max(highs)):
            return
        (counts,) = table.rows(f"count(DISTINCT {source}), count(DISTINCT {target})")
        if any(count < 0.9 * high for count, high in zip(counts, highs, strict=True)):
            return
    common = f"WHERE c{edges.source} IN (SELECT c{edges.target} FROM edges) ORDER BY rowid LIMIT 1"
    for (node,) in table.rows(f"c{edges.source}", common):
        raise UserError(
            f"{table.source.name}: '{names[0]}' and '{names[1]}' look like two sets of nodes, each "
            f"with its own numbers, and {node} is in both.",
            "Pass --bipartite if they are two sets, or --as-is if equal ids are one node.",
        )


def check_row_numbers(edges: EdgeList, numbering: Numbering, rows: int, what: str) -> None:
    """Where rows are the ids, an id beyond them shows that they are not."""
    beyond = np.arange(len(numbering.ids)) >= rows
    if numbering.sides is not None:
        beyond &= numbering.sides == numbering.sides[0]
    for node in numbering.ids[beyond][:1].tolist():
        problem = f"VALUE is not a row of {what}, which are numbered from 0 to {rows - 1}"
        for column in edges.ends:
            hint = "Pass --nodes with a column of ids, and name it with --id."
            edges.table.refuse(column, f"c{column} = ?", problem, hint, node)


def check_listed_ids(edges: EdgeList, nodes: NodeList, numbering: Numbering) -> None:
    """A small table of labels beside a large edge list is ordinary. One that misses it is not."""
    ids, listed = numbering.ids, nodes.own
    linked = np.zeros(len(ids), bool)
    linked[numbering.ends[0]] = linked[numbering.ends[1]] = True
    idle, unlisted = ids[:listed][~linked[:listed]], ids[listed:][linked[listed:]]
    found, files = listed - len(idle), (nodes.table.source.name, edges.table.source.name)
    if not len(idle):
        return
    few = listed >= MIN_TO_JUDGE and found < MIN_LINKED_SHARE * listed
    if not found or few or (2 * found < listed and len(unlisted) > found):
        example = f", which has ids such as '{unlisted[0]}'" if len(unlisted) else ""
        raise UserError(
            f"Only {found:,} of the {listed:,} ids in {files[0]} occur in {files[1]}{example}. "
            f"'{idle[0]}' does not.",
            f"Ids are compared as text. {_other_id_column(nodes, edges)} {GO_ON}",
        )
    spellings = {_loosely(node): node for node in idle[:100_000].tolist()}
    for node in unlisted[:100_000].tolist():
        if twin := spellings.get(_loosely(node)):
            raise UserError(
                f"'{twin}' in {files[0]} has no edges, and '{node}' in {files[1]} has no row. "
                "They may be one node, written in two ways.",
                f"Write each id in one way. For files in two encodings, pass --edges-encoding "
                f"or --nodes-encoding. {GO_ON}",
            )
    if listed >= MIN_TO_JUDGE and len(unlisted) == 1 and numbering.sides is None:
        for start, missing, spare in ((1, 0, listed), (0, listed, 0)):
            shifted = unlisted[0] == str(missing) and str(spare) in idle.tolist()
            if shifted and set(ids[:listed].tolist()) == set(
                map(str, range(start, start + listed))
            ):
                raise UserError(
                    f"{files[0]} seems to count the nodes from {start}, and {files[1]} from "
                    f"{1 - start}: {missing} has no row, and {spare} has no edges.",
                    f"Number them in one way. {GO_ON}",
                )
    total = ids[listed - 1].casefold().rstrip(":") in ("total", "totals", "grand total", "sum")
    if total and not linked[listed - 1] and nodes.id is not None:
        problem = "the last row, VALUE, has no edges and looks like a row of totals"
        hint = "Remove it, or move it up if it is a node."
        nodes.table.refuse(nodes.id, f"c{nodes.id} = ?", problem, hint, ids[listed - 1])


def _other_id_column(nodes: NodeList, edges: EdgeList) -> str:
    for column in range(len(nodes.table.names))[:MAX_ID_CANDIDATES]:
        if column != nodes.id and holds_ends(nodes.table, column, edges):
            return f"Pass --id {nodes.table.spelled(column)} if that column holds them."
    return f"Name their columns with --id, --source and --target, or pass --id {ROWS}."


def _loosely(node: str) -> str:
    """Also without leading zeros, and with the letters that a wrong encoding garbled restored."""
    if not node.isascii():
        restored = node.encode("cp1252", "replace").decode("utf-8", "replace")
        node = node if {"\ufffd", "?"} & set(restored) else restored
    return re.sub(r"^0+(?=\d+$)", "", folded(node))


def check_stray_words(edges: EdgeList, ids: np.ndarray, listed: int) -> None:
    """Among ids that are numbers, NaN or a spreadsheet's error would become a hub."""
    words = np.flatnonzero(~np.strings.isdecimal(ids))
    if len(ids) < 2 * MIN_TO_JUDGE or len(words) > MAX_STRAY_WORDS:
        return
    for node in ids[words[words >= listed]].tolist():
        if node.casefold() in MISSING or re.search(r"[\s#(\[]|^-?inf$", node):
            problem = "VALUE is no number, unlike the other ids"
            for column in edges.ends:
                edges.table.refuse(column, f"c{column} = ?", problem, f"Correct it. {GO_ON}", node)


def check_not_just_pairs(edges: EdgeList, adjacency: sp.csr_array) -> None:
    """Such a graph comes of two columns that are not the ends, or that spell ids differently."""
    if not MIN_TO_JUDGE <= adjacency.nnz <= 2 * adjacency.shape[0]:
        return
    either_way = sp.csr_array(adjacency + adjacency.T)
    degrees = np.diff(either_way.indptr)
    alone = np.flatnonzero(degrees == 1)
    paired = np.count_nonzero(degrees[either_way.indices[either_way.indptr[alone]]] == 1)
    if paired > MAX_SHARE_IN_PAIRS * np.count_nonzero(degrees):
        source, target = (edges.table.names[end] for end in edges.ends)
        raise UserError(
            f"{edges.table.source.name}: the graph is almost all isolated pairs. '{source}' and "
            f"'{target}' may not be the ends of an edge, or may write an id in two ways.",
            f"Name the ends with --source and --target. {GO_ON}",
        )
