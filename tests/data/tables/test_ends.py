import re
import shlex

import numpy as np
import pandas as pd
import pytest
from importing import EDGES, NODES, PAIRS, edges_of, graph_of, imported, lines, refusal, table

MATRIX = np.zeros((NODES, NODES), int)
MATRIX[tuple(np.transpose(PAIRS))] = 1
NAMES = [f"n{n}" for n in range(NODES)]


def text_of(array, form="{}", mark=" "):
    return "".join(mark.join(map(form.format, row)) + "\n" for row in array)


READ = {
    "edge id first": lines("{n},{a},{b}", "edge_id,sender,receiver"),
    "id first, unknown names": lines("{n},{a},{b}", "edge_id,kid,pal"),
    "third column target": lines("{a},{b},{w}", "src,dst,target"),
    "third column source": lines("{a},{b},web{w}", "from,to,source"),
    "only a target": lines("{a},{b},{w}", "user1,user2,target"),
    "only a source": lines("web{w},{a},{b}", "source,node_a,node_b"),
    "stems": lines("{w},{b},80{w},{a}", "src_port,dst_ip,dst_port,src_ip"),
    "period": lines("{a},{b},199{w},200{w}", "who,whom,from,to"),
    "two scores": lines("{a},{b},{w},{w}", "kid,pal,score1,score2"),
    "neo4j": lines("{a},{w},{b},KNOWS", ":START_ID(P),w:int,:END_ID(P),:TYPE"),
    "triples": lines("n{a},r{w},n{b}", "head,relation,tail"),
    "bare triples": lines("n{a}\tr{w}\tn{b}"),
    "short triples": lines("{a},{w},{b}", "h,r,t"),
    "arcs": lines("{a},{b}", "tail,head"),
    "one name twice": lines("{a}\t{b}", "node_id\tnode_id"),
    "ids like names": lines("node{a},node{b}", pairs=PAIRS[2:] + PAIRS[:2]),
    "weights": lines("{a} {b} {w} 17000000{w}0"),
    "measure between": lines("{a} 0.{w} {b} {n}0{w}"),
    "arrows": lines("{a} -> {b}"),
    "tight arrows": lines("{a}->{b};"),
    "arrows and weights": lines("{a} -> {b} {w}"),
    "arrows back": lines("{b} <- {a}"),
    "arrows between names": lines("n {a} → n {b}"),
    "dicts": lines("{a} {b} {{'weight': {w}, 'kind': 'a, b'}}"),
    "empty dicts": lines("{a},{b},{{}}"),
    "R": lines('"1{n}" {a} {b}', '"V1" "V2"'),
    "R csv": lines('"{n}",{a},{b}', '"","V1","V2"'),
    "pandas index": pd.DataFrame(PAIRS).to_csv(),
    "floats": lines("{a},{b}.0", "source,target"),
    "savetxt": text_of(PAIRS, "{:.18e}"),
    "edge_index": text_of(np.transpose(PAIRS)),
    "edge_index by pandas": pd.DataFrame(np.transpose(PAIRS)).to_csv(),
    "matrix": text_of(MATRIX),
    "matrix by savetxt": text_of(MATRIX * 0.5, "{:.18e}", ","),
    "matrix with names": pd.DataFrame(MATRIX, NAMES, NAMES).iloc[::-1].to_csv(),
    "matrix with a header": pd.DataFrame(MATRIX, columns=NAMES).to_csv(index=False),
    "matrix by pandas": pd.DataFrame(MATRIX).to_csv(),
    "matrix by pandas, no index": pd.DataFrame(MATRIX).to_csv(index=False),
    "matrix with blanks": pd.DataFrame(MATRIX, NAMES, NAMES).to_csv().replace(",0", ","),
}


@pytest.mark.parametrize("text", READ.values(), ids=READ)
def test_the_ends_are_found(text):
    graph = graph_of(text)
    prefix = re.match(r"\D*", graph.ids[0])[0]
    assert (graph.nodes, edges_of(graph, prefix)) == (NODES, sorted(PAIRS))


ASKED = {
    "edge numbers first": lines("{n} {a} {b}"),
    "id first": lines("10{n},{a},{b}", "id,kid,pal"),
    "a target to predict": lines("{a},{b},{w}", "source,friend,target"),
    "numbered triples": lines("{a} {w} {b}"),
    "time first": lines("10{w}0 {a} {b}"),
}


@pytest.mark.parametrize("text", ASKED.values(), ids=ASKED)
def test_a_question_shows_rows_and_its_flags_give_the_graph(text):
    message = refusal(text)
    assert text.splitlines()[1].replace(" ", ",").replace(",", ", ") in message
    source, target = shlex.split(re.search(r"--source (\S+ --target \S+)", message)[1])[::2]
    assert edges_of(graph_of(text, source=source, target=target)) == sorted(PAIRS)


def test_three_sets_of_words_are_a_question():
    assert "--source" in refusal(
        lines("u{a},i{b},s{a}{w}", "customer,product,shop"), edges_header=True
    )


def test_a_matrix_with_a_flaw_is_no_list_of_edges():
    text = pd.DataFrame(MATRIX, NAMES, NAMES).assign(remark="none yet").to_csv()
    assert "not clear which columns" in refusal(text)


def test_one_end_named_finds_the_other_by_content():
    assert edges_of(graph_of(lines("{a} {w} {b}"), source=1)) == sorted(PAIRS)


