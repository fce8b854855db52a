"""Flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_RUNS_DIR = Path("runs")


class TaskName(StrEnum):
    node = "node"
    link = "link"


DATASET_HELP = "A catalogue name, an imported name, or the path of an npz or mat file."
Dataset = Annotated[str, Option(help=DATASET_HELP)]
Undirected = Annotated[bool, Option("--undirected", help="Add the reverse of every edge.")]
Task = Annotated[
    TaskName | None, Option(help="Predict the nodes' labels, or links.", show_default="node")
]
MODEL_HELP = "A model from `dhgnn list`, or your own as FILE.py:Class."
Model = Annotated[str | None, Option(help=MODEL_HELP, show_default="dhgnn")]
Models = Annotated[
    list[str] | None,
    Option(help=f"{MODEL_HELP} Repeatable, or all.", show_default="dhgnn"),
]
Recipe = Annotated[
    str | None,
    Option(help="paper, tuned, auto, default or a YAML file.", show_default="tuned, else auto"),
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="Change a setting; MODEL.KEY for one model. Repeatable."
    ),
]
Splits = Annotated[str | None, Option(help="Such as 0, 0-2 or 0,3,7.", show_default="all")]
Seed = Annotated[int, Option(min=0, help="Seeds weights and dropout, never the splits.")]
Device = Annotated[str | None, Option(help="cpu, cuda or cuda:N.", show_default="the best present")]
Threads = Annotated[
    int | None, Option(min=1, help="Cores to use, over all workers.", show_default="all")
]
Workers = Annotated[int, Option(min=1, help="Runs to train side by side.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document instead of tables.")]
RunsDir = Annotated[Path, Option(envvar="DHGNN_RUNS_DIR", help="Where results are kept.")]
DataDir = Annotated[
    Path | None,
    Option(
        envvar="DHGNN_DATA_DIR",
        help="Where graphs are kept.",
        show_default="the user's cache and data folders",
    ),
]
Run = Annotated[str | None, Option(help="A run's id.", show_default="the best on validation")]
RunDataset = Annotated[
    str | None, Option(help=DATASET_HELP, show_default="that of --run, else demo")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
]
RunModel = Annotated[
    str | None,
    Option(help="Only this model's runs; FILE.py:Class for your own.", show_default="any"),
]
