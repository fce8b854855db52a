"""A user's file, taken out of its compression, with the first bytes that tell its format."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from dhgnn_cli.errors import UserError

HEAD_BYTES = 1 << 18
COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}
# What archivers and publishers put beside the data.
PACKAGING = re.compile(r"(^|/)(__MACOSX/|\.[^./]|readme|licen[cs]e|thumbs\.db)", re.IGNORECASE)
SAVE_AS_CSV = "Save the table as CSV, Parquet or xlsx."
UNREAD = {
    rb".{257}ustar(\x0000|  \0)": ("a tar archive", "Unpack it, and give the file with the table."),
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": ("a 7z, RAR or Zstandard file", "Unpack it first."),
    rb"\xd0\xcf\x11\xe0": ("an xls workbook, or one with a password", SAVE_AS_CSV),
    rb"ARROW1\0": ("an Arrow or Feather file", SAVE_AS_CSV),
    rb"(RDX\d\n)?X\n\0\0\0": ("one of R's own files", "In R: write.csv(table, 'table.csv')"),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", "It needs no import: pass it as --dataset FILE."),
    rb"\x93NUMPY": (
        "a NumPy array",
        "For an edge_index: numpy.savetxt('edges.txt', numpy.load(FILE).T, fmt='%d')",
    ),
}
PICKLE = re.compile(rb"\x80[\x02-\x05]|\([dl]p[01]\r?\n|ccopy_reg\r?\n|cnetworkx\.classes\.")
PICKLE_SUFFIXES = (".pkl", ".pickle", ".gpickle")


@dataclass(frozen=True)
class Content:
    path: Path
    suffix: str
    """Of the innermost name, in lower case."""
    stream: IO[bytes]
    head: bytes
    layers: tuple[str, ...]
    """The compressions that were taken off, outermost first."""
    encoding: str
    workbook: bool = False

    @cached_property
    def start(self) -> str:
        """The head as text, good enough to tell formats apart."""
        head = io.BytesIO(self.head)
        return io.TextIOWrapper(head, codec(self.head, self.encoding), "replace").read()

    def within(self, limit: int, what: str) -> None:
        """Refuse more than `limit` unpacked bytes, without holding any of them."""
        self.stream.seek(limit)
        if self.stream.read(1):
            raise too_large(self.path, limit, what)
        self.stream.seek(0)

    def text(self) -> str:
        encoding = codec(self.head, self.encoding)
        try:
            return io.TextIOWrapper(io.BytesIO(self.stream.read()), encoding).read()
        except UnicodeError as error:
            raise UserError(
                f"{self.path} is not text in the encoding {encoding.removesuffix('-sig')}.",
                "Pass --encoding (such as cp1252), or save it as UTF-8.",
            ) from error


def codec(start: bytes, encoding: str) -> str:
    """A byte order mark names the encoding. Without one it is the user's choice."""
    if start.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # These two start with a mark, so on a file without one the flag is meant for the other file.
    return "utf-8" if codecs.lookup(encoding).name in ("utf-16", "utf-32") else encoding


def too_large(path: Path, limit: int, what: str) -> UserError:
    return UserError(
        f"{path} holds more than {limit >> 20:,} MiB, which is the limit for {what}.",
        "Save it as CSV or Parquet tables, which may be larger, or import a part of it.",
    )


@contextmanager
def opened(path: Path, encoding: str) -> Iterator[Content]:
    layers: list[str] = []
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("rb"))
        name, workbook = PurePosixPath(path.name.lower()), False
        try:
            if _head(stream).startswith((b"PK\x03\x04", b"PK\x05\x06")):
                layers.append("zip")
                archive = stack.enter_context(zipfile.ZipFile(stream))
                workbook = "xl/workbook.xml" in archive.namelist()
                if not workbook:
                    member = _only_member(path, archive)
                    stream = stack.enter_context(archive.open(member))
                    name = PurePosixPath(member.filename.lower())
            for layer, (signature, decompress) in COMPRESSIONS.items():
                if re.match(signature, _head(stream)):
                    layers.append(layer)
                    stream, name = stack.enter_context(decompress(stream)), PurePosixPath(name.stem)
                    break
            head = _head(stream)
            content = Content(path, name.suffix, stream, head, tuple(layers), encoding, workbook)
            _refuse_unread(content)
            yield content
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            # The decompressors' own faults carry no number, unlike that of a full disk.
            if not layers or getattr(error, "errno", None) not in (None, 22):
                raise
            raise UserError(f"{path} is a damaged {layers[-1]} file: {error}.") from error
        except (NotImplementedError, UnicodeDecodeError) as error:
            raise UserError(f"{path} cannot be unpacked: {error}.", "Unpack it first.") from error


def _head(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return head


def check_members(path: Path, archive: zipfile.ZipFile) -> None:
    """Python unpacks only the two usual methods in bounded memory."""
    for member in archive.infolist():
        usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & 1 or not usual:
            raise UserError(f"{path} has a password or an unusual compression.", "Unpack it first.")


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    check_members(path, archive)
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    members = [member for member in members if not PACKAGING.search(member.filename)]
    names = [member.filename for member in members]
    if any(name.endswith("/data.pkl") for name in names):
        raise _pickle(path, b"torch")
    if names and all(name.endswith(".npy") for name in names):
        raise UserError(
            f"{path} is an npz file, not a table.",
            "A whole graph needs no import: pass it as --dataset FILE. For a SciPy matrix: "
            "scipy.io.mmwrite('graph.mtx', scipy.sparse.load_npz(FILE))",
        )
    if "content.xml" in names or "xl/workbook.bin" in names:
        raise UserError(f"{path} is an ods or xlsb workbook, which is not read.", SAVE_AS_CSV)
    if len(members) != 1:
        raise UserError(
            f"{path} holds {len(names):,} files, not one: {', '.join(names[:10]) or 'none'}.",
            "Unpack it, and give the file with the table.",
        )
    return members[0]


def _refuse_unread(content: Content) -> None:
    head = content.head
    if PICKLE.match(head) or (content.suffix in PICKLE_SUFFIXES and b"\0" in head):
        raise _pickle(content.path, head)
    for signature, (what, hint) in UNREAD.items():
        if re.match(signature, head, re.DOTALL):
            raise UserError(f"{content.path} is {what}, which import does not read.", hint)


def _pickle(path: Path, head: bytes) -> UserError:
    loaded = f"pandas.read_pickle({str(path)!r})"
    if b"networkx" in head:
        line = f"import networkx, pandas; networkx.write_graphml({loaded}, 'graph.graphml')"
    elif b"torch" in head:
        loaded = f"torch.load({str(path)!r}, weights_only=False).edge_index.T"
        line = f"import numpy, torch; numpy.savetxt('edges.txt', {loaded}, fmt='%d')"
    elif b"scipy.sparse" in head:
        line = f"import pandas, scipy.io; scipy.io.mmwrite('graph.mtx', {loaded})"
    else:
        line = f"import pandas; pandas.DataFrame({loaded}).to_csv('table.csv')"
    return UserError(
        f"{path} is a pickle. Loading one can run any code, so it is never loaded.",
        f"If you trust it, convert it in Python: {line}",
    )
