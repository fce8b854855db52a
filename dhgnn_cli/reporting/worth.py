"""The table of what each input is worth to a run."""

from dhgnn_cli.reporting.findings import Finding
from dhgnn_cli.reporting.names import metric_named
from dhgnn_cli.reporting.table import ReportTable, number, words

COVER = "Inputs that say the same thing cover for each other, and then each seems minor."


def worth_tables(finding: Finding) -> list[ReportTable]:
    result = finding.result
    metric = metric_named(result["metric"])
    rows = [
        [
            *words(own["name"], own["kind"]),
            number(own["worth"], "z.2f"),
            number(own["loss"], "z.3f"),
        ]
        for own in result["inputs"]
    ]
    before = "undefined" if result["score"] is None else metric.text(result["score"])
    notes = [
        f"Each input was shuffled in turn, on the validation set of split {result['split']}."
        f" {metric.title} with all of them in place: {before}.",
        "The loss is what training lowers. It also notices changes that alter no prediction.",
        COVER,
    ]
    header = ["Input", "Kind", f"{metric.title} lost", "Loss gained"]
    title = f"What each input is worth in the {result['task']} task"
    return [ReportTable("explain", title, header, rows, notes, text_columns=2)] * bool(rows)
