"""What a page holds. Its text is plain: the template escapes it."""

import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.reporting.table import ReportTable
from dhgnn_cli.store import RunRecord


@dataclass(frozen=True)
class Subject:
    """A graph that has a section of its own, and the runs that lead on it."""

    dataset: str
    graph: Graph | None
    """None if it is no longer there."""
    hashes: list[str]
    """Of the version that the section is about, with and without direction."""
    leaders: dict[str, list[RunRecord]]
    """By task, the runs of the leading recipe. They may be of an earlier version."""
    predicting: set[str]
    """The tasks whose leader `predict` would use."""
    refusals: dict[str, str] = field(default_factory=dict)
    """By kind of analysis, why it could not be computed."""

    def present(self, task: str) -> list[RunRecord]:
        """The leader's runs, unless the data have changed since."""
        return [run for run in self.leaders.get(task, ()) if run.data_hash in self.hashes]

    def command(self, name: str, *flags: str) -> str:
        return shlex.join(["dhgnn", name, "--dataset", self.dataset, *flags])


class Notice(NamedTuple):
    text: str
    command: str = ""
    """It supplies what is missing."""


class Picture(NamedTuple):
    source: str
    """A data URI."""
    caption: str
    small: bool = False
    """Two small ones stand side by side."""


@dataclass
class Topic:
    """Shown in the order of its fields."""

    title: str
    notices: list[Notice] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    tables: list[ReportTable] = field(default_factory=list)
    folded: list[ReportTable] = field(default_factory=list)
    """Each opens on a click."""

    def __bool__(self) -> bool:
        return any((self.notices, self.sentences, self.pictures, self.tables, self.folded))


@dataclass(frozen=True)
class Chapter:
    title: str
    topics: list[Topic]
    highlights: list[tuple[str, str]] = field(default_factory=list)
    """Each a figure, and what it is."""
