import importlib.util
import json
import shutil

import numpy as np
import pytest

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.sentences import sentence_column
from dhgnn_cli.errors import UserError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "green", "fox", "frog"]


def texts(*cells):
    return Column("bio", "text", np.array(cells, np.dtypes.StringDType()))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A BERT of one layer with random weights, a mean, and a dense layer."""
    library = pytest.importorskip("sentence_transformers")
    import torch
    from sentence_transformers.sentence_transformer.modules import Dense
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    BertTokenizer({word: code for code, word in enumerate(WORDS)}).save_pretrained(folder)
    encoder = library.SentenceTransformer(str(folder), device="cpu").append(Dense(8, 3))
    encoder.save(str(folder / "tiny"), create_model_card=False)
    return folder / "tiny", encoder


@pytest.fixture
def model(built, tmp_path):
    return shutil.copytree(built[0], tmp_path / "tiny")


@pytest.fixture
def encoded(built, monkeypatch):
    """The texts that any encoder is given."""
    seen, kind = [], type(built[1])
    encode = kind.encode
    monkeypatch.setattr(kind, "encode", lambda me, x, **k: seen.extend(x) or encode(me, x, **k))
    return seen


def test_vectors_are_the_models_own_and_a_gap_is_zeros(built, model, capfd):
    capfd.readouterr()
    column = sentence_column(texts("red fox", "", "green frog", "red fox"), str(model))
    assert capfd.readouterr() == ("", "")
    fox, frog = built[1].encode(["red fox", "green frog"])
    assert (column.name, column.kind, column.values.dtype) == ("bio (tiny)", "matrix", np.float32)
    np.testing.assert_allclose(column.values, [fox, [0, 0, 0], frog, fox], atol=1e-6)
    assert np.abs(fox - frog).max() > 1e-3


def test_import_adds_the_vectors_of_free_text(built, model, dhgnn, tmp_path):
    (tmp_path / "e.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "n.csv").write_text("id,bio\na,red fox\nb,\nc,frog\n")
    dhgnn("import", "g", "--edges=e.csv", "--nodes=n.csv", "--text=bio", "--text-model", model)
    columns = {column.name: column.values for column in load_graph("g").columns}
    assert columns["bio"].tolist() == ["red fox", "", "frog"]
    np.testing.assert_allclose(columns["bio (tiny)"][2], built[1].encode("frog"), atol=1e-6)


def test_only_new_texts_are_encoded_until_the_model_changes(model, encoded):
    first = sentence_column(texts("red fox", "frog"), str(model))
    encoded.clear()
    second = sentence_column(texts("frog", "green fox", "red fox"), str(model))
    assert set(encoded) & {"frog", "green fox", "red fox"} == {"green fox"}
    assert np.array_equal(second.values[[2, 0]], first.values)
    settings = model / "2_Dense/config.json"
    settings.write_text(settings.read_text().replace("Tanh", "Sigmoid"))
    assert not np.allclose(sentence_column(texts("frog"), str(model)).values, first.values[1])


def test_a_damaged_cache_changes_nothing(model, tmp_path):
    first = sentence_column(texts("red fox"), str(model))
    (cache,) = (tmp_path / "data/vectors").iterdir()
    cache.write_bytes(b"not a database" * 100)
    assert np.array_equal(sentence_column(texts("red fox"), str(model)).values, first.values)


@pytest.mark.parametrize("module", ["", "2_Dense"])
def test_no_module_falls_back_on_a_pickle(model, monkeypatch, module):
    import torch
    from safetensors.torch import load_file

    weights = model / module / "model.safetensors"
    torch.save(load_file(weights), weights.with_name("pytorch_model.bin"))
    weights.unlink()
    loaded = []
    monkeypatch.setattr(torch, "load", lambda *arguments, **_: loaded.append(arguments))
    with pytest.raises(UserError, match="safetensors"):
        sentence_column(texts("fox"), str(model))
    assert not loaded


@pytest.mark.parametrize(
    ("file", "settings", "cause"),
    [
        ("modules.json", [{"type": "own_code.Encoder", "path": ""}], "not known to be safe"),
        ("modules.json", [{"type": "sentence_transformers.Dense", "path": "../x"}], "outside"),
        ("config.json", {"auto_map": {"AutoModel": "own_code.Encoder"}}, "auto_map"),
        ("model.safetensors.index.json", {"weight_map": {"a": "a.bin"}}, "other weights"),
        ("adapter_config.json", {}, "adapter"),
        ("modules.json", 7, "damaged modules.json"),
    ],
)
def test_a_model_that_points_to_code_or_other_files_is_refused(model, file, settings, cause):
    (model / file).write_text(json.dumps(settings))
    with pytest.raises(UserError, match=cause):
        sentence_column(texts("fox"), str(model))


def test_a_wrong_folder_and_no_network_are_named(built, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match="there is no folder"):
        sentence_column(texts("fox"), "./gone")
    with pytest.raises(UserError, match=r"(?s)could not be downloaded.*network"):
        sentence_column(texts("fox"), "all-MiniLM-L6-v2")


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install 'dhgnn\[text\]'"):
        sentence_column(texts("fox"), "all-MiniLM-L6-v2")
