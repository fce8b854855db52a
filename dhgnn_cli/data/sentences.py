"""Vectors for a text column, from a pretrained sentence encoder."""

import hashlib
import importlib.util
import json
import logging
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.storage import vectors_folder
from dhgnn_cli.errors import UserError

log = logging.getLogger(__name__)

# Settings, vocabularies and weights: nothing that could hold code or a pickle.
SUFFIXES = (".json", ".txt", ".model", ".safetensors")
# Copies of the model for other runtimes.
OTHER_RUNTIMES = ("onnx", "openvino")
MODULES = re.compile(
    r"sentence_transformers\.(\w+\.)*(Transformer|StaticEmbedding|Pooling|WeightedLayerPooling"
    r"|Dense|Dropout|LayerNorm|Normalize)"
)
# Texts between two commits to the cache, so that an interrupted import keeps its work.
TEXTS_PER_COMMIT = 4096


def sentence_column(column: Column, model: str) -> Column:
    """A vector for each text, and zeros for a gap. `model` is a folder or a name on the hub."""
    if importlib.util.find_spec("sentence_transformers") is None:
        raise UserError(
            "--text-model needs sentence-transformers, which is not installed.",
            "Run: pip install 'dhgnn[text]'",
        )
    cells = column.values
    if column.kind == "category":
        cells = np.array([*column.categories, ""], object)[cells]
    rows: dict[str, int] = {"": 0}
    places = [rows.setdefault(text, len(rows)) for text in cells.tolist()]
    texts = list(rows)[1:]
    if not texts:
        raise UserError(f"--text-model: the column '{column.name}' holds no text.")
    folder = _folder(model)
    files = _safe_files(folder, model)
    with closing(_cache(vectors_folder(), _fingerprint(files))) as cache:
        keys = [hashlib.sha256(text.encode()).digest() for text in texts]
        query = "SELECT 1 FROM vectors WHERE text = ?"
        new = [n for n, key in enumerate(keys) if not cache.execute(query, [key]).fetchone()]
        if new:
            log.info("Encoding %s texts of '%s' with %s.", f"{len(new):,}", column.name, model)
            with _encoder(files, model) as encoder:
                for start in range(0, len(new), TEXTS_PER_COMMIT):
                    part = new[start : start + TEXTS_PER_COMMIT]
                    found = encoder.encode([texts[n] for n in part], show_progress_bar=False)
                    if not np.isfinite(found).all():
                        raise UserError(f"The text model {model} gives NaN or infinity.")
                    stored = zip(
                        (keys[n] for n in part), map(bytes, found.astype("<f4")), strict=True
                    )
                    with cache:
                        cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", stored)
        query = "SELECT vector FROM vectors WHERE text = ?"
        vectors = [np.frombuffer(cache.execute(query, [k]).fetchone()[0], "<f4") for k in keys]
    values = np.stack([np.zeros_like(vectors[0]), *vectors])[places]
    # Not the whole path, which would make a moved folder's vectors another column.
    return Column(f"{column.name} ({Path(model).expanduser().resolve().name})", "matrix", values)


def _folder(model: str) -> Path:
    if (path := Path(model).expanduser()).is_dir():
        return path
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model):
        raise UserError(f"--text-model: there is no folder {model}.", "Check the path.")
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        with _quiet():
            return Path(
                snapshot_download(
                    model if "/" in model else f"sentence-transformers/{model}",
                    allow_patterns=[f"*{suffix}" for suffix in SUFFIXES],
                    ignore_patterns=[f"{runtime}/*" for runtime in OTHER_RUNTIMES],
                )
            )
    except RepositoryNotFoundError as error:
        raise UserError(
            f"--text-model: '{model}' is neither a folder nor a model that the hub gives you.",
            "Check the name, or try sentence-transformers/all-MiniLM-L6-v2.",
        ) from error
    except Exception as error:
        # The hub's errors have no common base, and change with its HTTP library.
        raise UserError(
            f"--text-model: '{model}' is no folder, and could not be downloaded: {_cause(error)}",
            "Check the name and the network, or pass a folder that holds the model.",
        ) from error


