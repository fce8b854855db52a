"""Small files in the manner of each program, with the tables that they must give."""

import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from dhgnn_cli.data.readers.files import read_network
from dhgnn_cli.data.readers.network import network_of
from dhgnn_cli.errors import UserError


@pytest.fixture
def read(tmp_path):
    def run(content, encoding="utf-8", newline="\n"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "graph").write_text(text, encoding, newline=newline)
        return read_network(tmp_path / "graph")

    return run


def lines(frame):
    """The header, then the sorted rows. A gap is a dot."""
    rows = (
        " ".join("." if c is None else str(c) for c in row) for row in frame.astype(object).values
    )
    return [" ".join(frame.columns), *sorted(rows)]


def graphml(keys, body, default="directed"):
    return f'<graphml>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


AB = '<node id="a"/><node id="b"/>'
YED = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<!--Created by yEd-->
<key for="node" id="d5" attr.name="description" attr.type="string"><default/></key>
<key for="node" id="d6" yfiles.type="nodegraphics"/>
<key for="graphml" id="d7" yfiles.type="resources"/>
<graph edgedefault="directed" id="G">
<node id="n0" yfiles.foldertype="folder"><data key="d6"><y:ShapeNode><y:Geometry x="1" y="2"/>
  <y:NodeLabel>Team</y:NodeLabel><y:Shape type="ellipse"/></y:ShapeNode></data>
  <graph edgedefault="directed" id="n0:"><node id="n0::n0"><port name="p"/><data key="d6">
  <y:ShapeNode><y:NodeLabel>Ann</y:NodeLabel></y:ShapeNode></data></node>
  <edge id="n0::e0" source="n0::n0" target="n0"/></graph></node>
<node id="n1"><data key="d5"><![CDATA[a < b]]></data><data key="d6"><y:ShapeNode>
  <y:NodeLabel>Bob</y:NodeLabel></y:ShapeNode></data></node>
