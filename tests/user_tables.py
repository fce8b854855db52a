"""A small company's tables. Roles follow from `years`, and from whom one writes to."""

import numpy as np
import pandas as pd

ROLES = np.array(["agent", "engineer", "manager"], object)
BRIEF = ["--recipe=default", "--set=hidden=16", "--set=layers=2", "--set=lr=0.03"]


def company(seed=0, people=150):
    random = np.random.default_rng(seed)
    kind = np.arange(people) % 3
    ids = np.array([f"p{person:03}" for person in range(people)], object)
    nodes = pd.DataFrame(
        {
            "id": ids,
            "years": (random.normal(size=people) * 2 + 8 + 2 * kind).round(1),
            "office": random.choice(["north", "south"], people),
            "role": np.where(np.arange(people) % 5, ROLES[kind], None),
        }
    )
    source = np.repeat(np.arange(people), 5)
    target = 3 * random.integers(people // 3, size=len(source)) + (kind[source] + 1) % 3
    edges = pd.DataFrame({"source": ids[source], "target": ids[target]}).drop_duplicates()
    return edges, nodes


def bring(dhgnn, edges, nodes, *flags, label="role", name="staff"):
    edges.to_csv("edges.csv", index=False)
    nodes.to_csv("nodes.csv", index=False)
    files = ["--edges", "edges.csv", "--nodes", "nodes.csv", "--label", label]
    return dhgnn("import", name, *files, "--force", "--json", *flags).json


def train(dhgnn, *flags, epochs=30, splits=0):
    brief = [*BRIEF, f"--set=epochs={epochs}", "--splits", splits]
    return dhgnn("train", "--dataset", "staff", "--json", *brief, *flags).json


def predicted(dhgnn, *flags):
    dhgnn("predict", "--dataset", "staff", "--out", "out.csv", *flags)
    return pd.read_csv("out.csv")


def run_ids(document):
    return [run["id"] for run in document["runs"]]