@pytest.mark.parametrize("first", [1, 100])
def test_the_header_of_pandas_is_no_edge(first):
    text = (pd.DataFrame(PAIRS) + first).to_csv(index=False)
    assert "--edges-header" in refusal(text)
    assert graph_of(text, edges_header=True).edges == len(PAIRS)
    assert graph_of(lines("{a},{b}")).edges == len(PAIRS)


def test_dicts_become_columns():
    rows = graph_of("a b {'w': np.float64(0.5), 'kind': 'x'}\nb c {'w': 2}\nc a {}\n").edge_table
    assert np.array_equal(rows.column("w").values, [0.5, 2, np.nan], equal_nan=True)
    assert (rows.weight, rows.type, rows.column("kind").values.tolist()) == (
        "w",
        "kind",
        [0, -1, -1],
    )


@pytest.mark.parametrize(
    "text",
    [
        lines("{a},{b},Undirected,{n}", "Source,Target,Type,Id"),
        lines("{a} {b}", "% sym unweighted"),
        lines("{a}\t{b}", "# Undirected graph: x.txt\n# FromNodeId\tToNodeId"),
        lines("{a} -- {b}"),
        EDGES + lines("{b},{a}"),
    ],
)
def test_undirected_lists(text):
    graph = graph_of(text)
    assert (graph.directed, graph.edges, graph.edge_table) == (False, len(PAIRS), None)
    assert graph.hash == graph_of(EDGES, undirected=True).hash


def test_gephi_may_mix_directions():
    graph = graph_of("Source,Target,Type\n1,2,Directed\n2,3,Undirected\n")
    assert (graph.directed, edges_of(graph)) == (True, [(1, 2), (2, 3), (3, 2)])


def test_konect_declares_nodes_sets_and_columns():
    graph = graph_of("% bip positive\n% 3 2 3\n1 1 5 30\n2 1 7 10\n1 2 6 20\n")
    assert graph.ids.tolist() == ["1", "2", "1", "2", "3"]
    assert graph.sides.tolist() == [False, False, True, True, True]
    assert graph.edge_table.ends.tolist() == [[0, 0, 1], [2, 3, 2]]
    assert graph.edge_table.column(graph.edge_table.time).values.tolist() == [30, 20, 10]


RATINGS = [(user, (user * step) % 12 + 1) for user in range(1, 21) for step in (1, 5, 8)]


@pytest.mark.parametrize("header", ["userId,movieId", "bee,flower", ""])
def test_two_numberings_are_not_merged(header):
    text = lines("{a},{b}", header, [*RATINGS, (3, 3)])
    assert "--bipartite" in refusal(text)
    assert graph_of(text, as_is=True).nodes == 20
    graph = graph_of(text, bipartite=True)
    assert (graph.nodes, graph.sides.sum(), graph.adjacency.diagonal().sum()) == (32, 12, 0)


def test_friends_are_one_set():
    assert graph_of(lines("{a},{b}", "user_id,friend_id")).nodes == NODES


def test_a_node_table_describes_the_set_that_its_id_column_names():
    edges = lines("{a},{b}", "userId,movieId", RATINGS)
    graph = graph_of(edges, "movie_id,y\n2,a\n1,b\n", label="y", bipartite=True)
    assert graph.sides[graph.labelled].tolist() == [True, True]
    assert "could describe" in refusal(edges, "id,y\n2,a\n1,b\n", label="y", bipartite=True)


def test_a_matrix_of_two_sets():
    text = pd.DataFrame(MATRIX[:, :20], NAMES, [f"x{n}" for n in range(20)]).to_csv()
    assert "--bipartite" in refusal(text)
    graph = graph_of(text, bipartite=True)
    assert np.array_equal(graph.adjacency[:NODES, NODES:].toarray(), MATRIX[:, :20])


def test_a_padded_id_stays_apart():
    assert graph_of("source,target\n007,7.0\n7,8\n").ids.tolist() == ["7", "8", "007"]


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        (lines("{a},x{n}", "source,target", [(n, n) for n in range(20)]), None, "isolated pairs"),
        (lines("{a}00,{b}00", "source,target") + "1,2\n", table(x=[1]), "Only 2 of the 30"),
        (lines("{a},{b}", "source,target", np.add(PAIRS, 1)), table(x=[1]), "count the nodes"),
        ("source,target\n007,8\n8,9\n", "id\n7\n8\n9\n", "written in two ways"),
        ("source,target\na,7\n7.0,a\n", None, "may be the same node"),
        (EDGES + "3,NaN\n", None, "no number, unlike the other ids"),
        (EDGES + "3,\\N\n", None, "the id is empty"),
    ],
)
def test_nonsense_is_named_unless_it_is_wanted(edges, nodes, message):
    assert message in refusal(edges, nodes)
    assert "\\N" not in graph_of(edges, nodes, as_is=True).ids


def test_rounded_ids_are_refused():
    assert "lost its last digits" in refusal("source,target\n1.23457E+15,1\n1,2\n")


def test_a_few_labels_beside_many_edges_are_ordinary():
    assert imported(EDGES, "id,y\n3,a\n4,b\n", label="y")[1]["missing_ids"] == NODES - 2


def test_the_hint_names_the_column_that_the_edges_use():
    nodes = table(name=NAMES)
    assert "--id name" in refusal(lines("n{a},n{b}", "source,target"), nodes)
