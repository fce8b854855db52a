import pytest

from dhgnn_cli.reporting.report import build
from dhgnn_cli.reporting.results import Results
from dhgnn_cli.store import Store


@pytest.fixture
def store(tmp_path):
    """The one that the `dhgnn` fixture reads."""
    return Store(tmp_path / "runs")


@pytest.fixture
def tables(store):
    return lambda part, **options: build(Results(store, **options), [part])[part]
