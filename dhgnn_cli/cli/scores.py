"""What `train` prints."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from dhgnn_cli.cli import render
from dhgnn_cli.metrics import METRICS, counted, graph_adds_sentence

PARTS = ("val", "test")
SHOWN_CLASSES = 8


def show(result: dict[str, Any]) -> None:
    metrics, references = list(result["test"] | result["val"]), result["references"]
    recipe = result["recipe"] + (f": {result['preset']}" if result["preset"] else "")
    render.table(
        f"{result['model']} ({recipe}) on {result['dataset']}, {result['task']} task,"
        f" {counted(len(result['runs']), 'split')}",
        ["", "validation", "test"],
        ([m, *(render.spread(result[part].get(m), m) for part in PARTS)] for m in metrics),
    )
    if members := result.get("members"):
        _show_members(members, result["metric"])
    render.table(
        "For comparison, on the same test sets",
        ["", *(name.replace(" ", "\n", 1) for name in references)],
        ([m, *(render.mean(own.get(m), m) for own in references.values())] for m in metrics),
    )
    if errors := result.get("errors"):
        _show_errors(errors)
    for sentence in _remarks(result):
        render.say(sentence)


def _show_members(members: dict[str, Any], metric: str) -> None:
    render.table(
        "Members, blended on validation",
        ["", "weight", f"validation {metric}", f"test {metric}"],
        (
            [name, f"{own['weight']:.2f}", *(render.mean(own[p].get(metric)) for p in PARTS)]
            for name, own in members.items()
        ),
    )


def _show_errors(errors: dict[str, Any]) -> None:
    if classes := errors.get("classes"):
        largest = sorted(classes, key=lambda own: -own["support"])[:SHOWN_CLASSES]
        part = f", the {len(largest)} largest of {len(classes)}" * (len(largest) < len(classes))
        render.table(
            f"By class, over {errors['predictions']:,} test predictions{part}",
            ["", "precision", "recall", "support"],
            (
                [
                    own["name"],
                    *map(_percent, (own["precision"], own["recall"])),
                    f"{own['support']:,}",
                ]
                for own in largest
            ),
        )
    for worst in errors.get("confusions", [])[:1]:
        render.say(
            f"The commonest mistake is '{worst['prediction']}' for '{worst['label']}'"
            f" ({counted(worst['count'], 'time')})."
        )
    if calibration := errors.get("calibration"):
        render.say(f"Confidence is off by {calibration['error']:.1f} points on average.")
    if "coverage" in errors:
        render.say(f"The 90% intervals hold {errors['coverage']:.1f}% of the test labels.")
    metric, bands = errors["by_degree"]["metric"], errors["by_degree"]["bands"]
    each = (
        f"{METRICS[metric].text(own['score'])} with {own['low']}"
        + f"–{own['high']}" * bool(own["low"])
        for own in bands
    )
    if len(bands) > 1:
        render.say(f"{METRICS[metric].title} by number of neighbours: {', '.join(each)}.")


def _percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}"


def _remarks(result: dict[str, Any]) -> Iterator[str]:
    if gain := result.get("graph_adds"):
        yield graph_adds_sentence(gain, result["metric"])
    for name, reason in result.get("left_out", {}).items():
        yield f"Left out of the stack: {name}. {reason}"
    gaps = Counter((gap["metric"], gap["reason"]) for gap in result["missing"])
    everywhere = [key for key, count in gaps.items() if count == 2 * len(result["runs"])]
    yield from (f"There is no {metric}: {reason}." for metric, reason in everywhere)
    for gap in (g for g in result["missing"] if (g["metric"], g["reason"]) not in everywhere):
        part = "validation" if gap["part"] == "val" else "test"
        yield f"Split {gap['split']} has no {part} {gap['metric']}: {gap['reason']}."
    if kept := Counter(group for run in result["runs"] for group in run.get("inputs", ())):
        splits = len(result["runs"])
        groups = (name + f" ({n} of {splits} splits)" * (n < splits) for name, n in kept.items())
        yield f"Inputs kept on validation: {', '.join(groups)}."
    if result["branches"]:
        scores = ", ".join(f"{name} {render.mean(s)}" for name, s in result["branches"].items())
        yield f"Each branch alone, validation {result['metric']}: {scores}."
    if result["departures"]:
        yield f"Departs from the paper in: {', '.join(result['departures'])}."
    if result["dataset"] in ("chameleon", "squirrel"):
        yield (
            "This graph's duplicate nodes leak between training and test:"
            f" see also --dataset {result['dataset']}-filtered."
        )
