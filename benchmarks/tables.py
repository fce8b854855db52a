"""The default `train` beside plain boosted trees on real tables: test score and whole seconds.

python benchmarks/tables.py FOLDER [MODEL …]

FOLDER has a folder per graph, with nodes.csv.gz and edges.csv.gz. Splits 0 to 2.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from measure import DHGNN, measure, print_header, print_row

# Each graph's metric, and the columns that would give its label away.
GRAPHS = {
    "email": ("accuracy", []),
    "telegram": ("accuracy", []),
    "wikispeedia": ("accuracy", ["--ignore", "subjects"]),
    "bitcoin-otc": ("auc", []),
    "amlsim": ("ap", []),
    "crocodile": ("r2", []),
}


def compare(folder: Path, models: list[str]) -> list[str]:
    (metric, ignored), cells = GRAPHS[folder.name], []
    for flags in (["--plain"], []):
        run = measure(
            sys.executable, Path(__file__).with_name("trees.py"), folder, *ignored, *flags
        )
        cells.append(f"{json.loads(run.output)['test'][metric]:.1f} ({run.seconds:.0f} s)")
    files = ["--edges", folder / "edges.csv.gz", "--nodes", folder / "nodes.csv.gz"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DHGNN_DATA_DIR"] = scratch
        measure(*DHGNN, "import", "g", *files, "--label", "label", *ignored)
        for model in models:
            flags = ["--dataset=g", "--splits=0-2", "--json", f"--runs-dir={scratch}/{model}"]
            run = measure(*DHGNN, "train", "--model", model, *flags)
            score = json.loads(run.output)["test"][metric]["mean"]
            cells.append(f"{score:.1f} ({run.seconds:.0f} s)")
    return [folder.name, metric, *cells]


if __name__ == "__main__":
    models = sys.argv[2:] or ["trees", "votes", "stack"]
    print_header("Graph", "Metric", "Plain trees", "Full trees", *(f"`{m}`" for m in models))
    for name in GRAPHS:
        print_row(*compare(Path(sys.argv[1]) / name, models))