<edge id="e0" source="n1" target="n0::n0"/></graph><data key="d7"><y:Resources/></data></graphml>"""
GEPHI = """<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
<graph defaultedgetype="directed" mode="dynamic" timerepresentation="timestamp">
<attributes class="node"><attribute id="0" title="age" type="bigdecimal"><default>9</default>
</attribute></attributes>
<nodes><node id="a" label="Ann"><attvalues><attvalue for="0" value="3.5"/></attvalues>
<viz:position x="1" y="2"/><viz:color hex="#ff0000"/>
<nodes><node id="c" label="Ann"/></nodes></node>
<node id="b" label="Bob"/></nodes>
<edges><edge id="0" source="a" target="b" weight="2" kind="pays" start="2020"/>
<edge id="0" source="a" target="b"><spells><spell timestamp="2021"/></spells></edge>
<edge source="b" target="c" type="mutual" start="2022"/></edges></graph></gexf>"""
IGRAPH_GML = """Creator "igraph version 0.10 graph [ written today"
Version 1
graph
[
  node [ id 0 name "Zoë &amp; Al&apos;s" label "x" score 1e-05 ]
  node [ id 1 name "a directed
key" label "x" score NaN graphics [ x 1.0 ] ]
  edge [ id 7 source 1 target 0 value 2 ] # a comment with one "
  edge [ source 1 target 0 value Inf ]
]"""
PAJEK = """% a comment
*Network club
*Vertices 4
1 "Ann Lee" 0.1 0.2 0.5 ic Red
2 "Ann Lee"
*Arcs :1 "likes"
1 2 2.5 c Blue
*Edges
2\t3
*Arcslist
3 1 1

*Partition role.clu
*Vertices 4
1
2
2
1
"""

CASES = {
    "mixed GraphML with defaults": (
        graphml(
            '<key id="k" for="all" attr.name="id" attr.type="int"><default>5</default></key>'
            '<key id="w" for="edge"/>',
            '<node id="a"><data key="k">NA</data></node><node id="b"/><node id="007"/>'
            '<edge id="e" source="a" target="b" directed="false"><data key="w">2</data></edge>'
            '<edge id="e" source="a" target="b"/>',
        ),
        ["source target id w", "a b 5 .", "a b 5 2", "b a 5 2"],
        ["id id.1", "007 5", "a NA", "b 5"],
        True,
    ),
    "Gephi's GraphML": (
        graphml(
            "".join(f'<key id="{k}" attr.name="{k}" for="node"/>' for k in [*"rgbxy", "size"]),
            '<node id="a"><data key="x">1</data></node><node id="b"/><edge source="b" target="a"/>',
            "undirected",
        ),
        ["source target", "b a"],
        ["id", "a", "b"],
        False,
    ),
    "yEd": (
        YED,
        ["source target", "Ann Team", "Bob Ann"],
        ["id description", "Ann ", "Bob a < b", "Team "],
        True,
    ),
    "GEXF": (
        GEPHI,
        [
            "source target weight start kind",
            "a b 1 2021 .",
            "a b 2.0 2020 pays",
            "b c 1 2022 .",
            "c b 1 2022 .",
        ],
        ["id age label", "a 3.5 Ann", "b 9 Bob", "c 9 Ann"],
        True,
    ),
    "igraph's GML": (
        IGRAPH_GML,
        ["source target value", "a directed\nkey Zoë & Al's 2", "a directed\nkey Zoë & Al's Inf"],
        ["id label score", "Zoë & Al's x 1e-05", "a directed\nkey x ."],
        False,
    ),
    "GML with a direction for each edge": (
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 directed 1 ] "
        "edge [ source 2 target 3 directed 0 ] ]",
        ["source target", "1 2", "2 3", "3 2"],
        ["id", "1", "2", "3"],
        True,
    ),
    "GML whose labels are a number to predict": (
        "graph [ directed 1 node [ id 1 label 0.5 ] node [ id 2 label 1.5 ] "
        "edge [ source 2 target 1 ] ]",
        ["source target", "2 1"],
        ["id label", "1 0.5", "2 1.5"],
        True,
    ),
    "Pajek": (
        PAJEK,
        [
            "source target weight relation",
            "1 2 2.5 likes",
            "2 3 1 .",
            "3 1 1 .",
            "3 1 1 .",
            "3 2 1 .",
        ],
        ["id label role", "1 Ann Lee 1", "2 Ann Lee 2", "3 . 2", "4 . 1"],
        True,
    ),
    "Pajek's matrix": (
        "*vertices 2\n1 a\n2 b\n*matrix\n0 0.5\n0 0\n",
        ["source target weight", "a b 0.5"],
        ["id", "a", "b"],
        None,
    ),
    "a symmetric matrix": (
        "%MatrixMarket matrix coordinate integer symmetric\n% note\n\n3 3 2\n2 1 -4\n2 2 1",
        ["source target weight", "2 1 -4.0", "2 2 1.0"],
        ["id", "1", "2", "3"],
        False,
    ),
    "a dense matrix, by columns": (
        "%%MatrixMarket matrix array real general\n2 2\n0\n1\n0\n0\n",
        ["source target", "2 1"],
        ["id", "1", "2"],
        None,
    ),
    "an adjacency list": (
        "node neighbours\n1 2 3 4\n2 3\n3\n4 1 2\n9\n",
        ["source target", "1 2", "1 3", "1 4", "2 3", "4 1", "4 2"],
        ["id", "1", "2", "3", "4", "9"],
        None,
    ),
    "an adjacency list with colons": (
        "node: neighbours\nAnn: Bob, Cy\nBob: Cy, Di\nEd:\n",
        ["source target", "Ann Bob", "Ann Cy", "Bob Cy", "Bob Di"],
        ["id", "Ann", "Bob", "Cy", "Di", "Ed"],
        None,
    ),
    "an adjacency list with degrees": (
        "0 2 1 2\n1 1 0\n2 0\n",
        ["source target", "0 1", "0 2", "1 0"],
        ["id", "0", "1", "2"],
        None,
    ),
    "d3 with positions": (
        {"nodes": [{"name": "a", "g": 1}, {"name": "b"}], "links": [{"source": 1, "target": 0}]},
        ["source target", "b a"],
        ["id g", "a 1", "b ."],
        None,
    ),
    "ids that are not the positions": (
        {"directed": False, "nodes": [{"id": 1}, {"id": 0}, 2], "edges": [[0, 2, {"v": [1, 2]}]]},
        ["source target v", "0 2 [1, 2]"],
        ["id", "0", "1", "2"],
        False,
    ),
    "d3 after its simulation": (
        {
            "nodes": [{"id": n, "index": 0, "x": 1, "y": 1, "vx": 0, "vy": 0} for n in "ab"],
            "links": [{"source": {"id": "b"}, "target": {"id": "a"}, "index": 0}],
        },
        ["source target", "b a"],
        ["id", "a", "b"],
        None,
    ),
    "Cytoscape": (
        [
            {"data": {"id": "a", "big": True}, "position": {"x": 1}},
            {"data": {"id": "b"}},
            {"data": {"id": "e", "source": "a", "target": "b"}},
        ],
        ["source target", "a b"],
        ["id big", "a true", "b ."],
        None,
    ),
    "graphology": (
        {
            "options": {"type": "mixed"},
            "nodes": [{"key": "a", "attributes": {"n": 10**20}}, {"key": "b"}],
            "edges": [{"key": "e", "source": "a", "target": "b", "undirected": True}],
        },
        ["source target", "a b"],
        ["id n", f"a {10**20}", "b ."],
        False,
    ),
    "JSON Graph": (
        {
            "graph": {
                "directed": True,
                "nodes": {"a": {}, "b": {}},
                "edges": [{"from": "a", "to": "b"}],
            }
        },
        ["source target", "a b"],
        ["id", "a", "b"],
        True,
    ),
    "neighbours in JSON": (
        {"0": [1, 2], "2": []},
        ["source target", "0 1", "0 2"],
        ["id", "0", "1", "2"],
        None,
    ),
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize("case", CASES)
def test_a_file_gives_what_it_declares(read, case, encoding, newline):
    content, edges, nodes, directed = CASES[case]
    network = read(content, encoding, newline)
    assert (lines(network.edges), lines(network.nodes)) == (edges, nodes)
    assert (network.directed, network.bipartite) == (directed, False)


@pytest.mark.parametrize(
    ("content", "edges", "sides"),
    [
        ("*Vertices 3 1\n*Edges\n2 1\n1 3\n", ["1 2", "1 3"], [0, 1, 1]),
        ("*Vertices 3 2\n*Matrix\n0\n1\n", ["2 3"], [0, 0, 1]),
        ("%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 1\n", ["1 1"], [0, 1, 1]),
        (
            "graph [ node [ id 1 bipartite 1 ] node [ id 2 bipartite 0 ] "
            "edge [ source 1 target 2 ] ]",
            ["2 1"],
            [1, 0],
        ),
    ],
)
def test_edges_run_from_the_first_set_to_the_second(read, content, edges, sides):
    network = read(content)
    assert (lines(network.edges)[1:], network.sides.tolist()) == (edges, sides)


def test_a_node_table_chooses_among_the_files_names(read):
    network = read('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n3 1\n')
    assert lines(network.named_as({"a", "b", "1"}).edges)[1:] == ["c a"]
    assert lines(network.named_as({"1", "2"}).edges)[1:] == ["3 1"]
    matrix = read("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n2 3\n")
    assert lines(matrix.named_as({"0", "1", "2"}).edges)[1:] == ["1 2"]
    assert lines(matrix.named_as({"1", "2", "3"}).edges)[1:] == ["2 3"]


@pytest.mark.parametrize(
    "table",
    [
        "source,target\na,b\n",
        "1 2 0.5\n2 3\n3 1 2\n4 1\n",
        "1 2 {'w': 1}\n2 3 {}\n3 1 {'w': 1, 'v': 2}\n",
        "id,from,to,note\n1,2,3,hello\n2,3,1,hello big world\n3,1,2,so long\n",
        "Edges\nof 2020, final\n" + "".join(f"{n},{n + 1},{n + 2}\n" for n in range(20)),
        "1,2,,\n2,3,1,\n3,4,2,1\n4,1,,\n",
        "1\t2\t\t\n2\t3\t1\t\n3\t4\t2\t1\n4\t1\t\t\n",
        "boss staff years rank\n1 2\n2 3 1\n3 4 2 1\n4 1\n",
        "graph,vertices\n1,2\n",
        '{"source": 1, "target": 2}\n{"source": 2, "target": 3}\n',
        '{"source": ["a", "b"], "target": ["b", "c"]}',
        '[{"source": 1, "target": 2}]',
        "",
    ],
)
def test_a_table_is_left_to_the_table_reader(read, table):
    assert read(table) is None


def test_a_plain_table_imports_no_other_reader(tmp_path):
    (tmp_path / "e.csv").write_text("a,b\n")
    script = """import sys
from pathlib import Path
from dhgnn_cli.data.readers.files import read_network, unpack_table
assert not read_network(Path('e.csv')) and not unpack_table(Path('e.csv'), Path())
print(sorted({'pandas', 'networkx', 'openpyxl', 'scipy.io'} & {*sys.modules}))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


MATRIX = "%%MatrixMarket matrix coordinate real general\n"
FAULTS = {
    "declares XML entities": '<!DOCTYPE g [<!ENTITY a "b">]>' + graphml("", '<node id="&a;"/>'),
    "cut off": graphml("", AB)[:-9],
    "hyperedges": graphml("", AB + "<hyperedge/>"),
    "two nodes have the id 'a'": graphml("", AB + AB),
    "lacks an end": graphml("", AB + '<edge source="a"/>'),
    "other nodes than it lists": graphml("", AB + '<edge source="0" target="1"/>'),
    "2 graphs": "<gexf><graph/><graph/></gexf>",
    "neither GraphML nor GEXF": "<!DOCTYPE html><p>Not found",
    "undefined target": "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]",
    "never closed": 'graph [\nnode [\nid 1\nlabel "a\n]\n]\n',
    "nested too deeply": "graph [" + " a [" * 5000,
    "line 3 has '0' for a vertex from 1 to 2": "*Vertices 2\n*Arcs\n0 1\n",
    "several networks": "*Vertices 2\n*Arcs\n1 2\n*Vertices 2\n",
    "declares 9,000,000,000 nodes": "*Vertices 9000000000\n",
    "declares 8,000,000,000 nodes": MATRIX + "8000000000 8000000000 1\n1 1 1\n",
    "10,000,000,000 entries": MATRIX + "2 2 10000000000\n1 1 1\n",
    "line 3 is not an entry": MATRIX + "2 2 1\n1 2 1,5\n",
    "Truncated": MATRIX + "2 2 2\n1 2 1\n",
    "out of bounds": MATRIX + "2 2 1\n0 1 1\n",
    "a node has no id": {"nodes": [{"id": 1}, {}], "links": []},
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(read, cause):
    with pytest.raises(UserError, match=cause):
        read(FAULTS[cause])


def test_xml_reads_no_other_file(read, tmp_path):
    (tmp_path / "other.dtd").write_text('<!ENTITY name "secret">')
    keys, node = '<key id="k"/>', '<node id="a"><data key="k">&name;</data></node>'
    for doctype in ('SYSTEM "other.dtd"', '[<!ENTITY name SYSTEM "other.dtd">]'):
        with pytest.raises(UserError, match="entit"):
            read(f"<!DOCTYPE graphml {doctype}>{graphml(keys, node)}")


def test_xml_declares_its_own_encoding(read):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + graphml("", '<node id="é"/>')
    assert lines(read(text, encoding="latin-1").nodes) == ["id", "é"]


def test_a_networkx_graph_keeps_its_values():
    graph = nx.MultiGraph([((0, 1), 7, {"source": "x"}), ((0, 1), 7, {"w": np.float32(0.5)})])
    graph.add_node("alone", vector=np.array([1.0, 2]), seen=np.datetime64("2020-01-02"), gap=np.nan)
    network = network_of(graph)
    assert lines(network.edges) == ["source target source.1 w", "(0, 1) 7 . 0.5", "(0, 1) 7 x ."]
    assert lines(network.nodes)[-1] == "alone [1.0, 2.0] 2020-01-02 ."
    assert network.directed is False
    with pytest.raises(UserError, match="two nodes have the id '1'"):
        network_of(nx.Graph([(1, "1")]))
