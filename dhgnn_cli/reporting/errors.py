"""The tables of a run's errors on its test nodes, from what `tasks.errors` stored."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dhgnn_cli.metrics import METRICS, counted, graph_adds_sentence
from dhgnn_cli.reporting.findings import Finding, run_title
from dhgnn_cli.reporting.names import metric_in_sentence, metric_label, metric_named, model_title
from dhgnn_cli.reporting.notes import SPREAD
from dhgnn_cli.reporting.selection import by_split, common_metric
from dhgnn_cli.reporting.statistics import summary
from dhgnn_cli.reporting.table import Cell, ReportTable, number, score, words
from dhgnn_cli.store import RunRecord, Scores

Errors = dict[str, Any]

MOST_MATRIX_CLASSES = 10
RECALLS = (10, 25, 50, 75, 90, 100)
DEFINITIONS = (
    "Precision is the share of a {0}'s predictions that are right, and recall the share of its"
    " nodes that are found. Support counts its test nodes."
)


def error_tables(finding: Finding) -> list[ReportTable]:
    result, compared = finding.result, comparison_table(finding.runs, finding.result)
    compared = replace(compared, notes=compared.notes + gain_sentences(result))
    return [compared] * ("features_only" in result) + detail_tables(result)


def detail_tables(result: dict[str, Any]) -> list[ReportTable]:
    errors = result["errors"]
    builders = {
        "confusions": _confusion,
        "precision_recall": _thresholds,
        "calibration": _calibration,
        "residuals": _residuals,
        "by_degree": _by_degree,
    }
    classes = [_classes(result)] if "classes" in errors else []
    return classes + [build(errors) for key, build in builders.items() if errors.get(key)]


def comparison_table(runs: list[RunRecord], result: dict[str, Any]) -> ReportTable:
    """One recipe beside its references. `result` is its analysis of errors, or empty."""
    first = common_metric(runs)
    metrics = [m for m in dict.fromkeys([first, *METRICS]) if any(m in run.test for run in runs)]
    rows = [[Cell(run_title(runs[-1])), *mean_cells([(r, r.test) for r in runs], metrics)]]
    if alone := result.get("features_only"):
        splits = len(result["splits"])
        cells = [score(alone[m], m, splits) if m in alone else Cell() for m in metrics]
        rows.append([Cell("The columns alone, without the graph"), *cells])
    for name in dict.fromkeys(name for run in runs for name in run.references):
        scored = [(run, run.references.get(name, {})) for run in runs]
        rows.append([Cell(f"Untrained: {name}"), *mean_cells(scored, metrics)])
    header = ["", *map(metric_label, metrics)]
    title = "Test scores beside their references"
    return ReportTable("comparison", title, header, rows, [SPREAD], block_columns=8)


def mean_cells(scored: list[tuple[RunRecord, Scores]], metrics: list[str]) -> list[Cell]:
    values = {metric: by_split(scored, metric).values() for metric in metrics}
    return [score(summary(own), m, len(own)) if own else Cell() for m, own in values.items()]


def gain_sentences(result: dict[str, Any]) -> list[str]:
    if not (gain := result.get("graph_adds")):
        return []
    named = gain | {"model": model_title(gain["model"], "")}
    return [graph_adds_sentence(named, metric_in_sentence(result["metric"]))]


def _pooled(result: dict[str, Any]) -> str:
    predictions, splits = result["errors"]["predictions"], len(result["splits"])
    return (
        f"These figures count {counted(predictions, 'prediction')} for test nodes, from"
        f" {counted(splits, 'split')}." + " A node counts each time it is tested." * (splits > 1)
    )


def class_noun(errors: Errors) -> str:
    return "label" if errors["kind"] == "multi" else "class"


def by_support(errors: Errors) -> list[dict[str, Any]]:
    return sorted(errors["classes"], key=lambda own: -own["support"])


def band_name(band: dict[str, Any]) -> str:
    return f"{band['low']:,}–{band['high']:,}" if band["low"] else "0"


def _classes(result: dict[str, Any]) -> ReportTable:
    errors, noun = result["errors"], class_noun(result["errors"])
    rows = [
        [Cell(own["name"]), *_percents(own["precision"], own["recall"]), _count(own["support"])]
        for own in by_support(errors)
    ]
    notes = [_pooled(result), DEFINITIONS.format(noun)]
    if any(own["precision"] is None for own in errors["classes"]):
        notes.append(f"A {noun} without a precision was never predicted.")
    header = [noun.capitalize(), "Precision (%)", "Recall (%)", "Support"]
    return ReportTable("errors-by-class", f"Errors by {noun}", header, rows, notes)


def _confusion(errors: Errors) -> ReportTable:
    names = [own["name"] for own in errors["classes"]]
    if len(names) > MOST_MATRIX_CLASSES:
        rows = [
            [*words(own["label"], own["prediction"]), _count(own["count"])]
            for own in errors["confusions"]
        ]
        header = ["Label", "Prediction", "Count"]
        return ReportTable("mistakes", "The commonest mistakes", header, rows, text_columns=2)
    pairs = zip(names, errors["confusion"], strict=True)
    rows = [[Cell(name), *map(_count, counts)] for name, counts in pairs]
    notes = ["A row is the true label, and a column the prediction."]
    header = ["Label", *names]
    return ReportTable("confusion", "Confusion", header, rows, notes, block_columns=len(names))


def _thresholds(errors: Errors) -> ReportTable:
    curve = errors["precision_recall"]
    rows = [
        [
            *_percents(curve["recall"][i], curve["precision"][i]),
            number(curve["threshold"][i], ".3g"),
        ]
        for i in dict.fromkeys(_first_reaching(curve["recall"]))
    ]
    header = ["Recall (%)", "Precision (%)", "Least probability"]
    notes = ["Each row flags every node whose probability is at least the one given."]
    title = f"Ranking the nodes for '{curve['class']}'"
    return ReportTable("precision-recall", title, header, rows, notes, text_columns=0)


def _first_reaching(recalls: list[float]) -> Iterator[int]:
    for wanted in RECALLS:
        yield from [place for place, recall in enumerate(recalls) if recall >= wanted][:1]


def _calibration(errors: Errors) -> ReportTable:
    calibration = errors["calibration"]
    rows = [
        [*_percents(own["confidence"], own["accuracy"]), _count(own["count"])]
        for own in calibration["bins"]
    ]
    notes = [
        "The predictions in bins of equal size, least confident first. Confidence is off by"
        f" {calibration['error']:.1f} points on average."
    ]
    header = ["Confidence (%)", "Right (%)", "Predictions"]
    return ReportTable("calibration", "Calibration", header, rows, notes, text_columns=0)


def _residuals(errors: Errors) -> ReportTable:
    text = METRICS["mae"].text
    rows = [
        [Cell(text(own[key]), own[key]) for key in ("prediction", "low", "median", "high")]
        + [_count(own["count"])]
        for own in errors["residuals"]
    ]
    notes = [
        "A residual is the label less the prediction. The bins are of equal size.",
        f"The 90% intervals hold {errors['coverage']:.1f}% of the test labels.",
    ]
    header = ["Median prediction", "5th percentile", "Median", "95th percentile", "Predictions"]
    return ReportTable("residuals", "Residuals", header, rows, notes, text_columns=0)


def _by_degree(errors: Errors) -> ReportTable:
    metric = errors["by_degree"]["metric"]
    text = metric_named(metric).text
    rows = [
        [Cell(band_name(own)), Cell(text(own["score"]), own["score"]), _count(own["count"])]
        for own in errors["by_degree"]["bands"]
    ]
    header = ["Neighbours", metric_label(metric), "Predictions"]
    return ReportTable("by-degree", "Scores by number of neighbours", header, rows)


def _percents(*values: float | None) -> list[Cell]:
    return [number(value, ".1f") for value in values]


def _count(value: int) -> Cell:
    return number(value, ",")
