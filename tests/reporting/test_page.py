"""`report --format html`."""

import base64
import re
import shlex
import shutil
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from reporting.made_up import ablation, errors_of, explanation, train
from user_tables import bring, company

TOPICS = ["The data", "Homophily", "Scores", "Errors", "Explanation"]
TRAIN = ["train", "--dataset=staff", "--splits=0", "--json"]
VOTES = [*TRAIN, "--model=votes"]
NET = """import torch
class Net(torch.nn.Linear):
    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)
    def forward(self, x, edge_index):
        return super().forward(x)
"""


def page(dhgnn, *flags):
    return dhgnn("report", "--format=html", *flags).out


def texts(html, tag):
    return [unescape(text) for text in re.findall(rf"<{tag}\b[^>]*>([^<]*)<", html)]


def rows(html):
    return [texts(row, "td") for row in re.findall("<tr>(.*?)</tr>", html)]


def drawn_texts(html):
    figures = map(base64.b64decode, re.findall('src="data:image/svg[+]xml;base64,(.*?)"', html))
    return {text for svg in figures for text in ElementTree.fromstring(svg).itertext()}


def test_import_and_train_are_enough_for_a_whole_page(dhgnn):
    bring(dhgnn, *company())
    done = dhgnn(*TRAIN, "--model=stack", "--set=members=trees,votes").json
    assert dhgnn("report", "--format=html", "--out=out").out.strip() == str(Path("out/report.html"))
    html = Path("out/report.html").read_text("utf-8")
    assert texts(html, "h1") == ["staff"] and texts(html, "h2")[:5] == TOPICS
    assert "Table" not in html and 'class="notice"' not in html and "<script" not in html
    assert {link[:5] for link in re.findall('(?:src|href)="([^#].*?)"', html)} == {"data:"}
    assert "It is known for 120 nodes, and not for 30." in html
    assert f"on the test set is {done['test']['accuracy']['mean']:.2f}%" in html
    assert f"The graph adds {done['graph_adds']['mean']:.1f} points" in html
    cells = {row[0]: row[1:] for row in reversed(rows(html)) if row}
    assert cells["Votes"][0] == f"{done['members']['votes']['weight']:.2f}"
    alone = done["references"]["features only"]["accuracy"]["mean"]
    assert cells["The columns alone, without the graph"][0] == f"{alone:.2f} (1)"
    for own in dhgnn("explain", "--dataset=staff", "--json").json["inputs"]:
        assert [own["name"], own["kind"], f"{own['worth']:z.2f}", f"{own['loss']:z.3f}"] in rows(
            html
        )
    again = dhgnn("report", "--format=html")
    assert (again.out, again.err) == (html, "")


def test_changed_data_do_not_pass_for_the_present_and_the_commands_given_mend_it(dhgnn):
    edges, nodes = company()
    bring(dhgnn, edges, nodes)
    dhgnn(*VOTES)
    dhgnn("homophily", "--dataset=staff")
    dhgnn("explain", "--dataset=staff")
    bring(dhgnn, edges[:400], nodes)
    html = page(dhgnn)
    assert "400 directed edges" in html and f"150 nodes and {len(edges)} edges, and may" in html
    assert "Scores, on an earlier version of the data" in texts(html, "h2")
    assert "Precision" not in html and "shuffled" not in html and "on test nodes" not in html
    assert ["150", "400"] in [row[1:3] for row in rows(html)]
    assert not list(Path("runs/figures").iterdir())
    (command,) = set(texts(html, "code"))
    dhgnn(*shlex.split(command)[1:], "--splits=0")
    html = page(dhgnn, "--table=node,errors,explain")
    assert 'class="notice"' not in html and texts(html, "h2") == TOPICS[2:]

    bring(dhgnn, edges[:400], nodes.assign(role=nodes.role.str.upper()))
    html = page(dhgnn)
    assert "engineer" not in html and "engineer" not in drawn_texts(html)
    shutil.rmtree("data")
    html = page(dhgnn, "--table=graphs")
    assert "could not be read" in html and "400 directed edges" in html


def test_a_users_model_is_not_run_and_the_page_says_what_explains_it(dhgnn):
    bring(dhgnn, *company())
    Path("net.py").write_text(NET)
    dhgnn(*TRAIN, "--model=net.py:Net", "--set=epochs=2")
    (command,) = texts(page(dhgnn, "--table=explain"), "code")
    assert command == "dhgnn explain --dataset staff --model net.py:Net"
    dhgnn(*shlex.split(command)[1:])
    assert "years" in drawn_texts(page(dhgnn, "--table=explain"))


@pytest.mark.parametrize("kind", ["number", "multi"])
def test_numbers_and_several_labels(dhgnn, kind):
    edges, nodes = company()
    tags = np.where(nodes.years > 10, "old;wise", "young")
    bring(
        dhgnn,
        edges,
        nodes.assign(role=nodes.years / 3 if kind == "number" else tags),
        "--label-kind",
        kind,
    )
    errors = dhgnn(*VOTES).json["errors"]
    html = page(dhgnn)
    assert texts(html, "h2")[:5] == TOPICS and not texts(html, "code")
    assert "the column 'years' nearly copies the label" in unescape(html)
    if kind == "number":
        assert f"does so {errors['coverage']:.1f}% of the time" in html
    else:
        assert ["wise", str((nodes.years > 10).sum())] in [row[:2] for row in rows(html)]
        assert f"is {errors['calibration']['error']:.1f} points away" in html


def test_a_rare_class_is_told_in_words(dhgnn, store):
    curve = {"class": "cat", "recall": [100], "precision": [40], "threshold": [0.1]}
    store.save_analysis(errors_of(train(store, [70], dataset="mine"), precision_recall=curve))
    (told,) = (text for text in texts(page(dhgnn, "--table=errors"), "p") if "rarer" in text)
    assert "'cat', 50.0% are found" in told


def test_users_text_stays_text(dhgnn, store):
    names, dataset = ["<script>", r"$\bad{$", "a & b", "图", "{{ 1 }}"], '"><i>\x01'
    runs = train(store, [70], dataset=dataset)
    store.save_analysis(errors_of(runs, names))
    store.save_analysis(explanation(runs[0], dict.fromkeys(names, 1.0)))
    html = page(dhgnn)
    assert "<script" not in html and "<i>" not in html and texts(html, "h1") == [dataset]
    assert set(names) <= set(texts(html, "td")) & drawn_texts(html)


def test_each_graph_has_a_section_and_the_catalogue_its_tables(dhgnn, store):
    train(store, [71])
    store.save_analysis(ablation())
    train(store, [99], [50], dataset="mine", model="gcn")
    store.save_analysis(errors_of(train(store, [10], [60], dataset="mine", model="mlp")))
    train(store, [55], [90], dataset="mine", overrides={"lr": 1})
    train(store, [82], dataset="pairs", task="link")
    html = page(dhgnn)
    assert texts(html, "h2") == ["mine", "pairs", "Benchmark graphs"]
    mine, pairs, catalogue = html.split("<article")[1:]
    assert "10.00%" in texts(mine, "dd") and "99.00 (1)" not in pairs + catalogue
    assert "dhgnn homophily --dataset mine" in texts(mine, "code")
    assert "Link scores" in texts(pairs, "h3") and "Errors" not in pairs
    assert "Table 2" in catalogue and "Table 2" not in mine + pairs
    assert "with gates" in drawn_texts(catalogue) and "71.00 (1)" in catalogue


def test_an_empty_store_writes_no_page(dhgnn):
    assert "dhgnn train" in dhgnn("report", "--format=html", "--out=out").err
    assert not Path("out").exists()
