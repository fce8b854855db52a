"""The race among presets."""

import logging

from small_graphs import block_graph

from dhgnn_cli.experiments import auto
from dhgnn_cli.experiments.lab import open_lab
from dhgnn_cli.recipe import candidates
from dhgnn_cli.store import Store


def test_the_winner_goes_on_from_its_race_to_the_weights_of_an_unbroken_run(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setitem(auto.RACE, "epochs", 4)
    caplog.set_level(logging.INFO, "dhgnn_cli")
    graph, found = block_graph(), []
    presets = candidates("dhgnn", "node", graph.name, "auto", {"epochs": 12, "hidden": 16})
    for name, trained_next in {"afresh": [1], "going on": [0]}.items():
        with open_lab(store := Store(tmp_path / name), threads=1) as lab:
            winner = auto.choose_recipe(lab, graph, presets, trained_next)
            (record,) = lab.run_all("", [lab.job(graph, winner, 0)])
        assert ("Resuming after epoch 4" in caplog.text) == (name == "going on")
        assert not list(store.checkpoints.glob("*"))
        found.append((record.epochs, record.best_epoch, store.weights(record.id).checksum()))
    assert found[0] == found[1] and found[0][1] > 4
