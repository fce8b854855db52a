"""Which reader a file goes to. Its content decides, and only that reader is imported."""

import csv
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from dhgnn_cli.data.readers import adjacency
from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.readers.opening import Content, opened
from dhgnn_cli.errors import UserError

MIB = 1 << 20
LIMITS = {
    "GraphML": 256 * MIB,
    "GEXF": 256 * MIB,
    "GML": 128 * MIB,
    "Pajek": 64 * MIB,
    "an adjacency list": 64 * MIB,
    "Matrix Market": 1024 * MIB,
    "JSON": 256 * MIB,
    "JSON lines": 1024 * MIB,
    "xlsx": 512 * MIB,
    "a packed table": 4096 * MIB,
}
"""Unpacked bytes. Each keeps its reader within some gigabytes of memory."""

XML_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{])')
JSON_LINES_START = re.compile(r"\s*(\{[^\n]*\}\s*\n\s*\{|\[[^\n]*\]\s*\n\s*\[)")


@dataclass(frozen=True)
class NetworkFormat:
    name: str
    start: str
    """A pattern for the beginning of its files."""
    module: str
    reader: str


NETWORK_FORMATS = (
    NetworkFormat("GraphML", rf"{XML_PROLOG}<(\w+:)?graphml[\s>]", "graph_xml", "read_graphml"),
    NetworkFormat("GEXF", rf"{XML_PROLOG}<(\w+:)?gexf[\s>]", "graph_xml", "read_gexf"),
    NetworkFormat(
        "GML", r'(?:\s|#[^\n]*|(?!graph\b)\w+\s+(?:"[^"]*"|[\d.]+))*+graph\s*\[', "gml", "read_gml"
    ),
    NetworkFormat("Matrix Market", r"\s*%+ ?MatrixMarket\s", "matrix_market", "read_matrix_market"),
    NetworkFormat("Pajek", r"(?:\s|[%#][^\n]*)*+\*(network|vertices)\b", "pajek", "read_pajek"),
)


def read_network(path: Path, encoding: str = "utf-8") -> Network | None:
    """The graph in a file of any format but a table's. None for a table, or for no file."""
    if not path.is_file():
        return None
    with opened(path, encoding) as content:
        start = content.start
        if content.workbook or JSON_LINES_START.match(start):
            return None
        for found in NETWORK_FORMATS:
            if re.match(found.start, start, re.DOTALL | re.IGNORECASE):
                with _reading(content, found.name):
                    module = import_module(f"{__package__}.{found.module}")
                    return getattr(module, found.reader)(content)
        if JSON_START.match(start):
            with _reading(content, "JSON"):
                from dhgnn_cli.data.readers.node_link import read_node_link

                return read_node_link(content)
        if re.match(r"\s*<(\?xml|!DOCTYPE|html)", start, re.IGNORECASE):
            raise UserError(
                f"{path} is XML or a web page, but neither GraphML nor GEXF.",
                "Export the graph as one of them, or as a CSV table of edges.",
            )
        if re.match(r'\s*(```|//|/\*).*\n\s*(\{\s*"|\[\s*[\[{]|<)', start):
            raise UserError(f"{path} has a comment or a code fence above its data.", "Remove it.")
        if adjacency.is_declared(content) or adjacency.looks_like_one(content):
            with _reading(content, "an adjacency list"):
                return adjacency.read_adjacency_list(content)
    return None


def unpack_table(
    path: Path, folder: Path, kind: str = "edges", encoding: str = "utf-8"
) -> Path | None:
    """A new text or Parquet file in `folder` with the table of an xlsx, JSON or packed file.

    None for a file that the table reader takes as it is. `kind`, edges or nodes, picks a sheet.
    """
    if not path.is_file():
        return None
    out = folder / uuid.uuid4().hex
    with opened(path, encoding) as content:
        if content.workbook:
            from dhgnn_cli.data.readers.workbook import write_sheet

            with _reading(content, "xlsx"):
                write_sheet(content, out, kind, LIMITS["xlsx"])
        elif JSON_START.match(content.start) or JSON_LINES_START.match(content.start):
            from dhgnn_cli.data.readers.records import write_json_table

            with _reading(
                content, "JSON lines" if JSON_LINES_START.match(content.start) else "JSON"
            ):
                write_json_table(content, out)
        elif content.layers and content.head.startswith(b"PK\x03\x04"):
            raise UserError(f"{path} holds a workbook or another archive.", "Unpack it first.")
        elif content.layers in ((), ("gzip",)):
            return None
        else:
            content.within(LIMITS["a packed table"], "a packed table")
            with out.open("wb") as copy:
                shutil.copyfileobj(content.stream, copy)
    return out


@contextmanager
def _reading(content: Content, name: str) -> Iterator[None]:
    content.within(LIMITS[name], name)
    try:
        yield
    except (ValueError, OverflowError, RecursionError, csv.Error) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise UserError(
            f"Cannot read {content.path} as {name}: {cause[:300].rstrip('.')}.",
            "Mend the file, or export it again. docs/formats.md says what is read.",
        ) from error
