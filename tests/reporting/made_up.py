"""Records and analyses with invented figures, for the tests of reports."""

from itertools import count

from dhgnn_cli.store import Analysis, RunRecord, slug

_serial = count()
STATISTICS = {
    "nodes": 2277,
    "edges": 36101,
    "features": 2325,
    "classes": 5,
    "edge_homophily": 0.2351,
    "directed": True,
}


def shown(table):
    lead = table.text_columns
    return {
        tuple(cell.text for cell in row[:lead]): [cell.shown for cell in row[lead:]]
        for row in table.rows
    }


def record(test=70.0, val=60.0, split=0, **changes):
    serial = next(_serial)
    fields = {
        "id": f"run{serial}",
        "dataset": "chameleon",
        "data_hash": "aaaaaaaa",
        "statistics": STATISTICS,
        "task": "node",
        "protocol": "standard" if changes.get("task") == "link" else "given",
        "model": "dhgnn",
        "revision": 1,
        "recipe": "tuned",
        "overrides": {},
        "settings": {"lr": 0.01, "layers": 4, "hidden": 64} | changes.get("overrides", {}),
        "departures": [],
        "split": split,
        "split_hash": f"hash{split}",
        "seed": 0,
        "ensemble": 1,
        "metric": "accuracy",
        "val": val if isinstance(val, dict) else {"accuracy": val},
        "test": test if isinstance(test, dict) else {"accuracy": test},
        "best_epoch": 1,
        "epochs": 2,
        "epoch_ms": 10.0,
        "seconds": 1.0,
        "created": f"2025-01-01T00:00:00.{serial:06d}+00:00",
        "environment": {"device": "cpu", "threads": 2},
    }
    return RunRecord(**fields | changes)


def train(store, tests, vals=None, first=0, **changes):
    """Store one run per test score, on consecutive splits."""
    pairs = enumerate(zip(tests, vals or [60.0] * len(tests), strict=True), first)
    records = [record(test, val, split, **changes) for split, (test, val) in pairs]
    for one in records:
        store.save_record(one)
    return records


def scored(store, metric, tests, vals=None, **changes):
    """Store one run per dict of test scores, on a user's graph whose headline is `metric`."""
    return train(store, tests, vals or tests, **{"dataset": "mine", "metric": metric} | changes)


def analysis(kind, dataset="chameleon", **result):
    shared = {"dataset": dataset, "task": "node", "metric": "accuracy", "splits": [0, 1, 2]}
    return Analysis(kind, slug(dataset, result.get("study", "node")), shared | result)


def spread(mean):
    return {"mean": mean, "std": 1.5}


def ablation(dataset="chameleon", study="paper", runs=()):
    names = ("gates", "fusion", "branch_loss", "importance_loss")
    rows = [
        {
            "label": f"with {names[n - 1]}" if n else "plain",
            "components": {name: index < n for index, name in enumerate(names)},
            "overrides": {},
            "runs": list(runs),
            "val": spread(mean + 1),
            "test": spread(mean),
            "val_difference": {"mean": step, "low": step - 2, "high": step + 2} if n else None,
            "difference": {"mean": step, "low": step - 1, "high": step + 1} if n else None,
        }
        for n, (mean, step) in enumerate([(70, 0), (72, 2), (75, 3), (74.5, -0.5), (74, -0.5)])
    ]
    return analysis("ablate", dataset, model="dhgnn", recipe="paper", study=study, rows=rows)


def sweep(keys, cells, runs=()):
    """`cells` holds (model, values, mean test score or None)."""
    parts = [
        {
            "model": model,
            "recipe": "tuned",
            "values": dict(zip(keys, values, strict=True)),
            "runs": list(runs),
            "val": mean and spread(mean + 1),
            "test": mean and spread(mean),
        }
        for model, values, mean in cells
    ]
    return analysis("sweep", keys=keys, cells=parts)


def gates(means, dataset="chameleon", **extra):
    offsets = {"mean": 0, "low": -0.2, "q1": -0.1, "median": 0.01, "q3": 0.1, "high": 0.2}
    directions = {
        direction: [mean and {key: mean + by for key, by in offsets.items()} for mean in layers]
        for direction, layers in means.items()
    }
    result = {"run": "run0", "homophily": None, "fusion": None} | extra
    return analysis("gates", dataset, layers=len(means["forward"]), directions=directions, **result)


def search(outcomes, importance):
    trials = [
        {"number": number, "state": state, "value": value, "settings": {}}
        for number, (state, value) in enumerate(outcomes)
    ]
    return analysis("tune", model="dhgnn", trials=trials, best=trials[0], importance=importance)


def errors_of(runs, names=("cat", "dog"), **changes):
    """Each class has one node more than the last. One of each is taken for the next class."""
    size, run = len(names), runs[0]
    confusion = [[0] * size for _ in names]
    for row in range(size):
        confusion[row][row], confusion[row][(row + 1) % size] = row + 1, 1
    shares = [100 * (row + 1) / (row + 2) for row in range(size)]
    errors = {
        "kind": "class",
        "predictions": sum(map(sum, confusion)),
        "classes": [
            {"name": name, "precision": shares[row], "recall": shares[row], "support": row + 2}
            for row, name in enumerate(names)
        ],
        "confusion": confusion if size <= 60 else None,
        "confusions": [{"label": names[0], "prediction": names[1], "count": 1}],
        "calibration": {"error": 5.0, "bins": [{"confidence": 65, "accuracy": 60, "count": 5}]},
        "by_degree": {
            "metric": "accuracy",
            "bands": [{"low": 4, "high": 15, "count": 5, "score": 60}],
        },
    }
    result = {"runs": [own.id for own in runs], "splits": [own.split for own in runs]}
    return _of_run("errors", run, result | {"errors": errors | changes})


def explanation(run, worths, **changes):
    inputs = [
        {"kind": "column", "name": name, "worth": worth, "loss": 0.25}
        for name, worth in worths.items()
    ]
    result = {"run": run.id, "split": run.split, "score": 60.0, "inputs": inputs}
    return _of_run("explain", run, result | changes)


def _of_run(kind, run, result):
    about = {key: getattr(run, key) for key in ("dataset", "data_hash", "task", "model", "metric")}
    return Analysis(kind, slug(run.dataset, run.model, run.group[:6]), about | result)
