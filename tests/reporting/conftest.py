import pytest

from dhgnn_cli.reporting.report import build, parse_parts
from dhgnn_cli.reporting.results import Results
from dhgnn_cli.store import Store


@pytest.fixture
def store(tmp_path):
    """The one that the `dhgnn` fixture reads."""
    return Store(tmp_path / "runs")


@pytest.fixture
def tables(store):

    def of_part(part, **options):
        (found,) = build(Results(store, **options), parse_parts([part])).values()
        return found

    return of_part
