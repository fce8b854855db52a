"""Matrix Market files, through SciPy. Row i and column j make an edge from node i to node j."""

import io
import re

import numpy as np
import scipy.io
import scipy.sparse as sp

from dhgnn_cli.data.readers.cells import frame
from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.readers.opening import Content
from dhgnn_cli.data.validation import check_declared, require

MAX_ENTRIES = 50_000_000
HEADER = re.compile(
    r"\s*%+ ?MatrixMarket[ \t]+matrix[ \t]+(coordinate|array)[ \t]+(\w+)[ \t]+([\w-]+)[ \t]*\n"
    r"(?:[ \t]*(?:%.*)?\n)*+[ \t]*(\d+)[ \t]+(\d+)(?:[ \t]+(\d+))?[ \t]*(?:\n|$)",
    re.IGNORECASE,
)
NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:nan|inf|infinity))"


def read_matrix_market(content: Content) -> Network:
    text = content.text()
    header = HEADER.match(text)
    if header is None:
        raise ValueError("it does not begin with the kind of a matrix and its size")
    layout, field, symmetry = (word.lower() for word in header.groups()[:3])
    rows, columns, listed = int(header[4]), int(header[5]), layout == "coordinate"
    require(field != "complex", "its entries are complex numbers")
    require(rows and columns, "its matrix is empty")
    require(rows == columns or symmetry == "general", f"a {symmetry} matrix must be square")
    require(listed == bool(header[6]), "its size line does not fit its kind")
    check_declared(rows if rows == columns else rows + columns)
    entries = int(header[6]) if listed else rows * columns
    require(entries <= MAX_ENTRIES, f"it has {entries:,} entries, and the limit is {MAX_ENTRIES:,}")
    undirected = symmetry in ("symmetric", "hermitian")

    # SciPy reads as much of a line as it can use, so 1,5 would be 1 and 2.5 in a row 2.
    entry = NUMBER if not listed else r"\d+[ \t]+\d+" + (rf"[ \t]+{NUMBER}" * (field != "pattern"))
    end = re.compile(rf"(?:[ \t]*(?:{entry}[ \t]*)?(?:\n|\Z))*+", re.ASCII).match(
        text, header.end()
    )
    if end and end.end() < len(text):
        line = text.count("\n", 0, end.end()) + 1
        raise ValueError(f"line {line} is not an entry of a {field} matrix in {layout} form")
    # Read as general, a symmetric matrix gives each edge once, as the file does.
    kind = f"{layout} {'pattern' if field == 'pattern' else 'real'}"
    kind += " general" if undirected and listed else f" {symmetry}"
    size = " ".join(filter(None, header.groups()[3:]))
    plain = io.BytesIO()
    plain.write(f"%%MatrixMarket matrix {kind}\n{size}\n".encode())
    plain.writelines([text[header.end() :].encode(), b"\n"])
    del text, header, end
    plain.seek(0)
    matrix = scipy.io.mmread(plain)
    if not listed:
        matrix = sp.coo_array(np.tril(matrix) if undirected else matrix)

    weights = {"weight": matrix.data} if (matrix.data != 1).any() else {}
    ids, sides = np.arange(1, rows + 1), None
    if rows != columns:
        ids = np.concatenate([ids, np.arange(1, columns + 1)])
        sides = np.arange(len(ids)) >= rows
    return Network(
        "Matrix Market",
        frame({"source": matrix.row + 1, "target": matrix.col + 1}, weights),
        frame({"id": ids}),
        False if undirected else None,
        sides,
        other_ids={"their rows, counted from 0": ids - 1},
    )
