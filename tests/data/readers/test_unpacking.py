import bz2
import gzip
import io
import json
import lzma
import pickle
import tarfile
import zipfile
from datetime import datetime

import networkx as nx
import openpyxl
import pandas as pd
import pytest

from dhgnn_cli.data.readers import files
from dhgnn_cli.data.readers.files import read_network, unpack_table
from dhgnn_cli.errors import UserError

TABLE = b"source,target\n007,7\n"
FRAME = pd.DataFrame({"user": ["007", "NA"], "item": [2**60 + 1, 7], "stars": [1.5, None]})
CELLS = {"user": ["007", "NA"], "item": [str(2**60 + 1), "7"], "stars": ["1.5", None]}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture
def unpack(tmp_path):
    def run(content, kind="edges"):
        (tmp_path / "file").write_bytes(content)
        assert read_network(tmp_path / "file") is None
        return unpack_table(tmp_path / "file", tmp_path, kind)

    return run


def test_a_packed_table_comes_out_as_it_is(unpack):
    packaging = {"__MACOSX/._e.csv": "x", "README.txt": "x", "data/": ""}
    packed = [bz2.compress(TABLE), lzma.compress(TABLE), zipped({"../e.csv": TABLE} | packaging)]
    for content in (*packed, zipped({"e.csv.gz": gzip.compress(TABLE)})):
        assert unpack(content).read_bytes() == TABLE
    assert unpack(TABLE) is unpack(gzip.compress(TABLE)) is None


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="records", indent=2),
        FRAME.to_json(orient="split"),
        FRAME.to_json(),
        FRAME.to_json(orient="table", index=False),
        json.dumps(FRAME.to_dict("list")),
        '{"user": "007", "item": 1152921504606846977, "stars": 1.5}\r\n\r\n'
        '{"item": 7, "user": "NA"}',
    ],
    ids=range(7),
)
def test_json_keeps_every_cell(unpack, text):
    import pyarrow.parquet

    assert pyarrow.parquet.read_table(unpack(text.encode())).to_pydict() == CELLS


def test_a_sheet_is_chosen_by_name_and_read_as_it_is_shown(unpack):
    edges = [
        [],
        [None, "from", "to", "on"],
        [None, "007", 7.0, datetime(2020, 1, 2)],
        [None, 1, 2.5],
    ]
    book = workbook(Nodes=[["id"], ["Lee, Ann"]], Links=edges)
    assert unpack(book).read_text("utf-8-sig") == "\nfrom,to,on\n007,7,2020-01-02\n1,2.5,\n"
    assert unpack(book, "nodes").read_text("utf-8-sig") == 'id\n"Lee, Ann"\n'


def test_a_sheet_of_notes_is_passed_over(unpack):
    book = workbook(Notes=[["Exported in May"]], Sheet1=[[1, 2]])
    assert unpack(book).read_text("utf-8-sig") == "1,2\n"


def tar():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo("out.edges"))
    return file.getvalue()


FAULTS = {
    "2 files, not one: e.csv, n.csv": zipped({"e.csv": TABLE, "n.csv": TABLE}),
    "damaged zip": zipped({"e.csv": TABLE})[:-9],
    "damaged bzip2": bz2.compress(TABLE)[:-9],
    "several sheets: May, June": workbook(May=[[1, 2]], June=[[2, 3]]),
    "as xlsx: it is empty": workbook(),
    "as xlsx": zipped({"xl/workbook.xml": "<"}),
    "another archive": zipped({"book.xlsx": workbook(A=[[1, 2]])}),
    "a tar archive": tar(),
    "a comment or a code fence": b'// edges\n{"a": 1}\n{"a": 2}\n',
    "line 3": b'{"a": 1}\n{"a": 2}\n{"a": }\n',
    "row 3 is not an object": b'{"a": 1}\n{"a": 2}\n7\n',
    "rows or columns": FRAME.set_index("user").to_json().encode(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(unpack, cause):
    with pytest.raises(UserError, match=cause):
        unpack(FAULTS[cause])


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_is_never_loaded(unpack, tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    for pack in (bytes, gzip.compress):
        with pytest.raises(UserError, match="is a pickle"):
            unpack(pack(pickle.dumps([Trap()], protocol)))
    assert not (tmp_path / "sprung").exists()


def test_the_line_that_converts_a_pickle_works(unpack, tmp_path):
    with pytest.raises(UserError) as refusal:
        unpack(pickle.dumps(nx.DiGraph([("a", "b")])))
    exec(refusal.value.hint.split("in Python: ")[1])
    assert read_network(tmp_path / "graph.graphml").edges.values.tolist() == [["a", "b"]]


STARTS = {
    "GraphML": b"<graphml>",
    "GEXF": b"<gexf>",
    "GML": b"graph [",
    "Pajek": b"*Vertices 2",
    "an adjacency list": b"a: b\nb: c\nc: a\nd:\n",
    "Matrix Market": b"%%MatrixMarket matrix",
    "JSON": b'{"nodes": [',
    "JSON lines": b'{"a": 1}\n{"a": 2}\n',
    "a packed table": TABLE,
}


@pytest.mark.parametrize("name", files.LIMITS)
def test_a_limit_counts_unpacked_bytes(unpack, monkeypatch, name):
    monkeypatch.setitem(files.LIMITS, name, 2**20)
    filling = b" " * 2**20
    members = (
        {"g": STARTS[name] + filling} if name in STARTS else {"xl/workbook.xml": filling + b" "}
    )
    with pytest.raises(UserError, match=f"more than 1 MiB, which is the limit for {name}"):
        unpack(zipped(members))