def _safe_files(folder: Path, model: str) -> dict[str, Path]:
    """The files that the model may read, by relative path. None may point to any other file."""
    files = {
        path.relative_to(folder).as_posix(): path
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")])
        if path.suffix in SUFFIXES and path.is_file()
    }
    files = {name: path for name, path in files.items() if not name.startswith(".")}
    if not any(name.endswith(".safetensors") for name in files):
        raise UserError(
            f"The text model {model} has no safetensors weights. Others are pickles, which can "
            "run any code, so they are never loaded.",
            "Choose another model, or one that was saved with safe_serialization=True.",
        )
    try:
        for name, path in files.items():
            if fault := _way_out(name, path, files):
                raise UserError(f"The text model {model} is refused: {fault}.", "Choose another.")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"The text model {model} has a damaged {name}.", "Get it again.") from error
    return files


def _way_out(name: str, path: Path, files: dict[str, Path]) -> str | None:
    """How a file of settings would have code or weights loaded from outside `files`."""
    if path.name == "adapter_config.json":
        return "it is an adapter, which loads another model"
    if path.name.endswith(".index.json"):
        shards = json.loads(path.read_bytes())["weight_map"].values()
        folder = name.removesuffix(path.name)
        inside = all(folder + shard in files and shard.endswith(".safetensors") for shard in shards)
        return None if inside or "safetensors" not in name else f"{name} names other weights"
    if name == "modules.json":
        for module in json.loads(path.read_bytes()):
            if not MODULES.fullmatch(module["type"]):
                return f"its module {module['type']} is code that is not known to be safe"
            if not re.fullmatch(r"(\w[\w.-]*)?", module["path"]):
                return f"its module at {module['path']} lies outside it"
    elif path.name.endswith("config.json") or path.name == "config_sentence_transformers.json":
        settings = json.loads(path.read_bytes())
        nested = [settings, *(value for value in settings.values() if isinstance(value, dict))]
        outward = ("auto_map", "transformers_weights", "gguf_file", "tokenizer_name_or_path")
        for key in (key for part in nested for key in outward if part.get(key)):
            return f"{name} asks for code or files of its own choosing ({key})"
        # Attention by the name of a repository is a kernel to download.
        if any("/" in str(v) for part in nested for k, v in part.items() if "implementation" in k):
            return f"{name} asks for code from the hub"
    return None


def _fingerprint(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _cache(folder: Path, fingerprint: str) -> sqlite3.Connection:
    """Vectors by the hash of their text. If it cannot be used, one in memory serves instead."""
    table = "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)"
    path, cache = folder / f"{fingerprint}.sqlite", None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        cache = sqlite3.connect(path, timeout=60)
        cache.execute(table)
        # A write, which fails where the file may only be read.
        cache.execute("PRAGMA user_version = 1")
        if cache.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
    except (OSError, sqlite3.Error) as error:
        log.info("The vectors are not cached, since %s cannot be used: %s.", path, error)
        if cache:
            cache.close()
        cache = sqlite3.connect(":memory:")
        cache.execute(table)
    return cache


@contextmanager
def _encoder(files: dict[str, Path], model: str) -> Iterator[Any]:
    """From a copy of the safe files, since each module would fall back on a pickle beside them."""
    from sentence_transformers import SentenceTransformer

    with tempfile.TemporaryDirectory(prefix="dhgnn-", ignore_cleanup_errors=True) as folder:
        for name, path in files.items():
            (copy := Path(folder, name)).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
        try:
            with _quiet():
                encoder = SentenceTransformer(
                    folder,
                    device="cpu",
                    trust_remote_code=False,
                    local_files_only=True,
                    model_kwargs={"use_safetensors": True, "dtype": "float32"},
                )
                encoder.encode(["a trial"], show_progress_bar=False)
        except Exception as error:
            # Each architecture and tokenizer fails in its own way.
            raise UserError(
                f"The text model {model} cannot be loaded: {_cause(error).replace(folder, model)}",
                "It must be a sentence-transformers model with all its weights in safetensors.",
            ) from error
        yield encoder


@contextmanager
def _quiet() -> Iterator[None]:
    """Without the libraries' progress bars, which this switch turns off for the hub as well."""
    from transformers.utils import logging as bars

    shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            bars.enable_progress_bar()


def _cause(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
