"""The topics about the leading run: where it errs, and what it relies on."""

from collections.abc import Iterator
from typing import Any

from dhgnn_cli.metrics import counted
from dhgnn_cli.reporting.errors import Errors, class_noun, detail_tables, error_tables
from dhgnn_cli.reporting.figures import errors as error_figures
from dhgnn_cli.reporting.figures import figure_of, inline
from dhgnn_cli.reporting.findings import Finding, findings
from dhgnn_cli.reporting.names import metric_named
from dhgnn_cli.reporting.page.content import Notice, Picture, Subject, Topic
from dhgnn_cli.reporting.page.scores import train_command
from dhgnn_cli.reporting.results import Results
from dhgnn_cli.reporting.worth import COVER, worth_tables

# With fewer test nodes, a class's recall is mostly chance.
ENOUGH_SUPPORT = 10
CAPTIONS = {
    "classes": "Precision: how often a prediction of it is right. Recall: how much of it is found.",
    "confusion": "What the nodes of each class were taken for. Right answers lie on the diagonal.",
    "precision_recall": "Going down the ranked list finds more of the class (recall), at the cost"
    " of false alarms (precision). The dotted line is a random order.",
    "calibration": "On the dotted line, predictions are right as often as their confidence says.",
    "residuals": "The line is the median error, and the band holds nine errors in ten. Above zero,"
    " the prediction was too low.",
    "by_degree": "Whether nodes with few neighbours fare worse. n counts the predictions.",
}


def leading_finding(subject: Subject, results: Results, kind: str, task: str) -> Finding | None:
    """Of the leading recipe, on the present data."""
    ids, graph = {run.id for run in subject.present(task)}, subject.graph
    for finding in findings(results, kind):
        with results.unless_damaged(finding.analysis):
            # Whatever is damaged shows here, and not halfway through a topic.
            (error_tables if kind == "errors" else worth_tables)(finding)
            # Renaming classes leaves the data's hash as it was.
            names = tuple(
                own["name"] for own in finding.result.get("errors", {}).get("classes", ())
            )
            renamed = graph and names and names != graph.class_names
            if ids & {run.id for run in finding.runs} and not renamed:
                return finding
    return None


def errors_topic(subject: Subject, results: Results, finding: Finding | None) -> Topic:
    if finding:
        with results.unless_damaged(finding.analysis):
            result, errors = finding.result, finding.result["errors"]
            sentences = [" ".join(_remarks(errors))]
            pictures = [
                Picture(inline(error_figures.panel, errors, key), CAPTIONS[key], small=True)
                for key in error_figures.panels(errors)
            ]
            tables, shown = detail_tables(result), int("classes" in errors)
            return Topic("Errors", [], sentences, pictures, tables[:shown], tables[shown:])
    if "node" not in subject.leaders or (subject.graph and not subject.graph.imported):
        return Topic("Errors")
    command = train_command(subject, subject.leaders["node"][-1])
    return Topic(
        "Errors", [Notice("No errors are stored for the present data and model.", command)]
    )


def explanation_topic(subject: Subject, results: Results, task: str) -> Topic:
    title = "Explanation" if task == "node" else "Explanation of links"
    if finding := leading_finding(subject, results, "explain", task):
        with results.unless_damaged(finding.analysis):
            if not finding.result["inputs"]:
                return Topic(title, sentences=["The model has no input but the edges themselves."])
            picture = Picture(inline(figure_of, finding.analysis), COVER)
            return Topic(title, [], _reliance(finding.result), [picture], [], worth_tables(finding))
    if task != next(iter(subject.leaders), None):
        return Topic(title)
    run = subject.leaders[task][-1]
    flags = ["--task", task] * (task != "node") + ["--model", run.model] * bool(run.source)
    text, command = "The model has not been explained.", subject.command("explain", *flags)
    if not subject.present(task):
        text, command = (
            "No model has been trained on the present data.",
            train_command(subject, run),
        )
    elif reason := subject.refusals.get("explain"):
        text += f" {reason}"
    return Topic(title, [Notice(text, command)])


def _remarks(errors: Errors) -> Iterator[str]:
    judged = [own for own in errors.get("classes", ()) if own["support"] >= ENOUGH_SUPPORT]
    if curve := errors.get("precision_recall"):
        (rare,) = (own for own in errors["classes"] if own["name"] == curve["class"])
        yield f"Of the rarer class, '{rare['name']}', {rare['recall']:.1f}% are found."
        if rare["precision"] is not None:
            yield f"Where the model predicts it, it is right {rare['precision']:.1f}% of the time."
    elif len(judged) > 1 and (worst := min(judged, key=lambda own: own["recall"]))["recall"] < 100:
        among = f" with {ENOUGH_SUPPORT} test nodes or more" * (judged != errors["classes"])
        yield (
            f"The hardest {class_noun(errors)}{among} is '{worst['name']}': {worst['recall']:.1f}%"
            " of its nodes are found."
        )
    for mistake in errors.get("confusions", [])[:1]:
        yield (
            f"Most often, a node of '{mistake['label']}' is taken for '{mistake['prediction']}'"
            f" ({counted(mistake['count'], 'time')})."
        )
    if calibration := errors.get("calibration"):
        yield (
            f"A prediction's confidence is {calibration['error']:.1f} points away from how often"
            " such predictions are right, on average."
        )
    if "coverage" in errors:
        yield (
            "Each prediction comes with an interval that should hold the true value 90% of the"
            f" time. On the test nodes it does so {errors['coverage']:.1f}% of the time."
        )


def _input_name(own: dict[str, Any]) -> str:
    if own["kind"] in ("column", "edge column"):
        return f"the {own['kind']} '{own['name']}'"
    return f"the {own['name'].removeprefix('all ')}"


def _reliance(result: dict[str, Any]) -> list[str]:
    method = (
        "To see what the model relies on, each input was shuffled in turn, and the model scored"
        " again on the validation set. The more it loses, the more that input matters to it. This"
        " describes the model, and proves no cause."
    )
    leading = [
        _input_name(own) + f" ({own['worth']:.1f} points)"
        for own in result["inputs"][:3]
        if round(own["worth"] or 0, 1) > 0
    ]
    if not leading:
        return [method, "No single input's shuffling lowers the score."]
    metric = metric_named(result["metric"]).title
    return [method, f"{metric} falls most without {', then '.join(leading)}."]
